import { counted } from '../../formats/quantities.js';
import { noticesInWords, placeInWords, sectionsOf, summaryInWords } from '../../lint/layout.js';
import type { Finding, FindingPlace, LintReport } from '../../lint/report.js';
import { aside, type Block, heading, type ListEntry, notice, text } from '../document.js';

const NO_LIMITS = { findings: Infinity, lines: Infinity, placeCharacters: Infinity };

/** A report as a page. `remarks` go under the summary. `limits` keep a stranger's site from making it huge. */
export function lintBlocks(report: LintReport, remarks: readonly Block[] = [], limits = NO_LIMITS): Block[] {
  const { findings } = report;
  const isTooLong = (block: Block): boolean => block.kind === 'preformatted' && block.lines.length > limits.lines;
  const sections = sectionsOf(report).filter(([, blocks]) => !blocks.some(isTooLong));
  return [
    notice(summaryInWords(report)),
    ...noticesInWords(report).map(text),
    ...remarks,
    { kind: 'entries', entries: entriesOf(findings.slice(0, limits.findings), limits.placeCharacters) },
    ...(findings.length > limits.findings ? [aside('There are more. Mend these, and check again.')] : []),
    ...sections.flatMap(([title, blocks]) => [heading(title), ...blocks]),
  ];
}

/** Every place is listed, the gravest findings' first, until `room` characters are used up. */
function entriesOf(findings: readonly Finding[], room: number): ListEntry[] {
  let left = room;
  return findings.map((finding) => {
    const { also = [] } = finding;
    if (also.length === 0) return entryOf(finding);
    const items: string[] = [];
    for (const item of also.map(describePlace)) {
      left -= item.length;
      if (left >= 0) items.push(item);
    }
    const unlisted = also.length - items.length;
    if (unlisted > 0) items.push(`${unlisted} not listed here. \`porchlight lint --json\` lists them all.`);
    return { ...entryOf(finding), details: { summary: counted(also.length, 'more place'), items } };
  });
}

function describePlace(place: FindingPlace): string {
  const { evidence, replacement } = place;
  return `${placeInWords(place)}${evidence ? `: ${evidence}` : ''}${replacement ? ` → ${replacement}` : ''}`;
}

function entryOf(finding: Finding): ListEntry {
  const { rule, severity, url, line, message, fix, evidence, replacement, cause } = finding;
  return {
    url,
    title: message,
    badge: severity,
    excerpt: evidence ? [{ text: evidence, isHit: false }] : [],
    remark: `Fix: ${fix}${replacement ? ` → ${replacement}` : ''}`,
    facts: [line === null ? null : `line ${line}`, rule, cause && `cause: ${cause}`].filter(
      (fact) => typeof fact === 'string',
    ),
  };
}
