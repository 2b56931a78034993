import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { PorchlightError } from '../../errors/error.js';
import { systemCode } from '../../errors/system.js';
import { type IndexEntry, SelfIndexReader } from '../../formats/self-index-reader.js';
import { WordBag } from '../search/word-bag.js';
import type { IndexFile } from './download.js';
import { invalidIndex } from './limits.js';

const CHUNK_BYTES = 256 * 1024;
const MAX_ENTRIES = 1_000_000;

/** The unpacked bytes, from the start. A damaged or cut file throws INVALID_INDEX, perhaps only at its end. */
async function* unpacked(file: IndexFile, signal?: AbortSignal): AsyncGenerator<Buffer> {
  // Errors of either stream come out of the loop below.
  const chunks = pipeline(file.chunks(), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  try {
    for await (const chunk of chunks) {
      signal?.throwIfAborted();
      yield chunk;
    }
  } catch (error) {
    const code = systemCode(error);
    if (!code.startsWith('Z_')) throw error;
    throw invalidIndex(code === 'Z_BUF_ERROR' ? 'The file is cut short.' : 'The file is damaged.', error);
  }
}

/** Unpacks the file without reading it, which is quick, to find any fault before the slow work. Stops past `limit`. */
export async function unpackedSize(file: IndexFile, limit: number, signal?: AbortSignal): Promise<number> {
  let size = 0;
  for await (const chunk of unpacked(file, signal)) {
    size += chunk.length;
    if (size > limit) break;
  }
  return size;
}

/** Each entry, with the number of unpacked bytes that have been read so far. */
export async function* entriesOf(
  file: IndexFile,
  signal?: AbortSignal,
  newBag = (): WordBag => new WordBag(),
): AsyncGenerator<[IndexEntry<WordBag>, number]> {
  const reader = new SelfIndexReader(newBag);
  let [entries, bytesRead] = [0, 0];
  const counted = (batch: IndexEntry<WordBag>[]): [IndexEntry<WordBag>, number][] => {
    entries += batch.length;
    if (entries > MAX_ENTRIES)
      throw new PorchlightError('INDEX_TOO_LARGE', 'The self-index lists over a million pages. Nothing was changed.');
    return batch.map((entry) => [entry, bytesRead]);
  };
  for await (const chunk of unpacked(file, signal)) {
    bytesRead += chunk.length;
    yield* counted(reader.take(chunk));
  }
  yield* counted(reader.end());
  if (entries === 0 && reader.hasText) throw invalidIndex('The file has no line of the form "=> URL words".');
}
