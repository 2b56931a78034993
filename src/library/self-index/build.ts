import type { Stats } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { createGzip } from 'node:zlib';
import { type FolderEntry, readEntry } from '../../crawl/folder.js';
import { PorchlightError } from '../../errors/error.js';
import { fileError } from '../../errors/system.js';
import { isGzip } from '../../formats/self-index.js';
import { INDEX_FILES, MAP_FILES } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import { logOf } from '../../page/feed.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import { writeWhole } from '../../store/whole-file.js';
import { type FileKind, kindOfFile, readPageFile } from './file-text.js';
import { barsAmong, urlUnder } from './folder-rules.js';
import { IndexWriter } from './index-writer.js';

export interface BuiltIndex {
  readonly gzip: Buffer;
  readonly pages: number;
  /** Pages left out because robots.txt bars them to `indexer`. */
  readonly barred: number;
  /** Files and folders that could not be taken in, by their path from the folder. */
  readonly skipped: readonly { readonly path: string; readonly reason: string }[];
}

export interface BuildOptions {
  /** On Gopher, the server turns gemtext into menus, as `porchlight host` does. */
  readonly gemtextAsMenus?: boolean;
  /** The gemtext that the server makes for a folder with no index file. The path has a slash at each end. */
  listingOf?(path: string): Promise<string>;
  readonly signal?: AbortSignal;
}

/** A file that is a page. `served` is its folder's path where it is that folder's index file, and else its own. */
export interface PageFile {
  readonly entry: Extract<FolderEntry, { readonly stats: Stats }>;
  readonly kind: FileKind;
  readonly served: string;
  readonly itemType: string;
}

/** Those from whom a search engine hides a page that it has. */
const VIEWERS: readonly Role[] = ['reader', 'webproxy'];
const MAX_FILE_BYTES = 64 * 2 ** 20;
const OS_FIELD = 9;
const UNKNOWN_OS = 255;

/** The self-index of a folder that is published at `base`, from the entries of its walk. The same files give the same bytes. */
export async function buildIndex(
  entries: readonly FolderEntry[],
  base: SiteUrl,
  options: BuildOptions = {},
): Promise<BuiltIndex> {
  const isBarred = barsAmong(entries, base);
  const skipped = entries.flatMap((entry) =>
    entry.kind === 'unreadable' ? { path: entry.path, reason: entry.error.message } : [],
  );
  const isBarredTo = (roles: readonly Role[], { entry, served, itemType }: PageFile): boolean =>
    isBarred(served, itemType, roles) || isBarred(entry.path, itemType, roles);
  const viewersBarredFrom = (page: PageFile): Role[] => VIEWERS.filter((role) => isBarredTo([role], page));
  const writer = new IndexWriter();
  let barred = 0;
  const pages = pagesAmong(entries, base, options);
  for (const page of pages) {
    options.signal?.throwIfAborted();
    try {
      if (isBarredTo(['search'], page)) barred++;
      else addFile(writer, page, base, viewersBarredFrom(page));
    } catch (error) {
      if (!(error instanceof PorchlightError)) throw error;
      skipped.push({ path: page.entry.path, reason: error.message });
    }
    // A server builds its index between requests.
    await setImmediate();
  }
  for await (const { path, page } of listedLogs(entries, pages, base, options)) {
    if (isBarred(path, '1', ['search'])) continue;
    const barredTo = VIEWERS.filter((role) => isBarred(path, '1', [role]));
    writer.add(page, barredTo);
  }
  const packed = await buffer(Readable.from(writer.entries()).pipe(createGzip({ level: 9 })));
  packed[OS_FIELD] = UNKNOWN_OS;
  return { gzip: packed, pages: writer.size, barred, skipped };
}

export function pagesAmong(
  entries: readonly FolderEntry[],
  base: SiteUrl,
  { gemtextAsMenus }: BuildOptions,
): PageFile[] {
  const files = entries.flatMap((entry) => (entry.kind === 'file' ? entry : []));
  const paths = new Set(files.map(({ path }) => path));
  const onGopher = base.scheme === 'gopher';
  const indexNames = onGopher ? [...MAP_FILES, ...(gemtextAsMenus ? INDEX_FILES : [])] : INDEX_FILES;
  return files.flatMap((entry) => {
    const parent = entry.path.slice(0, entry.path.lastIndexOf('/') + 1);
    const name = entry.path.slice(parent.length);
    const kind = kindOfFile(entry.path);
    const isMap = kind === 'gophermap' || kind === 'gph';
    if (!kind || (isMap && !onGopher)) return [];
    const isIndex = name === indexNames.find((each) => paths.has(parent + each));
    const isMenu = isMap || (kind === 'gemtext' && gemtextAsMenus);
    return { entry, kind, served: isIndex ? parent : entry.path, itemType: isMenu ? '1' : '0' };
  });
}

/** A folder of dated files is a log, although no file says so. The server's other listings are not worth finding. */
async function* listedLogs(
  entries: readonly FolderEntry[],
  pages: readonly PageFile[],
  base: SiteUrl,
  { listingOf, signal }: BuildOptions,
): AsyncGenerator<{ path: string; page: TextPage | MenuPage }> {
  if (!listingOf) return;
  const served = new Set(pages.map(({ served }) => served));
  const folders = ['', ...entries.flatMap(({ kind, path }) => (kind === 'folder' ? `${path}/` : []))];
  for (const path of folders.filter((folder) => !served.has(folder))) {
    signal?.throwIfAborted();
    const page = readPageFile(urlUnder(base, path, '1'), 'gemtext', Buffer.from(await listingOf(`/${path}`)));
    if (page && logOf(page)) yield { path, page };
  }
}

function addFile(writer: IndexWriter, file: PageFile, base: SiteUrl, barredTo: readonly Role[]): void {
  const { entry, kind, served, itemType } = file;
  if (entry.stats.size > MAX_FILE_BYTES) throw new PorchlightError('FILE_ERROR', 'It is larger than 64 MiB.');
  const page = readPageFile(urlUnder(base, served, itemType), kind, readEntry(entry));
  if (page) writer.add(page, barredTo);
}

/** Saves a built index so that a server never sends half of it. */
export async function writeIndex(path: string, gzip: Buffer): Promise<void> {
  if (path.endsWith('.gmi'))
    throw badName('Search engines take only a gzipped self-index, which is no .gmi file.', path);
  if (!path.endsWith('.gz') && (await holdsSomethingElse(path)))
    throw badName('That file is not a self-index, so it was not replaced.', path);
  await writeWhole(path, (write) => write(gzip));
}

async function holdsSomethingElse(path: string): Promise<boolean> {
  const old = await stat(path).catch(() => null);
  if (!old?.isFile() || old.size === 0) return false;
  return !isGzip(await readFile(path).catch((error: unknown) => Promise.reject(fileError(error, path))));
}

function badName(message: string, location: string): PorchlightError {
  const nextStep = 'Give --out another name, such as search-index.gmi.gz.';
  return new PorchlightError('FILE_ERROR', message, { nextStep, location });
}
