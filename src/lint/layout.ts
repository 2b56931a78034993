// The one layout of a report, which the terminal and the portal's pages only draw.
import { splitLines } from '../formats/clean-text.js';
import { counted, formatCount } from '../formats/quantities.js';
import { dayOf } from '../formats/time.js';
import type { Finding, LintReport, Omission, RobotAccess } from './report.js';

export type ReportBlock =
  | { readonly kind: 'aside'; readonly text: string }
  | { readonly kind: 'list'; readonly items: readonly string[] }
  | { readonly kind: 'preformatted'; readonly lines: readonly string[]; readonly alt: string }
  | { readonly kind: 'table'; readonly head: readonly string[]; readonly rows: readonly (readonly string[])[] };

const ROBOTS: Readonly<Record<string, string>> = {
  indexer: 'Search engines (indexer)',
  archiver: 'Archives (archiver)',
  researcher: 'Studies (researcher)',
  webproxy: 'Web proxies (webproxy)',
  ai: 'AI assistants that use Porchlight',
  other: 'Any other robot (*)',
};
const MAX_PATHS = 6;
const MAX_PLACES = 3;

/** What follows the findings, each under its title. */
export function sectionsOf(report: LintReport): [title: string, blocks: ReportBlock[]][] {
  const { corrected_robots_txt: corrected, certificate, not_checked: omissions } = report;
  const sections: Record<string, ReportBlock[]> = {
    'What robots may do': accessBlocks(report),
    'A corrected robots.txt': corrected ? correctionBlocks(corrected) : [],
    Certificate: certificate ? [{ kind: 'list', items: certificateFacts(certificate) }] : [],
    'Not checked': omissions.length > 0 ? [{ kind: 'list', items: omissions.map(omissionInWords) }] : [],
  };
  return Object.entries(sections).filter(([, blocks]) => blocks.length > 0);
}

/** The table follows the corrected file, or else what the owner meant, which is more than a faulty file achieves. */
function accessBlocks({ robots, findings, corrected_robots_txt: corrected }: LintReport): ReportBlock[] {
  if (robots.length === 0) return [];
  const rows = robots.map((row) => [ROBOTS[row.robot] ?? row.robot, accessInWords(row)]);
  const table: ReportBlock = { kind: 'table', head: ['Robot', 'May read'], rows };
  const isFaulty = findings.some(({ rule, severity }) => rule.startsWith('robots-') && severity === 'error');
  const text = corrected
    ? 'That holds once the corrected robots.txt is published. Until then, some robots may read more.'
    : 'That is what robots.txt means to say. Until its errors are fixed, some robots will read more.';
  return corrected || isFaulty ? [table, { kind: 'aside', text }] : [table];
}

function accessInWords({ access, barred }: RobotAccess): string {
  if (access !== 'some') return access;
  const more = barred.length > MAX_PATHS ? ` and ${barred.length - MAX_PATHS} more` : '';
  return `everything but ${barred.slice(0, MAX_PATHS).join(', ')}${more}`;
}

function correctionBlocks(corrected: string): ReportBlock[] {
  return [
    { kind: 'preformatted', alt: 'robots.txt', lines: splitLines(corrected) },
    { kind: 'aside', text: 'Crawlers keep a robots.txt for a day or two, so new rules take that long to hold.' },
  ];
}

function certificateFacts(certificate: NonNullable<LintReport['certificate']>): string[] {
  return [
    `${certificate.self_signed ? 'Self-signed' : 'Issued by an authority'}, valid until ${dayOf(certificate.expires)}`,
    `SHA-256      ${certificate.fingerprint}`,
    `Key SHA-256  ${certificate.key_fingerprint}`,
  ];
}

/** What goes at the top of a report, since it changes how the rest is to be read. */
export function noticesInWords({ incomplete, inferred_base: base }: LintReport): string[] {
  const inferred =
    base &&
    `Its links show that this folder is published at ${base}, so links to that address were checked too. If that is wrong, give --base.`;
  return [incomplete, inferred].filter((notice) => typeof notice === 'string');
}

export function placeInWords({ url, line }: Pick<Finding, 'url' | 'line'>): string {
  return line === null ? url : `${url}${url.includes('://') ? ' line ' : ':'}${line}`;
}

export function otherPlaces({ count, also = [] }: Finding): string | null {
  if (count === 1) return null;
  const shown = also.slice(0, MAX_PLACES).map(placeInWords);
  return `${counted(count, 'place')} in all: also ${shown.join(', ')}${count - 1 > shown.length ? ', …' : ''}`;
}

function omissionInWords({ what, why, count, examples = [] }: Omission): string {
  const which = count ? ` (${count === 1 ? '' : `${formatCount(count)}, such as `}${examples[0]})` : '';
  return `${what}${which}. ${why}`;
}

export function summaryInWords({ summary, pages, target, incomplete, baseline }: LintReport): string {
  const { errors, warnings, advice } = summary;
  const isClean = errors + warnings + advice === 0;
  const found = `${counted(errors, 'error')}, ${counted(warnings, 'warning')} and ${counted(advice, 'piece')} of advice`;
  const read = counted(pages, target.includes('://') ? 'page' : 'file');
  const known = baseline ? ` The baseline hides ${counted(baseline.known, 'known fault')}.` : '';
  if (!incomplete) return `${isClean ? `Nothing ${baseline ? 'new ' : ''}to report` : found} in ${read}.${known}`;
  if (pages === 0) return `${isClean ? 'No' : `${found}, but no`} page was checked.${known}`;
  return `${isClean ? 'No fault' : found} in ${read}, which is only part of the site.${known}`;
}
