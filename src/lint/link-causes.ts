import { posix } from 'node:path';
import { decodeToText, encodePath, utf8Bytes } from '../formats/percent.js';
import type { LintLink } from './document.js';
import { folderOf, type Guess, PathGuesser } from './likely-path.js';
import { guessByPattern } from './name-patterns.js';
import { ownTargets, type Site, type Target } from './site.js';

/** What several missing pages have in common. */
export interface SharedCause {
  readonly kind: 'mistake' | 'folder' | 'pattern';
  /** The mistake, the folder that is not there, or the pattern that no name fits. */
  readonly text: string;
}

export interface Diagnosis {
  readonly guess: Guess | null;
  readonly shared: SharedCause | null;
}

/** How many different pages must be missing for one reason, before that is more than chance. */
const FEWEST = { mistake: 3, folder: 2, pattern: 10 };

/** For each of a site's own pages that is missing: what was probably meant, and why others are missing too. */
export function diagnose(site: Site, missing: readonly Target[]): Map<Target, Diagnosis> {
  if (missing.length === 0) return new Map();
  const known = knownPaths(site);
  const guesser = new PathGuesser(known);
  const rootLength = decodeToText(site.root.path).length;
  const isLinked = (path: string): boolean => site.folder?.isLinked(path.slice(rootLength)) ?? true;
  const byPattern = guessByPattern(missing.map(pathOf), known, isLinked);
  const counts = new Map<string, number>();
  const found = missing.map((target) => {
    const path = pathOf(target);
    const [link] = target.links;
    const alone = guesser.guess(path, link?.type ? null : (link?.label ?? null));
    const guess = alone && alone.certainty !== 'likely' ? alone : (byPattern.get(path) ?? alone);
    // A live run sees only the pages that are linked, so it cannot tell which names a folder lacks.
    const causes: SharedCause[] = guess
      ? [{ kind: 'mistake', text: guess.mistake }]
      : absencesOf(path, guesser).filter(({ kind }) => site.folder || kind === 'folder');
    for (const { kind, text } of causes) counts.set(kind + text, (counts.get(kind + text) ?? 0) + 1);
    return { target, guess, causes };
  });
  const isShared = ({ kind, text }: SharedCause): boolean => (counts.get(kind + text) ?? 0) >= FEWEST[kind];
  return new Map(found.map(({ target, guess, causes }) => [target, { guess, shared: causes.find(isShared) ?? null }]));
}

/** A link to `path` in the style of the one given: relative, from the root or in full, with its query and fragment. */
export function referenceTo(path: string, { reference, from, type }: LintLink): string {
  const [, origin = '', written = '', ending = ''] =
    (type ? /^()([^?]*)(.*)/s : /^((?:\w+:)?\/\/[^/?#]*)?([^?#]*)(.*)/s).exec(reference) ?? [];
  const spelt = (text: string): string => (type ? text : encodePath(utf8Bytes(text)));
  if (origin || written.startsWith('/') || from.scheme === 'gopher') return origin + spelt(path) + ending;
  const folder = decodeToText(from.path.slice(0, from.path.lastIndexOf('/') + 1));
  const relative = (posix.relative(folder, path) || '.') + (path.endsWith('/') ? '/' : '');
  // A colon in the first step would be read as the end of a scheme.
  const dot = !relative.startsWith('.') && (written.startsWith('./') || /^[^/]*:/.test(relative)) ? './' : '';
  return dot + spelt(relative) + ending;
}

function pathOf({ url }: Target): string {
  return decodeToText(url.path).replace(/^\/?/, '/');
}

function knownPaths(site: Site): string[] {
  if (!site.folder) {
    const pages = ownTargets(site).filter(({ destination }) => destination.kind === 'page');
    return pages.map(pathOf);
  }
  const root = decodeToText(site.root.path);
  const served = site.folder.entries.filter(({ kind }) => kind === 'file' || kind === 'folder');
  return [root, ...served.map(({ kind, path }) => root + path + (kind === 'folder' ? '/' : ''))];
}

function absencesOf(path: string, guesser: PathGuesser): SharedCause[] {
  const missing = guesser.firstMissing(path);
  // Where each post lacks its own images/, that is one cause too.
  if (missing.endsWith('/')) return [{ kind: 'folder', text: `${posix.basename(missing)}/` }];
  const folder = folderOf(path);
  const patterns = [
    [/^\p{L}{2,}[-_]/u.exec(path.slice(folder.length))?.[0] ?? '', ''],
    ['', posix.extname(path)],
  ];
  return patterns.flatMap(([start = '', end = '']): SharedCause[] => {
    const fits = (other: string): boolean => other.startsWith(folder + start) && other.endsWith(end);
    return start + end === '' || guesser.pathsIn(folder).some(fits)
      ? []
      : [{ kind: 'pattern', text: `${folder}${start}*${end}` }];
  });
}
