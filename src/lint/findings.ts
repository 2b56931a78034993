import { cleanLine, shorten } from '../formats/clean-text.js';
import type { Finding, LintReport, Severity } from './report.js';
import type { Report, RobotsEdit } from './rule.js';

const ORDER: readonly Severity[] = ['error', 'warning', 'advice'];
const MAX_OTHER_PLACES = 20;
const MAX_QUOTE_LENGTH = 200;

/** Gathers what the rules report, one finding for each cause. */
export class Findings {
  readonly #byCause = new Map<string, Finding>();
  /** The changes to each robots.txt that they call for. */
  readonly edits: { readonly at: string; readonly edit: RobotsEdit }[] = [];

  reporterFor(rule: string): Report {
    return (fault, { at, line = null }, { evidence, replacement, cause = '', edit } = {}) => {
      if (edit) this.edits.push({ at, edit });
      const key = `${rule}\n${fault.message}\n${cause}`;
      const known = this.#byCause.get(key);
      if (known) return addPlace(known, at, line);
      const { severity, message, fix } = fault;
      const quotes = {
        ...(evidence && { evidence: quote(evidence) }),
        ...(replacement && { replacement: quote(replacement) }),
      };
      this.#byCause.set(key, { rule, severity, url: cleanLine(at), line, message, fix, ...quotes, count: 1 });
    };
  }

  /** The gravest first, then by place. */
  sorted(): Finding[] {
    const byPlace = (a: Finding, b: Finding): number =>
      a.url === b.url ? (a.line ?? 0) - (b.line ?? 0) : a.url < b.url ? -1 : 1;
    return [...this.#byCause.values()].sort(
      (a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity) || byPlace(a, b),
    );
  }
}

export function summaryOf(findings: readonly Finding[]): LintReport['summary'] {
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  return { errors: count('error'), warnings: count('warning'), advice: count('advice') };
}

/** A site's words, made safe to show and kept short. */
export function quote(text: string): string {
  return shorten(cleanLine(text.slice(0, 2 * MAX_QUOTE_LENGTH)), MAX_QUOTE_LENGTH);
}

function addPlace(finding: Finding, at: string, line: number | null): void {
  finding.also ??= [];
  if (++finding.count <= MAX_OTHER_PLACES + 1) finding.also.push({ url: cleanLine(at), line });
}
