import { counted } from '../../formats/quantities.js';
import { groupBy, placesOf } from '../../lint/findings.js';
import type { Fix } from '../../lint/fix.js';
import {
  noticesInWords,
  otherPlaces,
  placeInWords,
  type ReportBlock,
  sectionsOf,
  summaryInWords,
} from '../../lint/layout.js';
import type { Finding, LintReport, Severity } from '../../lint/report.js';
import { paint } from '../terminal/output.js';
import { table } from '../terminal/table.js';

const COLOURS = { error: 'red', warning: 'yellow', advice: 'cyan' } as const satisfies Record<Severity, string>;
const MARGIN = ' '.repeat(16);
const MAX_LINKS_LISTED = 5;

interface FixOutcome {
  readonly fixes: readonly Fix[];
  readonly dryRun: boolean;
}

/** Every string of a report has been cleaned already. */
export function reportForTerminal(report: LintReport, fixed?: FixOutcome): string {
  const { findings, summary } = report;
  const colour = summary.errors > 0 ? 'red' : summary.warnings > 0 || report.incomplete ? 'yellow' : 'green';
  const sections = [
    paint('yellow', noticesInWords(report).join('\n')),
    ...Array.from(
      groupBy(findings, ({ url }) => url),
      (place) => placeLines(place).join('\n'),
    ),
    ...sectionsOf(report).map(([title, blocks]) => section(title, blocks.flatMap(blockLines))),
    fixed?.fixes.length && section(fixed.dryRun ? 'Would change' : 'Changed', fixed.fixes.flatMap(fixLines)),
    [paint(['bold', colour], summaryInWords(report)), ...(fixed ? [fixesInWords(fixed)] : hints(report))].join('\n'),
  ];
  return sections.filter(Boolean).join('\n\n');
}

export function fixesInWords({ fixes, dryRun }: FixOutcome): string {
  if (fixes.length === 0) return 'Nothing was changed: no fault has exactly one safe mend.';
  const amount = `${counted(fixes.length, 'line')} in ${counted(new Set(fixes.map(({ url }) => url)).size, 'file')}`;
  return dryRun ? `Without --dry-run, ${amount} would be changed.` : `Changed ${amount}.`;
}

function fixLines(fix: Fix): string[] {
  return [placeInWords(fix), paint('red', `  - ${fix.before}`), paint('green', `  + ${fix.after}`)];
}

function hints({ findings, baseline, incomplete }: LintReport): string[] {
  const fixable = findings.flatMap(placesOf).filter((place) => place.fixable).length;
  const gone = incomplete ? 0 : (baseline?.gone ?? 0);
  return [
    ...(fixable > 0 ? [`--fix can mend ${counted(fixable, 'place')}.`] : []),
    ...(gone > 0
      ? [`The baseline has ${counted(gone, 'fault')} that this run did not find. --write-baseline renews it.`]
      : []),
  ];
}

/** The place with the gravest finding comes first, and within a place they go by line. */
function placeLines([url, findings]: [string, Finding[]]): string[] {
  return [paint('underline', url), ...findings.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)).flatMap(findingLines)];
}

function findingLines(finding: Finding): string[] {
  const { line, severity, message, rule, evidence, fix, replacement, cause } = finding;
  const detail = (label: string, text: string | null | undefined): string[] =>
    text ? [`${MARGIN}${paint('dim', label.padEnd(7))}${text}`] : [];
  const head = `${paint('dim', String(line ?? '').padStart(5))}  ${paint(COLOURS[severity], severity.padEnd(7))}`;
  return [
    `${head}  ${message}  ${paint('dim', rule)}`,
    ...detail('found', evidence),
    ...detail('cause', cause),
    ...detail('fix', fix),
    ...detail('write', replacement),
    ...whereLines(finding).flatMap((text, index) => detail(index === 0 ? 'where' : '', text)),
  ];
}

/** Links that share a cause are all different, so some are shown as they are written. */
function whereLines(finding: Finding): (string | null)[] {
  const { cause, count, also = [] } = finding;
  if (!cause || count === 1) return [otherPlaces(finding)];
  const lines = also.slice(0, MAX_LINKS_LISTED).map((place) => {
    const { evidence = '', replacement } = place;
    return `${placeInWords(place)}  ${evidence}${replacement ? ` → ${replacement}` : ''}`;
  });
  return [
    `${counted(count, 'place')} in all${also.length > lines.length ? ' (--json lists them)' : ''}, among them:`,
    ...lines,
  ];
}

function blockLines(block: ReportBlock): readonly string[] {
  if (block.kind === 'aside') return ['', paint('dim', block.text)];
  if (block.kind === 'table') return table(block.head, block.rows).split('\n');
  return block.kind === 'list' ? block.items : block.lines;
}

function section(title: string, lines: readonly string[]): string {
  return [paint('bold', title), ...lines.map((line) => `  ${line}`.trimEnd())].join('\n');
}
