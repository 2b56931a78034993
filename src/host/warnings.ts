import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type FolderEntry, hasLostBytes, walkFolder } from '../crawl/folder.js';
import { MetaFiles } from '../crawl/meta-files.js';
import type { Log } from '../errors/log.js';
import { META_FILE } from '../formats/agate-meta.js';
import { isForeignSettings, mapSyntaxOf } from '../formats/file-types.js';
import { includeOn, parseGophermap } from '../formats/gophermap.js';
import { INDEX_FILES, MAP_FILES, SCRIPT_INDEX_FILES } from '../formats/site.js';
import { logFault } from '../serve/exchange.js';
import { isHeldWhole, readSource } from './content.js';
import type { PublicFolder } from './folder.js';
import { findInclude } from './menus.js';

const WARNINGS = {
  script:
    'Scripts are neither run nor served. To keep them, put `porchlight guard` in front of a server that runs them. To offer one as a download, save it outside cgi-bin as a .txt file that is not executable.',
  scriptIndex: 'These front pages are scripts, so their folders show another index file or a listing.',
  include: 'These includes are left out of their menus. A map may include only a text file that is served.',
  outside: 'Symbolic links that lead out of the folder are not followed.',
  unreadable: 'These cannot be read, or are symbolic links that lead nowhere.',
  metaLine: 'These lines are not understood, and are not obeyed.',
  settings: "Other servers' settings are not obeyed. Put redirects and types in a .meta file.",
} as const;

type Warning = readonly [reason: keyof typeof WARNINGS, place: string];

const MAX_NAMED = 10;
const ENTRIES_AT_A_TIME = 200;

/** Logs each way in which the folder will not be served as its owner may expect, with the files. It never rejects. */
export async function warnOfWhatIsLeftOut(site: PublicFolder, log: Log, signal: AbortSignal): Promise<void> {
  const places = new Map(Object.keys(WARNINGS).map((reason): [string, string[]] => [reason, []]));
  const metaFiles = new MetaFiles(site.root);
  let seen = 0;
  try {
    for (const entry of walkFolder(site.root)) {
      if (++seen % ENTRIES_AT_A_TIME === 0) await setImmediate();
      if (signal.aborted) return;
      const isMap = entry.kind === 'file' && mapSyntaxOf(entry.path) === 'gophermap';
      const found = isMap ? await missingIncludes(site, entry.path) : warningsFor(entry, metaFiles);
      for (const [reason, place] of found) places.get(reason)?.push(place);
    }
  } catch (error) {
    logFault(log, error);
  }
  for (const [reason, message] of Object.entries(WARNINGS)) {
    const all = places.get(reason) ?? [];
    const more = all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : '';
    if (all.length > 0) log('WARNING', message, { files: all.slice(0, MAX_NAMED).join(', ') + more });
  }
}

function warningsFor({ kind, path }: FolderEntry, metaFiles: MetaFiles): Warning[] {
  const { dir, base } = posix.parse(path);
  if (kind === 'script') {
    const isIndex = [...INDEX_FILES, ...MAP_FILES, ...SCRIPT_INDEX_FILES].includes(base);
    return isIndex
      ? [
          ['script', path],
          ['scriptIndex', path],
        ]
      : [['script', path]];
  }
  if (kind === 'outside' || (kind === 'unreadable' && !hasLostBytes(base))) return [[kind, path]];
  if (base === META_FILE) return metaFiles.fileIn(dir).badLines.map(({ line }) => ['metaLine', `${path}:${line}`]);
  return isForeignSettings(path) ? [['settings', path]] : [];
}

async function missingIncludes(site: PublicFolder, path: string): Promise<Warning[]> {
  const map = site.find(`/${path}`);
  const text = map && isHeldWhole(map) ? await readSource(map).catch(() => null) : '';
  if (text === null) return [['unreadable', path]];
  const folder = `/${path.slice(0, path.lastIndexOf('/') + 1)}`;
  return parseGophermap(text).flatMap((line): Warning[] => {
    const written = includeOn(line);
    return written === null || findInclude(site, written, folder) ? [] : [['include', `${path}:${line.line}`]];
  });
}
