import { decodeToText } from '../../formats/percent.js';
import type { RobotsGroup, RobotsRule } from '../../formats/robots.js';
import { RuleSet, spellingsOf } from '../../formats/robots-match.js';
import { userFolderOf } from '../../formats/site.js';
import type { Scheme, SiteUrl } from '../../formats/url.js';
import { agentsOf, type FolderRules, type Role } from '../../gate/consent.js';
import { quote } from '../findings.js';
import type { RobotAccess } from '../report.js';
import type { FindingDetails } from '../rule.js';
import type { Robots, Site } from '../site.js';

export interface PlacedRule extends RobotsRule {
  readonly at: string;
  readonly file: Robots;
}

/** Each rule is compared with every URL of the site, so a file with thousands of them is judged by its start. */
const MAX_RULES = 200;
const KINDS: readonly (readonly [robot: string, role: Role | null])[] = [
  ['indexer', 'search'],
  ['archiver', 'archive'],
  ['researcher', 'linter'],
  ['webproxy', 'webproxy'],
  ['ai', 'reader'],
  ['other', null],
];

/** Parsed groups never change, so a file's rules are compiled once for all the URLs of a run. */
const compiled: Record<Scheme, WeakMap<readonly RobotsGroup[], RuleSet<RobotsRule>>> = {
  gemini: new WeakMap(),
  gopher: new WeakMap(),
};

/** What each kind of robot may do, if it reads the files as their owner meant them. */
export function accessTable(files: readonly FolderRules[], scheme: Scheme): RobotAccess[] {
  return KINDS.map(([robot, role]) => {
    const agents = role ? agentsOf(role, scheme) : [];
    const paths = files.flatMap(({ folder, groups }) =>
      rulesFor(groups, agents).map(({ path }) => within(folder, path)),
    );
    if (paths.some(isEverything)) return { robot, access: 'nothing', barred: ['/'] };
    return { robot, access: paths.length > 0 ? 'some' : 'everything', barred: [...new Set(paths.map(quote))] };
  });
}

/** Whether a search engine's crawler may ask for the URL. Porchlight's own groups bind nobody else, and do not count. */
export function isOpenToCrawlers(files: readonly FolderRules[], url: SiteUrl): boolean {
  return files.every(({ folder, groups }) => {
    if (folder !== '/' && folder !== userFolderOf(url)) return true;
    return !crawlerRules(groups, url.scheme).firstMatch(spellingsOf(url, folder));
  });
}

function crawlerRules(groups: readonly RobotsGroup[], scheme: Scheme): RuleSet<RobotsRule> {
  const rules = compiled[scheme].get(groups) ?? new RuleSet(rulesFor(groups, agentsOf('search', scheme)));
  compiled[scheme].set(groups, rules);
  return rules;
}

/** A path as robots.txt should have it: on Gopher, the selector itself. */
export function asRule({ scheme }: SiteUrl, path: string): string {
  return scheme === 'gopher' ? decodeToText(path) : path;
}

/** The Disallow lines that bar something. */
export function disallowsOf({ robots }: Site): PlacedRule[] {
  const all = robots.flatMap((file) =>
    file.groups.flatMap(({ disallows }) => disallows.map((rule) => ({ ...rule, at: file.at, file }))),
  );
  return all.filter(({ path }) => path !== '').slice(0, MAX_RULES);
}

export function rewritten({ line }: RobotsRule, path: string): FindingDetails {
  return { replacement: `Disallow: ${path}`, edit: { line, text: `Disallow: ${path}` } };
}

export function isEverything(path: string): boolean {
  return /^(\/\*?|\*)$/.test(path);
}

function rulesFor(groups: readonly RobotsGroup[], names: readonly string[]): RobotsRule[] {
  const binds = ({ agents }: RobotsGroup): boolean =>
    agents.length === 0 || agents.some((agent) => agent === '*' || names.includes(agent));
  return groups.filter(binds).flatMap(({ disallows }) => disallows.filter(({ path }) => path !== ''));
}

function within(folder: string, path: string): string {
  return folder === '/' || path.startsWith(folder) ? path : folder + path.replace(/^\//, '');
}
