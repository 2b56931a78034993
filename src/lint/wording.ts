import type { Finding, LintReport, Omission, RobotAccess } from './report.js';

// What every rendering of a report says in the same words.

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

export const CACHE_REMINDER = 'Crawlers keep a robots.txt for a day or two, so new rules take that long to hold.';

export function robotInWords(robot: string): string {
  return ROBOTS[robot] ?? robot;
}

export function accessInWords({ access, barred }: RobotAccess): string {
  if (access !== 'some') return access;
  const more = barred.length > MAX_PATHS ? ` and ${barred.length - MAX_PATHS} more` : '';
  return `everything but ${barred.slice(0, MAX_PATHS).join(', ')}${more}`;
}

/** The table follows what the owner meant, which is more than a faulty file achieves. */
export function robotsCaveat({ findings }: LintReport): string[] {
  const isFaulty = findings.some(({ rule, severity }) => rule.startsWith('robots-') && severity === 'error');
  return isFaulty
    ? ['That is what robots.txt means to say. Until its errors are fixed, some robots will read more.']
    : [];
}

export function placeInWords({ url, line }: Pick<Finding, 'url' | 'line'>): string {
  return line === null ? url : `${url}${url.includes('://') ? ' line ' : ':'}${line}`;
}

export function otherPlaces({ count, also = [] }: Finding): string | null {
  if (count === 1) return null;
  const shown = also.slice(0, MAX_PLACES).map(placeInWords);
  return `${numbered(count, 'place')} in all: also ${shown.join(', ')}${count - 1 > shown.length ? ', …' : ''}`;
}

export function omissionInWords({ what, why, count, examples = [] }: Omission): string {
  const which = count ? ` (${count === 1 ? '' : `${count.toLocaleString('en')}, such as `}${examples[0]})` : '';
  return `${what}${which}. ${why}`;
}

export function summaryInWords({ summary: { errors, warnings, advice }, pages, target }: LintReport): string {
  const found = `${numbered(errors, 'error')}, ${numbered(warnings, 'warning')} and ${numbered(advice, 'piece')} of advice`;
  return `${errors + warnings + advice === 0 ? 'Nothing to report' : found} in ${numbered(pages, target.includes('://') ? 'page' : 'file')}.`;
}

function numbered(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
