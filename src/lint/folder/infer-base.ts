import { decodeToText } from '../../formats/percent.js';
import { barePath, siteUrlAt } from '../../formats/site.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Site, Target } from '../site.js';
import type { FolderTree } from './tree.js';

/** Names that a friend's site is likely to have too. */
const COMMON_NAME =
  /^((index|about|contact|now|links|uses|[bg]?log|gemlog|phlog|tinylog|posts|archive|projects|atom|rss|feed|robots|twtxt)(\.\w+)?(\/|$))+$/i;
const MAX_PREFIX_DEPTH = 3;
/** This many of a folder's own names on one site are no coincidence, however many other links lead there. */
const CONCLUSIVE = 5;

interface Candidate {
  readonly base: SiteUrl;
  readonly links: number;
  /** The files that those links name, but for those that any site might have. */
  readonly named: Set<string>;
}

/** The address at which a folder is published, if its links to "other" sites plainly name its own files. */
export function inferBase({ targets, folder }: Site): SiteUrl | null {
  if (!folder) return null;
  const candidates = new Map<string, Candidate>();
  for (const target of targets.values()) if (!target.isOwn) count(candidates, target, folder);
  const plain = [...candidates.values()].filter(
    ({ named, links }) => named.size >= CONCLUSIVE || (named.size >= 2 && 2 * named.size >= links),
  );
  return plain.sort((a, b) => b.named.size - a.named.size)[0]?.base ?? null;
}

/** Tries each way to split the URL into a base and a path in the folder. */
function count(candidates: Map<string, Candidate>, { url }: Target, folder: FolderTree): void {
  const steps = url.path.replace(/^\//, '').split('/');
  for (let depth = 0; depth <= MAX_PREFIX_DEPTH && depth < steps.length; depth++) {
    const path = decodeToText(steps.slice(depth).join('/')).normalize();
    const file = [path, `${path}.gmi`].find((name) => name !== '' && folder.has(name));
    const isTelling = file !== undefined && !(COMMON_NAME.test(path) && folder.isLinked(file.replace(/\/$/, '')));
    // Such a link speaks neither for a base nor against it.
    if (path === '' || (file !== undefined && !isTelling)) continue;
    const prefix = ['', ...steps.slice(0, depth), ''].join('/');
    const key = originOf(url) + prefix;
    const known = candidates.get(key) ?? { base: siteUrlAt(url, prefix), links: 0, named: new Set<string>() };
    if (file !== undefined) known.named.add(barePath(file));
    candidates.set(key, { ...known, links: known.links + 1 });
  }
}
