import { createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { fileError, systemCode } from '../../errors/system.js';

export const STANDARD_STREAM = '-';

/** The file appears only when it is whole, so a failure leaves an older one as it was. */
export async function writeWhole(
  file: string,
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  signal: AbortSignal,
): Promise<void> {
  let partial: string | undefined;
  try {
    if (file === STANDARD_STREAM) return await pipeline(chunks, process.stdout, { signal, end: false });
    // Renaming over a device or a pipe would replace it.
    const existing = await stat(file).catch(() => null);
    if (existing && !existing.isFile()) return await pipeline(chunks, createWriteStream(file), { signal });
    const target = existing ? await realpath(file) : file;
    partial = `${target}.${process.pid}.part`;
    await pipeline(chunks, createWriteStream(partial, { flush: true }), { signal });
    await rename(partial, target);
  } catch (error) {
    if (systemCode(error) === 'EPIPE') return;
    throw signal.aborted || !systemCode(error) ? error : fileError(error, file);
  } finally {
    if (partial) await rm(partial, { force: true }).catch(() => {});
  }
}
