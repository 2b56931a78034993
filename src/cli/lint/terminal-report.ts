import { dayOf } from '../../formats/time.js';
import type { Finding, LintReport, Severity } from '../../lint/report.js';
import {
  accessInWords,
  CACHE_REMINDER,
  omissionInWords,
  otherPlaces,
  robotInWords,
  robotsCaveat,
  summaryInWords,
} from '../../lint/wording.js';
import { paint } from '../terminal/output.js';
import { table } from '../terminal/table.js';

const COLOURS = { error: 'red', warning: 'yellow', advice: 'cyan' } as const satisfies Record<Severity, string>;
const MARGIN = ' '.repeat(16);

/** Every string of a report has been cleaned already. */
export function reportForTerminal(report: LintReport): string {
  const { findings, robots, corrected_robots_txt: corrected, certificate, not_checked: omissions, summary } = report;
  const access = table(
    ['Robot', 'May read'],
    robots.map((row) => [robotInWords(row.robot), accessInWords(row)]),
  );
  const colour = summary.errors > 0 ? 'red' : summary.warnings > 0 ? 'yellow' : 'green';
  const sections = [
    ...byPlace(findings).map(([url, found]) => [paint('underline', url), ...found.flatMap(findingLines)].join('\n')),
    robots.length > 0 && section('What robots may do', [...access.split('\n'), ...robotsCaveat(report)]),
    corrected &&
      `${section('A corrected robots.txt', corrected.trimEnd().split('\n'))}\n\n  ${paint('dim', CACHE_REMINDER)}`,
    certificate && section('Certificate', certificateLines(certificate)),
    omissions.length > 0 && section('Not checked', omissions.map(omissionInWords)),
    paint(['bold', colour], summaryInWords(report)),
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** The place with the gravest finding comes first, and within a place they go by line. */
function byPlace(findings: readonly Finding[]): [string, Finding[]][] {
  const places = new Map<string, Finding[]>();
  for (const finding of findings) {
    if (!places.has(finding.url)) places.set(finding.url, []);
    places.get(finding.url)?.push(finding);
  }
  return [...places].map(([url, found]) => [url, found.sort((a, b) => (a.line ?? 0) - (b.line ?? 0))]);
}

function findingLines(finding: Finding): string[] {
  const { line, severity, message, rule, evidence, fix, replacement } = finding;
  const detail = (label: string, text: string | null | undefined): string[] =>
    text ? [`${MARGIN}${paint('dim', label.padEnd(7))}${text}`] : [];
  const head = `${paint('dim', String(line ?? '').padStart(5))}  ${paint(COLOURS[severity], severity.padEnd(7))}`;
  return [
    `${head}  ${message}  ${paint('dim', rule)}`,
    ...detail('found', evidence),
    ...detail('fix', fix),
    ...detail('write', replacement),
    ...detail('where', otherPlaces(finding)),
  ];
}

function certificateLines({
  self_signed,
  expires,
  fingerprint,
  key_fingerprint,
}: NonNullable<LintReport['certificate']>): string[] {
  return [
    `${self_signed ? 'Self-signed' : 'Issued by an authority'}, valid until ${dayOf(expires)}`,
    `SHA-256      ${fingerprint}`,
    `Key SHA-256  ${key_fingerprint}`,
  ];
}

function section(title: string, lines: readonly string[]): string {
  return [paint('bold', title), ...lines.map((line) => `  ${line}`.trimEnd())].join('\n');
}
