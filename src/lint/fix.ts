import { randomUUID } from 'node:crypto';
import { constants, readFile, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import iconv from 'iconv-lite';
import { type FolderEntry, readEntry } from '../crawl/folder.js';
import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import { decodeAs, decodeText, markedCharset } from '../formats/charset.js';
import { cleanLine } from '../formats/clean-text.js';
import { writeWhole } from '../store/whole-file.js';
import { type FaultOccurrence, groupBy } from './findings.js';
import { checkFolder, type FolderOptions } from './lint-folder.js';
import type { LintReport } from './report.js';

/** One line that was changed, or would be. */
export interface Fix {
  readonly url: string;
  readonly line: number;
  readonly before: string;
  readonly after: string;
}

/** A mend can bring another fault to light, as when an item gets its tab back and proves to have the wrong type. */
const MAX_PASSES = 5;

/**
 * Mends each fault that has exactly one safe mend, and reports on the folder as it then is. Every file is written once
 * and whole, after all the mends are known. Throws FILE_ERROR.
 */
export async function fixFolder(
  folder: string,
  options: FolderOptions & { readonly dryRun?: boolean },
): Promise<{ report: LintReport; fixes: Fix[] }> {
  const drafts = new Map<string, Buffer>();
  const originals = new Map<string, Buffer>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const run = await checkFolder(folder, { ...options, external: undefined }, drafts);
    let hasChanged = false;
    for (const [file, faults] of mendableByFile(run.site.folder?.entries ?? [], run.occurrences().fresh)) {
      const bytes = drafts.get(file) ?? readEntry({ location: file });
      const mended = mendFile(bytes, faults);
      if (mended.equals(bytes)) continue;
      if (!drafts.has(file)) originals.set(file, bytes);
      drafts.set(file, mended);
      hasChanged = true;
    }
    if (!hasChanged) break;
  }
  if (!options.dryRun)
    for (const [file, bytes] of drafts)
      await save(file, bytes).catch((error) => Promise.reject(fileError(error, file)));
  const fixes = [...drafts].flatMap(([file, bytes]) => changesIn(file, originals.get(file) ?? bytes, bytes));
  return { report: (await checkFolder(folder, options)).finish(), fixes };
}

/**
 * A new file takes the place of the old one, unless the server might not be able to read it. That is so if it could not
 * get the same owner and group, or if the old one is not open to all, and may be read only through an access control list.
 */
async function save(file: string, bytes: Buffer): Promise<void> {
  const { uid, gid, mode } = await stat(file);
  const user = process.geteuid?.() ?? 0;
  const keepsOwner = user === 0 || (user === uid && process.getgroups?.().includes(gid));
  const isReadOnly = user !== 0 && !(mode & constants.S_IWUSR);
  if (keepsOwner && (mode & constants.S_IROTH || isReadOnly)) return writeWhole(file, (write) => write(bytes));
  return saveInPlace(file, bytes);
}

/** A write in place can stop halfway. So a hidden copy of the old text stands beside the file until that is whole again. */
async function saveInPlace(file: string, bytes: Buffer): Promise<void> {
  const old = await readFile(file);
  const copy = join(dirname(file), `.${basename(file)}.${randomUUID().slice(0, 8)}.bak`);
  try {
    await writeFile(copy, old, { flag: 'wx', mode: 0o600, flush: true });
    await overwrite(file, bytes);
  } catch (error) {
    const isWhole = async (): Promise<boolean> => old.equals(await readFile(file));
    if (!(await isWhole())) await overwrite(file, old).catch(() => {});
    if (!(await isWhole())) {
      const nextStep = `Its old text is in ${cleanLine(copy)}. Copy that over it.`;
      const message = `The file is only partly written. ${fileError(error, file).message}`;
      throw new PorchlightError('FILE_ERROR', message, { nextStep, location: file, cause: error });
    }
    await rm(copy, { force: true });
    throw error;
  }
  await rm(copy);
}

async function overwrite(file: string, bytes: Buffer): Promise<void> {
  await writeFile(file, bytes, { flag: 'r+', flush: true });
  await truncate(file, bytes.length);
}

/** A file that symbolic links show in several places is left alone: its relative links mean something else in each. */
function mendableByFile(
  entries: readonly FolderEntry[],
  faults: readonly FaultOccurrence[],
): [string, FaultOccurrence[]][] {
  const byRealFile = groupBy(entries, (entry) => (entry.kind === 'file' ? entry.file.toString() : ''));
  const shownOnce = new Set(
    [...byRealFile].flatMap(([real, [entry, other]]) => (real && !other ? entry.location : [])),
  );
  const mendable = faults.filter(({ at, mend }) => mend && shownOnce.has(at));
  return [...groupBy(mendable, ({ at }) => at)];
}

/** Changes those lines and no other byte. A file that would not be written back as it was read stays as it is. */
function mendFile(bytes: Buffer, faults: readonly FaultOccurrence[]): Buffer {
  const { charset, parts } = splitFile(bytes);
  if (!iconv.encodingExists(charset) || !iconv.encode(parts.join(''), charset).equals(bytes)) return bytes;
  const done = new Set<number>();
  for (const { line, mend } of faults) {
    const index = 2 * (line ?? 0);
    const before = parts[index];
    // Each mend was made for the line as it was, so a second waits for the next pass.
    if (!line || !mend || before === undefined || done.has(line)) continue;
    const after = mend(before);
    if (after === before || decodeAs(iconv.encode(after, charset), charset) !== after) continue;
    parts[index] = after;
    done.add(line);
  }
  return iconv.encode(parts.join(''), charset);
}

/** Line n is part 2n. The part before it is the end of the line above, or for the first line the byte order mark. */
function splitFile(bytes: Buffer): { charset: string; parts: string[] } {
  const { text, charset } = decodeText(bytes);
  const mark = markedCharset(bytes) ? '\ufeff' : '';
  return { charset, parts: ['', mark, ...text.split(text.includes('\n') ? /(\r?\n)/ : /(\r)/)] };
}

function changesIn(file: string, original: Buffer, mended: Buffer): Fix[] {
  const shown = (text: string): string => cleanLine(text.replaceAll('\t', '⇥'));
  const { parts } = splitFile(mended);
  return splitFile(original).parts.flatMap((before, index) => {
    const after = parts[index] ?? '';
    return before === after
      ? []
      : { url: cleanLine(file), line: index / 2, before: shown(before), after: shown(after) };
  });
}
