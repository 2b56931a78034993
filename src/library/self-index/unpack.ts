import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { systemCode } from '../../errors/system.js';
import type { Download } from './download.js';
import { invalidIndex } from './refusals.js';

const CHUNK_BYTES = 256 * 1024;

/** The unpacked bytes, from the start. A damaged or cut file throws INVALID_INDEX, perhaps only at its end. */
export async function* unpacked({ spool, isPacked }: Download, signal?: AbortSignal): AsyncGenerator<Buffer> {
  // Errors of either stream come out of the loop below.
  const chunks = isPacked
    ? pipeline(spool.chunks(), createGunzip({ chunkSize: CHUNK_BYTES }), () => {})
    : spool.chunks();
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
export async function unpackedSize(file: Download, limit: number, signal?: AbortSignal): Promise<number> {
  let size = 0;
  for await (const chunk of unpacked(file, signal)) {
    size += chunk.length;
    if (size > limit) break;
  }
  return size;
}
