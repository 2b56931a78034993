import type { RobotsGroup } from '../formats/robots.js';
import { resolvedPath, ruleMatches, spellingsOf } from '../formats/robots-match.js';
import type { SiteUrl } from '../formats/url.js';
import { ROLES, refusalOf } from '../gate/consent.js';
import type { RequestSignals } from './surge-guard.js';

/** Judges requests by a server's own robots.txt, and by the paths that only machines ask for, written as its rules are. */
export function signalReader(
  robots: () => readonly RobotsGroup[],
  botPaths: readonly string[] = [],
): (url: SiteUrl) => RequestSignals {
  const botRules = botPaths.map((path) => ({ path, line: 0 }));
  return (url) => ({
    readsRobots: resolvedPath(url) === '/robots.txt',
    machineOnly: botRules.some((rule) => ruleMatches(rule, spellingsOf(url))),
    breaksRobots: () => barsEveryRobot(robots(), url),
  });
}

/** No robot says what kind it is, so only a rule that binds them all can be held against one. */
function barsEveryRobot(groups: readonly RobotsGroup[], url: SiteUrl): boolean {
  const bars = (some: readonly RobotsGroup[], role: (typeof ROLES)[number]): boolean =>
    refusalOf([{ folder: '/', groups: some }], url, [role]) !== null;
  const general = groups.filter(({ agents }) => agents.length === 0 || agents.includes('*'));
  const spellings = spellingsOf(url);
  // Other well-behaved robots take an Allow line as a yes, and an empty Disallow in a group with their name.
  const isReopened = groups.some(
    (group) =>
      group.allows.some((rule) => ruleMatches(rule, spellings)) ||
      (!general.includes(group) && group.disallows.some(({ path }) => path === '')),
  );
  return !isReopened && bars(general, 'search') && ROLES.every((role) => bars(groups, role));
}
