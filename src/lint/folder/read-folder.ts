import { setImmediate } from 'node:timers/promises';
import type { FolderEntry } from '../../crawl/folder.js';
import { PorchlightError } from '../../errors/error.js';
import { decodeText } from '../../formats/charset.js';
import { GOPHERMAP_FILE } from '../../formats/file-types.js';
import { parseRobots } from '../../formats/robots.js';
import { userFolderOf } from '../../formats/robots-match.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import type { LintDocument } from '../document.js';
import { scriptPrefix } from '../endpoints.js';
import type { LintOptions, LintRun } from '../lint-run.js';
import { isOpenToCrawlers } from '../robots/access.js';
import type { Site, Target, WellKnown } from '../site.js';
import { isProgram, readDocument } from './files.js';
import { hiddenKeys } from './hidden-keys.js';
import type { FolderTree } from './tree.js';

const WELL_KNOWN: Readonly<Record<string, WellKnown>> = {
  '.well-known/security.txt': 'security.txt',
  'security.txt': 'old security.txt',
  'caps.txt': 'caps.txt',
};
const FILES_AT_A_TIME = 200;

/** Shows the rules every file of a folder, then looks up where each link leads. */
export async function readFolder(run: LintRun, tree: FolderTree, options: LintOptions): Promise<void> {
  const { site, omissions } = run;
  const names = tree.entries.map(({ path }) => path);
  const isHole = names.some((name) => name.endsWith(GOPHERMAP_FILE)) && !names.some((name) => name.endsWith('.gmi'));
  site.scheme = isHole ? 'gopher' : 'gemini';
  if (site.root.path === '/') for (const name of Object.values(WELL_KNOWN)) site.wellKnown.set(name, null);
  omissions.add('server');

  // Rules ask of each file whether it is barred.
  const robotsFirst = [...tree.entries.filter(isRobots), ...tree.entries.filter((entry) => !isRobots(entry))];
  for (const [index, entry] of robotsFirst.entries()) {
    if (entry.kind === 'file' || entry.kind === 'script') readFile(run, tree, entry);
    if (entry.kind === 'outside') omissions.add('linkedOut', entry.location);
    if (entry.kind === 'unreadable') site.unreadable.push(entry);
    if (index % FILES_AT_A_TIME !== 0) continue;
    options.onProgress?.(index, tree.entries.length, entry.location);
    await setImmediate();
    options.signal?.throwIfAborted();
  }
  site.hiddenKeys.push(...hiddenKeys(tree.entries));
  for (const { location } of site.unreadable) omissions.add('unreadable', location);
  for (const target of site.targets.values()) if (target.isOwn) lookUp(run, tree, target);
}

function readFile(run: LintRun, tree: FolderTree, { path, location }: FolderEntry): void {
  const { site, omissions } = run;
  const url = tree.urlOf(path);
  if (!url) return;
  try {
    const document = readDocument(location, url);
    // What a script prints is not its source.
    if (scriptPrefix(url) === null) run.read(document);
    else run.check({ ...document, lines: [], links: [] });
    if (path.endsWith(GOPHERMAP_FILE) && isProgram(document.body)) omissions.add('program', location);
    if (document.page.kind !== 'binary' && 'incomplete' in document.page && document.page.incomplete)
      omissions.add('tooLarge', location);
    const name = Object.hasOwn(WELL_KNOWN, path) ? WELL_KNOWN[path] : undefined;
    if (name && site.wellKnown.has(name)) site.wellKnown.set(name, document);
    if (isRobots({ path })) addRobots(site, document);
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    site.unreadable.push({ location, error });
  }
}

function isRobots({ path }: Pick<FolderEntry, 'path'>): boolean {
  return path === 'robots.txt' || path.endsWith('/robots.txt');
}

function addRobots({ robots }: Site, { at, url, body }: LintDocument): void {
  const folder = url.path.slice(0, -'robots.txt'.length);
  if (folder !== '/' && folder !== userFolderOf(url)) return;
  const { text } = decodeText(body);
  robots[folder === '/' ? 'unshift' : 'push']({ at, folder, text, groups: parseRobots(text), body, reply: null });
}

function lookUp({ site, omissions }: LintRun, tree: FolderTree, target: Target): void {
  const { url, links } = target;
  const path = tree.pathOf(url);
  if (path === null) return;
  tree.noteLink(path);
  const destination = tree.destinationOf(path);
  const isAbsent = destination.kind === 'no-file' && !destination.isHidden;
  if (isAbsent && isServedByProgram(site, tree, target, path)) omissions.add('script', links[0]?.reference);
  else target.destination = destination;
}

/** A search or a guestbook has no file. Neither has the index that `porchlight host --index` makes. */
function isServedByProgram(site: Site, tree: FolderTree, { url }: Target, path: string): boolean {
  if (scriptPrefix(url) !== null || path === INDEX_NAME) return true;
  if (/\.\w+\/?$/.test(path) || /\.(gmi|txt)\//.test(path)) return false;
  return url.query !== null || tree.passesThroughFile(path) || !isOpenToCrawlers(site.robots, url);
}
