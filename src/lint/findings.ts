import { cleanLine, shorten } from '../formats/clean-text.js';
import type { Finding, FindingPlace, LintReport, Severity } from './report.js';
import type { Fault, FindingDetails, Place } from './rule.js';

/** One fault at one place, as a rule reported it. */
export interface FaultOccurrence extends Fault, Place, FindingDetails {
  readonly rule: string;
}

const ORDER: readonly Severity[] = ['error', 'warning', 'advice'];
const MAX_QUOTE_LENGTH = 200;

/** Drops what only follows from another fault. The fault that stays is as grave as those that it explains. */
export function withoutConsequences(all: readonly FaultOccurrence[]): FaultOccurrence[] {
  const keyOf = ({ rule, at, line }: Place & { readonly rule: string }): string => `${rule}\n${at}\n${line ?? ''}`;
  const explained = all.flatMap(({ explains }) => explains ?? []);
  const rules = new Set(explained.map(({ rule }) => rule));
  const severities = new Map(explained.map((place): [string, Severity] => [keyOf(place), 'advice']));
  const kept = all.filter((each) => {
    const known = rules.has(each.rule) && severities.get(keyOf(each));
    if (known) severities.set(keyOf(each), graver(known, each.severity));
    return !known;
  });
  return kept.map((each) => {
    const theirs = each.explains?.map((place) => severities.get(keyOf(place)));
    return theirs ? { ...each, severity: theirs.reduce<Severity>(graver, each.severity) } : each;
  });
}

/** One finding for each cause. The gravest come first, and then they go by place. */
export function groupByCause(occurrences: readonly FaultOccurrence[]): Finding[] {
  const byCause = groupBy(occurrences, ({ rule, severity, message, cause }) =>
    [rule, severity, message, cause].join('\n'),
  );
  const findings = [...byCause.values()].map(([first, ...others]): Finding => {
    const { rule, severity, message, fix, cause = '', showsCause } = first;
    const shown = showsCause && { cause: quote(cause) };
    const also = others.length > 0 && { also: others.map(placeOf) };
    return { rule, severity, message, fix, ...placeOf(first), ...shown, count: 1 + others.length, ...also };
  });
  const byPlace = (a: Finding, b: Finding): number =>
    a.url === b.url ? (a.line ?? 0) - (b.line ?? 0) : a.url < b.url ? -1 : 1;
  return findings.sort((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity) || byPlace(a, b));
}

/** Map.groupBy, which Node 20 lacks. */
export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function placeOf({ at, line = null, evidence, replacement, mend }: FaultOccurrence): FindingPlace {
  return {
    url: cleanLine(at),
    line,
    ...(evidence && { evidence: quote(evidence) }),
    ...(replacement && { replacement: quote(replacement) }),
    ...(mend && { fixable: true }),
  };
}

export function placesOf(finding: Finding): FindingPlace[] {
  return [finding, ...(finding.also ?? [])];
}

export function summaryOf(findings: readonly Finding[]): LintReport['summary'] {
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  return { errors: count('error'), warnings: count('warning'), advice: count('advice') };
}

/** A site's words, made safe to show and kept short. */
export function quote(text: string): string {
  return shorten(cleanLine(text.slice(0, 2 * MAX_QUOTE_LENGTH)), MAX_QUOTE_LENGTH);
}

function graver(a: Severity, b: Severity = 'advice'): Severity {
  return ORDER.indexOf(a) <= ORDER.indexOf(b) ? a : b;
}
