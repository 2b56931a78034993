import { realpathSync, statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, relative } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { createGzip, gunzipSync } from 'node:zlib';
import { type FolderEntry, readEntry, walkFolder } from '../../crawl/folder.js';
import { PorchlightError } from '../../errors/error.js';
import { fileError } from '../../errors/system.js';
import { isGzip, UNPACKED_INDEX_NAME } from '../../formats/self-index.js';
import { GOPHERMAP_FILE, INDEX_FILES } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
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
  readonly signal?: AbortSignal;
  /** For a server that withholds more than hidden files. `path` is from the folder, with no slash before it. */
  isPublished?(path: string): boolean;
}

/** A file that is a page. `served` is its folder's path where it is that folder's index file, and else its own. */
interface PageFile {
  readonly entry: FolderEntry;
  readonly kind: FileKind;
  readonly served: string;
  readonly itemType: string;
}

const HIDDEN = /(^|[/\\])\./;
const MAX_FILE_BYTES = 64 * 2 ** 20;
const OS_FIELD = 9;
const UNKNOWN_OS = 255;

/** The self-index of a folder that is published at `base`. The same files give the same bytes. */
export async function buildIndex(folder: string, base: SiteUrl, options: BuildOptions = {}): Promise<BuiltIndex> {
  const entries = [...walkFolder(folder)].filter(({ path }) => !HIDDEN.test(path));
  const isBarred = barsAmong(entries, base);
  const skipped = entries.flatMap((entry) =>
    entry.kind === 'unreadable' ? { path: entry.path, reason: entry.error.message } : [],
  );
  const isBarredTo = (roles: readonly Role[], { entry, served, itemType }: PageFile): boolean =>
    isBarred(served, itemType, roles) || isBarred(entry.path, itemType, roles);
  const writer = new IndexWriter();
  let barred = 0;
  for (const page of pagesAmong(entries, base, options)) {
    options.signal?.throwIfAborted();
    try {
      if (options.isPublished?.(page.entry.path) === false || leadsToHidden(folder, page.entry)) continue;
      if (isBarredTo(['search'], page)) barred++;
      // Words of a page that some may not see must not reach them as another page's title.
      else addFile(writer, page, base, { lendsLabels: !isBarredTo(['reader', 'webproxy'], page) });
    } catch (error) {
      if (!(error instanceof PorchlightError)) throw error;
      skipped.push({ path: page.entry.path, reason: error.message });
    }
    // A server builds its index between requests.
    await setImmediate();
  }
  const packed = await buffer(Readable.from(writer.entries()).pipe(createGzip({ level: 9 })));
  packed[OS_FIELD] = UNKNOWN_OS;
  return { gzip: packed, pages: writer.size, barred, skipped };
}

function pagesAmong(entries: readonly FolderEntry[], base: SiteUrl, { gemtextAsMenus }: BuildOptions): PageFile[] {
  const files = entries.filter(({ kind }) => kind === 'file');
  const paths = new Set(files.map(({ path }) => path));
  const onGopher = base.scheme === 'gopher';
  const indexNames = onGopher ? [GOPHERMAP_FILE, ...(gemtextAsMenus ? INDEX_FILES : [])] : INDEX_FILES;
  return files.flatMap((entry) => {
    const parent = entry.path.slice(0, entry.path.lastIndexOf('/') + 1);
    const name = entry.path.slice(parent.length);
    const kind = kindOfFile(name);
    if (!kind || (kind === 'gophermap' && !onGopher)) return [];
    const isIndex = name === indexNames.find((each) => paths.has(parent + each));
    const isMenu = kind === 'gophermap' || (kind === 'gemtext' && gemtextAsMenus);
    return { entry, kind, served: isIndex ? parent : entry.path, itemType: isMenu ? '1' : '0' };
  });
}

/** A symbolic link with an open name does not make a hidden file public. */
function leadsToHidden(folder: string, { location }: FolderEntry): boolean {
  try {
    return HIDDEN.test(relative(realpathSync(folder), realpathSync(location)));
  } catch (error) {
    throw fileError(error, location);
  }
}

function addFile(writer: IndexWriter, file: PageFile, base: SiteUrl, { lendsLabels }: { lendsLabels: boolean }): void {
  const { entry, kind, served, itemType } = file;
  if ((statSync(entry.location, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES)
    throw new PorchlightError('FILE_ERROR', 'It is larger than 64 MiB.');
  const page = readPageFile(urlUnder(base, served, itemType), kind, readEntry(entry));
  if (page) writer.add(page);
  if (page && lendsLabels) writer.addLabels(page);
}

/** Saves a built index so that a server never sends half of it, and gives its size. Only the unpacked name is unpacked. */
export async function writeIndex(path: string, gzip: Buffer): Promise<number> {
  const isUnpacked = basename(path) === UNPACKED_INDEX_NAME;
  const bytes = isUnpacked ? gunzipSync(gzip) : gzip;
  if (!isUnpacked && !path.endsWith('.gz') && (await holdsSomethingElse(path))) throw notAnIndex(path);
  await writeWhole(path, (write) => write(bytes));
  return bytes.length;
}

async function holdsSomethingElse(path: string): Promise<boolean> {
  const old = await stat(path).catch(() => null);
  if (!old?.isFile() || old.size === 0) return false;
  return !isGzip(await readFile(path).catch((error: unknown) => Promise.reject(fileError(error, path))));
}

function notAnIndex(location: string): PorchlightError {
  const nextStep = 'Give --out another name, such as search-index.gmi.gz.';
  return new PorchlightError('FILE_ERROR', 'That file is not a self-index, so it was not replaced.', {
    nextStep,
    location,
  });
}
