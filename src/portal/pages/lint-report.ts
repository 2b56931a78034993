import { splitLines } from '../../formats/clean-text.js';
import type { Finding, LintReport } from '../../lint/report.js';
import {
  accessInWords,
  CACHE_REMINDER,
  noticesInWords,
  omissionInWords,
  otherPlaces,
  robotInWords,
  robotsCaveat,
  summaryInWords,
} from '../../lint/wording.js';
import { aside, type Block, heading, type ListEntry, list, notice, text } from '../document.js';
import { HOW_TO_INVITE } from './forms.js';

const MAX_FINDINGS = 100;
const MAX_LINES = 1000;

/** `remarks` go under the summary. */
export function lintBlocks(report: LintReport, { isWhole, remarks }: { isWhole: boolean; remarks: Block[] }): Block[] {
  const { findings, robots, not_checked: omissions, corrected_robots_txt: corrected } = report;
  const rows = robots.map((row) => [robotInWords(row.robot), accessInWords(row)]);
  const access: Block[] = [{ kind: 'table', head: ['Robot', 'May read'], rows }, ...robotsCaveat(report).map(aside)];
  const lines = splitLines(corrected ?? '');
  const correction: Block[] = [{ kind: 'preformatted', alt: 'robots.txt', lines }, aside(CACHE_REMINDER)];
  return [
    notice(summaryInWords(report)),
    ...noticesInWords(report).map(text),
    ...remarks,
    { kind: 'entries', entries: findings.slice(0, MAX_FINDINGS).map(entryOf) },
    ...(findings.length > MAX_FINDINGS ? [aside('There are more. Mend these, and check again.')] : []),
    ...(rows.length > 0 ? [heading('What robots may do'), ...access] : []),
    ...(corrected && lines.length <= MAX_LINES ? [heading('A corrected robots.txt'), ...correction] : []),
    ...(omissions.length > 0 ? [heading('Not checked'), list(...omissions.map(omissionInWords))] : []),
    ...(isWhole ? [] : [text('To have the whole site checked, add to its robots.txt:'), HOW_TO_INVITE]),
  ];
}

function entryOf(finding: Finding): ListEntry {
  const { rule, severity, url, line, message, fix, evidence, replacement } = finding;
  return {
    url,
    title: message,
    badge: severity,
    excerpt: evidence ? [{ text: evidence, isHit: false }] : [],
    remark: `Fix: ${fix}${replacement ? ` → ${replacement}` : ''}`,
    facts: [line === null ? null : `line ${line}`, rule, otherPlaces(finding)].filter((fact) => fact !== null),
  };
}
