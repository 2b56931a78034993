import type { RobotsGroup, RobotsRule } from '../formats/robots.js';
import { RuleSet, spellingsOf } from '../formats/robots-match.js';
import { resolvedPath } from '../formats/site.js';
import type { SiteUrl } from '../formats/url.js';
import { type Role, refusalOf } from '../gate/consent.js';
import type { RequestSignals } from './surge-guard.js';

/** What a robots.txt says to robots of every name. */
interface CommonRules {
  /** The groups for `*`, and the rules before any group. */
  readonly general: readonly RobotsGroup[];
  readonly allows: RuleSet<RobotsRule>;
  /** Some robot has a group of its own with an empty Disallow. */
  readonly welcomesSome: boolean;
}

/** Parsed groups never change, so each file is compiled once. */
const compiled = new WeakMap<readonly RobotsGroup[], CommonRules>();

/** Judges requests by a server's own robots.txt, and by the paths that only machines ask for, written as its rules are. */
export function signalReader(
  robots: () => readonly RobotsGroup[],
  botPaths: readonly string[] = [],
): (url: SiteUrl) => RequestSignals {
  const botRules = new RuleSet(botPaths.map((path) => ({ path, line: 0 })));
  return (url) => ({
    readsRobots: resolvedPath(url) === '/robots.txt',
    machineOnly: botPaths.length > 0 && botRules.firstMatch(spellingsOf(url)) !== undefined,
    breaksRobots: () => barsEveryRobot(robots(), url),
  });
}

/** No robot says what kind it is, so only a rule that binds them all can be held against one. */
function barsEveryRobot(groups: readonly RobotsGroup[], url: SiteUrl): boolean {
  const bars = (some: readonly RobotsGroup[], role: Role): boolean =>
    refusalOf([{ folder: '/', groups: some }], url, [role]) !== null;
  const { general, allows, welcomesSome } = commonRulesOf(groups);
  // Other well-behaved robots take an Allow line as a yes, and an empty Disallow in a group with their name.
  if (welcomesSome || !bars(general, 'search') || allows.firstMatch(spellingsOf(url))) return false;
  // Of our own roles, only the linter is freed from `*` by a group with its name.
  return bars(groups, 'linter');
}

function commonRulesOf(groups: readonly RobotsGroup[]): CommonRules {
  const isGeneral = ({ agents }: RobotsGroup): boolean => agents.length === 0 || agents.includes('*');
  const rules = compiled.get(groups) ?? {
    general: groups.filter(isGeneral),
    allows: new RuleSet(groups.flatMap(({ allows }) => allows)),
    welcomesSome: groups.some((group) => !isGeneral(group) && group.disallows.some(({ path }) => path === '')),
  };
  compiled.set(groups, rules);
  return rules;
}
