import type { LintReport } from './report.js';

const MAX_FINDINGS = 20;
const MAX_LISTED = 10;
const MAX_ROBOTS_LENGTH = 2000;

/** A report that fits a model's context, however much is wrong. The summary still counts everything. */
export function abridged(report: LintReport): LintReport {
  const { findings, robots, corrected_robots_txt: corrected, not_checked } = report;
  const isLong = (corrected?.length ?? 0) > MAX_ROBOTS_LENGTH;
  const isCut = isLong || findings.length > MAX_FINDINGS || robots.some(({ barred }) => barred.length > MAX_LISTED);
  const cut = {
    what: 'The rest of this report',
    why: 'It is too long to show here. `porchlight lint` gives all of it.',
  };
  return {
    ...report,
    findings: findings.slice(0, MAX_FINDINGS).map(({ also: _, ...finding }) => finding),
    robots: robots.map((row) => ({ ...row, barred: row.barred.slice(0, MAX_LISTED) })),
    corrected_robots_txt: isLong ? null : corrected,
    not_checked: isCut ? [...not_checked, cut] : not_checked,
  };
}
