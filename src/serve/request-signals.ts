import type { ByteString } from '../formats/percent.js';
import type { RobotsGroup, RobotsRule } from '../formats/robots.js';
import { RuleSet, spellingsOf } from '../formats/robots-match.js';
import { resolvedPath } from '../formats/site.js';
import type { SiteUrl } from '../formats/url.js';
import { type FolderRules, invitesLinter, refusalOf, welcomesPorchlight } from '../gate/consent.js';
import type { RequestSignals } from './surge-guard.js';

/** What a robots.txt says to robots of every name. */
interface CommonRules {
  readonly file: FolderRules;
  /** Those for `*`, and those before any group. */
  readonly disallows: RuleSet<RobotsRule>;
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
  return (url) => {
    const readsRobots = resolvedPath(url) === '/robots.txt';
    const spellings = botPaths.length > 0 ? spellingsOf(url) : null;
    return {
      readsRobots,
      machineOnly: spellings !== null && botRules.firstMatch(spellings) !== undefined,
      breaksRobots: () =>
        !(readsRobots && url.query === null) && barsEveryRobot(robots(), url, spellings ?? spellingsOf(url)),
    };
  };
}

/** No robot says what kind it is, so only a rule that binds them all can be held against one. */
function barsEveryRobot(groups: readonly RobotsGroup[], url: SiteUrl, spellings: readonly ByteString[]): boolean {
  const { file, disallows, allows, welcomesSome } = commonRulesOf(groups);
  // Other well-behaved robots take an Allow line as a yes, and an empty Disallow in a group with their name.
  if (welcomesSome || !disallows.firstMatch(spellings) || allows.firstMatch(spellings)) return false;
  // Of our own roles, only the linter is freed from `*` by a group with its name.
  return !invitesLinter(file) || refusalOf([file], url, ['linter']) !== null;
}

function commonRulesOf(groups: readonly RobotsGroup[]): CommonRules {
  const known = compiled.get(groups);
  if (known) return known;
  const file = { folder: '/', groups };
  const isGeneral = ({ agents }: RobotsGroup): boolean => agents.length === 0 || agents.includes('*');
  const isWelcome = (group: RobotsGroup): boolean =>
    !isGeneral(group) && group.disallows.some(({ path }) => path === '');
  const rules = {
    file,
    disallows: new RuleSet(groups.filter(isGeneral).flatMap(({ disallows }) => disallows)),
    allows: new RuleSet(groups.flatMap(({ allows }) => allows)),
    welcomesSome: groups.some(isWelcome) || welcomesPorchlight(file),
  };
  compiled.set(groups, rules);
  return rules;
}
