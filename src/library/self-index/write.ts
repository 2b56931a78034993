import { randomUUID } from 'node:crypto';
import { readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { PorchlightError } from '../../errors/error.js';
import { fileError } from '../../errors/system.js';
import { isGzip, UNPACKED_INDEX_NAME } from '../../formats/self-index.js';

/** Saves a built index so that a server never sends half of it, and gives its size. Only the unpacked name is unpacked. */
export async function writeIndex(path: string, gzip: Buffer): Promise<number> {
  const isUnpacked = basename(path) === UNPACKED_INDEX_NAME;
  const bytes = isUnpacked ? gunzipSync(gzip) : gzip;
  const target = await realpath(path).catch(() => path);
  const draft = join(dirname(target), `.${randomUUID()}`);
  try {
    const old = await stat(target).catch(() => null);
    if (old && !old.isFile()) await writeFile(target, bytes);
    else {
      if (old && old.size > 0 && !isUnpacked && !path.endsWith('.gz') && !isGzip(await readFile(target)))
        throw notAnIndex(path);
      await writeFile(draft, bytes, old ? { mode: old.mode } : {});
      await rename(draft, target);
    }
    return bytes.length;
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw fileError(error, path);
  }
}

function notAnIndex(location: string): PorchlightError {
  const nextStep = 'Give --out another name, such as search-index.gmi.gz.';
  return new PorchlightError('FILE_ERROR', 'That file is not a self-index, so it was not replaced.', {
    nextStep,
    location,
  });
}
