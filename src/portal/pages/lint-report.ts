import { noticesInWords, otherPlaces, sectionsOf, summaryInWords } from '../../lint/layout.js';
import type { Finding, LintReport } from '../../lint/report.js';
import { aside, type Block, heading, type ListEntry, notice, text } from '../document.js';

const NO_LIMITS = { findings: Infinity, lines: Infinity };

/** A report as a page. `remarks` go under the summary. `limits` keep a stranger's site from making it huge. */
export function lintBlocks(report: LintReport, remarks: readonly Block[] = [], limits = NO_LIMITS): Block[] {
  const { findings } = report;
  const isTooLong = (block: Block): boolean => block.kind === 'preformatted' && block.lines.length > limits.lines;
  const sections = sectionsOf(report).filter(([, blocks]) => !blocks.some(isTooLong));
  return [
    notice(summaryInWords(report)),
    ...noticesInWords(report).map(text),
    ...remarks,
    { kind: 'entries', entries: findings.slice(0, limits.findings).map(entryOf) },
    ...(findings.length > limits.findings ? [aside('There are more. Mend these, and check again.')] : []),
    ...sections.flatMap(([title, blocks]) => [heading(title), ...blocks]),
  ];
}

function entryOf(finding: Finding): ListEntry {
  const { rule, severity, url, line, message, fix, evidence, replacement, cause } = finding;
  return {
    url,
    title: message,
    badge: severity,
    excerpt: evidence ? [{ text: evidence, isHit: false }] : [],
    remark: `Fix: ${fix}${replacement ? ` → ${replacement}` : ''}`,
    facts: [line === null ? null : `line ${line}`, rule, cause && `cause: ${cause}`, otherPlaces(finding)].filter(
      (fact) => typeof fact === 'string',
    ),
  };
}
