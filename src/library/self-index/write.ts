import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { PorchlightError } from '../../errors/error.js';
import { fileError } from '../../errors/system.js';
import { isGzip, UNPACKED_INDEX_NAME } from '../../formats/self-index.js';
import { writeWhole } from '../../store/whole-file.js';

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
