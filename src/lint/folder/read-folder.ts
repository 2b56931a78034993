import { lstatSync, readdirSync, statSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { ENTRIES_AT_A_TIME, type FolderEntry, readStart, SAMPLE_BYTES } from '../../crawl/folder.js';
import { unlessAbsent } from '../../crawl/real-path.js';
import { PorchlightError } from '../../errors/error.js';
import { scriptPrefix } from '../../formats/action-link.js';
import { META_FILE } from '../../formats/agate-meta.js';
import { decodeText } from '../../formats/charset.js';
import { isForeignSettings, mapSyntaxOf } from '../../formats/file-types.js';
import { statusClass } from '../../formats/gemini-header.js';
import { includedPath, includeOn, MAX_INCLUDE_DEPTH } from '../../formats/gophermap.js';
import { essenceOf } from '../../formats/media-type.js';
import { holdsPrivateKey, repositoryOf } from '../../formats/private-file.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { parseRobots } from '../../formats/robots.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { MAP_FILES, userFolderOf } from '../../formats/site.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { LintDocument, LintLink } from '../document.js';
import { looksLikeMenu } from '../gopher-items.js';
import type { LintOptions, LintRun } from '../lint-run.js';
import { isOpenToCrawlers } from '../robots/access.js';
import type { Site, Target, WellKnown } from '../site.js';
import { readDocument } from './files.js';
import { asMap } from './maps.js';
import { type FolderTree, isReadable, type ReadableEntry } from './tree.js';

/** Contents to read in place of those on disk, by location. */
export type Drafts = ReadonlyMap<string, Buffer>;

const WELL_KNOWN: Readonly<Record<string, WellKnown>> = {
  '.well-known/security.txt': 'security.txt',
  'security.txt': 'old security.txt',
  'caps.txt': 'caps.txt',
};
const MAX_HIDDEN_FILES = 2000;

/** Shows the rules every file of a folder, then looks up where each link leads. */
export async function readFolder(run: LintRun, tree: FolderTree, options: LintOptions, drafts: Drafts): Promise<void> {
  const { site, omissions } = run;
  const names = tree.entries.map(({ path }) => path);
  const hasMenus = names.some((name) => mapSyntaxOf(name) || name.endsWith('.dcgi'));
  site.scheme = hasMenus && !names.some((name) => name.endsWith('.gmi')) ? 'gopher' : 'gemini';
  if (site.root.path === '/') for (const name of Object.values(WELL_KNOWN)) site.wellKnown.set(name, null);
  omissions.add('server');

  const reader = new EntryReader(run, tree, drafts);
  for (const [index, entry] of inReadingOrder(tree.entries).entries()) {
    reader.read(entry);
    if (index % ENTRIES_AT_A_TIME !== 0) continue;
    options.onProgress?.(index, tree.entries.length, entry.location);
    await setImmediate();
    options.signal?.throwIfAborted();
  }
  site.hiddenKeys.push(...hiddenKeys(tree.entries));
  for (const { location } of site.unreadable) omissions.add('unreadable', location);
  for (const target of site.targets.values()) if (target.isOwn) lookUp(run, tree, target);
}

/** Rules ask of each file whether robots.txt bars it, and the folders' own maps tell which files are only parts of them. */
function inReadingOrder(entries: readonly FolderEntry[]): FolderEntry[] {
  const rank = ({ path }: FolderEntry): number => (isRobots(path) ? 0 : isIndexMap(path) ? 1 : 2);
  return [0, 1, 2].flatMap((wanted) => entries.filter((entry) => rank(entry) === wanted));
}

class EntryReader {
  readonly #run: LintRun;
  readonly #tree: FolderTree;
  readonly #drafts: Drafts;
  readonly #included = new Set<string>();
  readonly #includedLinks = new Set<string>();

  constructor(run: LintRun, tree: FolderTree, drafts: Drafts) {
    this.#run = run;
    this.#tree = tree;
    this.#drafts = drafts;
  }

  read(entry: FolderEntry): void {
    const { site, omissions } = this.#run;
    const { kind, path, location } = entry;
    try {
      if (isReadable(entry)) this.#readFile(entry);
      else if (kind === 'outside') omissions.add('linkedOut', location);
      else if (entry.kind === 'unreadable') site.unreadable.push(entry);
      else if (basename(path) === META_FILE) this.#readMeta(entry);
      else if (isForeignSettings(path)) omissions.add('settings', location);
    } catch (error) {
      if (!(error instanceof PorchlightError)) throw error;
      site.unreadable.push({ location: error.location ?? location, error });
    }
  }

  #readFile(entry: ReadableEntry): void {
    const { kind, path, location } = entry;
    const run = this.#run;
    const url = this.#tree.urlOf(path);
    if (!url) return;
    const preset = this.#tree.metaFiles.typeOf(path);
    const document = readDocument(entry, url, { preset, draft: this.#drafts.get(location) });
    // What a script prints is not its source.
    if (kind === 'script') {
      run.omissions.add('program', location);
      run.check({ ...document, lines: [], links: [] });
      return;
    }
    const { page, body } = document;
    const syntax = this.#included.has(path) && !isIndexMap(path) ? null : mapSyntaxOf(path);
    const asRead = syntax ? asMap(document, syntax, this.#tree.gopherPort) : document;
    run.read(run.inferredBase ? withoutMendsInFull(asRead) : asRead);
    this.#readIncludes(asRead, `/${path.slice(0, path.lastIndexOf('/') + 1)}`, new Set([path]));
    const isMenu = mapSyntaxOf(path) || (page.kind === 'text' && body.includes('\t') && looksLikeMenu(body));
    if (!isMenu && 'mediaType' in page && page.mediaType) this.#tree.noteMediaType(path, essenceOf(page.mediaType));
    if ('text' in page && page.incomplete && (page.kind === 'gemtext' || syntax))
      run.omissions.add('tooLarge', location);
    const name = Object.hasOwn(WELL_KNOWN, path) ? WELL_KNOWN[path] : undefined;
    if (name && run.site.wellKnown.has(name)) run.site.wellKnown.set(name, document);
    if (isRobots(path)) addRobots(run.site, document);
  }

  /** An included file is read once for each menu, since its relative selectors start from that menu's folder. */
  #readIncludes(map: LintDocument, folder: string, seen: Set<string>, depth = 1): void {
    for (const line of depth > MAX_INCLUDE_DEPTH ? [] : (map.gophermap ?? [])) {
      const written = includeOn(line);
      if (written === null) continue;
      const path = includedPath(written, folder)?.slice(1);
      const entry = path === undefined ? undefined : this.#tree.entryAt(path);
      if (!isReadable(entry) || entry.kind !== 'file')
        this.#run.site.unmetIncludes.push({ at: map.at, line: line.line, written, entry });
      else if (!seen.has(entry.path)) {
        seen.add(entry.path);
        this.#readIncludes(this.#readIncluded(entry, map.url), folder, seen, depth + 1);
      }
    }
  }

  #readIncluded(entry: ReadableEntry, menu: SiteUrl): LintDocument {
    const { path, location } = entry;
    const text = readDocument(entry, menu, { preset: null, draft: this.#drafts.get(location) });
    const map = asMap(text, 'gophermap', this.#tree.gopherPort);
    if (!this.#included.has(path) && !isIndexMap(path)) this.#run.check(map);
    this.#included.add(path);
    // What mends a link for one menu could break it for another.
    for (const { syntax: _, ...link } of map.links) {
      const key = `${path}\n${link.line}\n${link.href}`;
      if (!this.#includedLinks.has(key)) this.#run.addLinks([link]);
      this.#includedLinks.add(key);
    }
    return map;
  }

  /** The target of each redirect is checked as a link is. */
  #readMeta({ path, location: at }: FolderEntry): void {
    const folder = path.slice(0, -META_FILE.length);
    const { rules, badLines } = this.#tree.metaFiles.fileIn(folder.slice(0, -1));
    this.#run.site.badMetaLines.push(...badLines.map((bad) => ({ ...bad, at })));
    for (const { pattern, preset, line } of rules) {
      const from = this.#tree.urlOf(folder + pattern);
      if (!from || !('status' in preset) || statusClass(preset.status) !== 'redirect') continue;
      const [href = ''] = resolveLink(from, preset.meta).split('#');
      this.#run.addLinks([{ at, from, line, reference: preset.meta, label: '', href }]);
    }
  }
}

/** Private keys under hidden names such as .certificates/, which some servers refuse to serve and others do not. */
function hiddenKeys(entries: readonly FolderEntry[]): string[] {
  const queue = entries.flatMap(({ kind, location }) => (kind === 'hidden' || kind === 'replaced' ? location : []));
  const keys: string[] = [];
  for (const [index, location] of queue.entries()) {
    if (index === MAX_HIDDEN_FILES) break;
    if (repositoryOf(basename(location))) continue;
    unlessAbsent(() => {
      if (lstatSync(location).isDirectory())
        for (const name of readdirSync(location)) queue.push(location + sep + name);
      else if (statSync(location).isFile() && holdsPrivateKey(readStart(location, SAMPLE_BYTES))) keys.push(location);
    });
  }
  return keys;
}

/** The address is only a guess, so the links that name it are reported and are not rewritten. */
function withoutMendsInFull(document: LintDocument): LintDocument {
  const isInFull = ({ reference, from }: LintLink): boolean => reference.includes('//') || from !== document.url;
  return { ...document, links: document.links.map((link) => (isInFull(link) ? { ...link, syntax: undefined } : link)) };
}

function isRobots(path: string): boolean {
  return path === 'robots.txt' || path.endsWith('/robots.txt');
}

function isIndexMap(path: string): boolean {
  return MAP_FILES.includes(basename(path));
}

function addRobots({ robots }: Site, { at, url, body }: LintDocument): void {
  const folder = url.path.slice(0, -'robots.txt'.length);
  if (folder !== '/' && folder !== userFolderOf(url)) return;
  const { text } = decodeText(body);
  robots[folder === '/' ? 'unshift' : 'push']({ at, folder, text, groups: parseRobots(text), body, reply: null });
}

function lookUp(run: LintRun, tree: FolderTree, target: Target): void {
  const { url, links } = target;
  const path = tree.pathOf(url);
  if (path === null) return;
  tree.noteLink(path);
  const destination = tree.destinationOf(path);
  const isAbsent = destination.kind === 'no-file' && !destination.isHidden;
  if (isAbsent && isServedByProgram(run.site, tree, target, path)) run.omissions.add('script', links[0]?.reference);
  else target.destination = destination;
  const next = destination.kind === 'redirect' && tryParseUrl(destination.to);
  if (next) run.targetAt(next);
}

/** A search or a guestbook has no file. Neither has the index, the search box or the feed that `porchlight host` makes. */
function isServedByProgram(site: Site, tree: FolderTree, { url }: Target, path: string): boolean {
  if (scriptPrefix(url) !== null || path === INDEX_NAME || path === 'search') return true;
  if (basename(path) === 'atom.xml') {
    const folder = tree.destinationOf(path.slice(0, -'atom.xml'.length));
    return folder.kind === 'folder' && !folder.hasIndex;
  }
  if (/\.\w+\/?$/.test(path) || /\.(gmi|txt)\//.test(path)) return false;
  return url.query !== null || tree.passesThroughFile(path) || !isOpenToCrawlers(site.robots, url);
}
