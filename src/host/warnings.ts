import { posix } from 'node:path';
import { type FolderEntry, hasLostBytes, type PublishedFolder } from '../crawl/folder.js';
import type { Log } from '../errors/log.js';
import { META_FILE } from '../formats/agate-meta.js';
import { isForeignSettings, mapSyntaxOf } from '../formats/file-types.js';
import { includeOn, parseGophermap } from '../formats/gophermap.js';
import { privateByPath } from '../formats/private-file.js';
import { isIndexFile } from '../formats/site.js';
import { logFault } from '../serve/exchange.js';
import { isHeldWhole, readSource } from './content.js';
import { findInclude } from './menus.js';

const WARNINGS = {
  key: 'Private keys are not served. Move them out of the folder, and replace any that has ever been served.',
  leftover: "Backups and editors' leftovers are not served. To offer one as a download, rename it.",
  script:
    'Scripts are neither run nor served. To keep them, put `porchlight guard` in front of a server that runs them. To offer one as a download, save it outside cgi-bin as a .txt file that is not executable.',
  scriptIndex: 'These front pages are scripts, so their folders show another index file or a listing.',
  include: 'These includes are left out of their menus. A map may include only a text file that is served.',
  outside: 'Symbolic links that lead out of the folder are not followed.',
  closed:
    "These are not served: they are Porchlight's own data, or symbolic links to what is hidden or closed in .meta.",
  unreadable:
    'These cannot be read, have a backslash or a control character in their name, or are symbolic links that lead nowhere.',
  metaLine: 'These lines are not understood, and are not obeyed.',
  settings: "Other servers' settings are not obeyed. Put redirects and types in a .meta file.",
} as const;

type Warning = readonly [reason: keyof typeof WARNINGS, place: string];

const MAX_NAMED = 10;

/** Logs each way in which the folder will not be served as its owner may expect, with the files. It never rejects. */
export async function warnOfWhatIsLeftOut(site: PublishedFolder, log: Log, signal: AbortSignal): Promise<void> {
  const warnings: Warning[] = [];
  try {
    for (const entry of await site.walk(signal)) warnings.push(...(await warningsFor(site, entry)));
  } catch (error) {
    if (!signal.aborted) logFault(log, error);
  }
  for (const [reason, message] of Object.entries(WARNINGS)) {
    const all = warnings.flatMap(([each, place]) => (each === reason ? place : []));
    const more = all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : '';
    if (all.length > 0) log('WARNING', message, { files: all.slice(0, MAX_NAMED).join(', ') + more });
  }
}

async function warningsFor(site: PublishedFolder, entry: FolderEntry): Promise<Warning[]> {
  const { dir, base } = posix.parse(entry.path);
  if (entry.kind === 'file') return mapSyntaxOf(base) === 'gophermap' ? missingIncludes(site, entry.path) : [];
  if (base === META_FILE)
    return site.metaFiles.fileIn(dir).badLines.map(({ line }) => ['metaLine', `${entry.path}:${line}`]);
  return reasonsFor(site, entry).map((reason) => [reason, entry.path]);
}

/** An owner knows that hidden names are left out, and what their own .meta closes. */
function reasonsFor(site: PublishedFolder, entry: FolderEntry): Warning[0][] {
  const { kind, path } = entry;
  if (kind === 'unreadable') return hasLostBytes(path) ? [] : [kind];
  if (kind === 'hidden' && privateByPath(path) === 'hidden') return isForeignSettings(path) ? ['settings'] : [];
  if (kind === 'hidden' || kind === 'replaced') return site.statusOf(`/${path}`) ? [] : ['closed'];
  if (kind === 'script' && entry.stats.isFile())
    return isIndexFile(posix.basename(path)) ? [kind, 'scriptIndex'] : [kind];
  return kind === 'key' || kind === 'leftover' || kind === 'outside' ? [kind] : [];
}

async function missingIncludes(site: PublishedFolder, path: string): Promise<Warning[]> {
  const map = site.find(`/${path}`);
  const text = map && isHeldWhole(map) ? await readSource(map).catch(() => '') : '';
  const folder = `/${path.slice(0, path.lastIndexOf('/') + 1)}`;
  return parseGophermap(text).flatMap((line): Warning[] => {
    const written = includeOn(line);
    return written === null || findInclude(site, written, folder) ? [] : [['include', `${path}:${line.line}`]];
  });
}
