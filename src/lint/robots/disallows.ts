import type { RobotsRule } from '../../formats/robots.js';
import type { Robots, Site } from '../site.js';

export interface PlacedRule extends RobotsRule {
  readonly at: string;
  readonly file: Robots;
}

/** Each rule is compared with every URL of the site, so a file with thousands of them is judged by its start. */
const MAX_RULES = 200;

/** The Disallow lines that bar something. */
export function disallowsOf({ robots }: Site): PlacedRule[] {
  const all = robots.flatMap((file) =>
    file.groups.flatMap(({ disallows }) => disallows.map((rule) => ({ ...rule, at: file.at, file }))),
  );
  return all.filter(({ path }) => path !== '').slice(0, MAX_RULES);
}

export function rewritten(
  { line }: RobotsRule,
  path: string,
): { replacement: string; edit: { line: number; text: string } } {
  return { replacement: `Disallow: ${path}`, edit: { line, text: `Disallow: ${path}` } };
}
