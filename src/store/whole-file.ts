import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileError } from '../errors/system.js';

export type Write = (chunk: Buffer) => Promise<void>;

/**
 * Lets `fill` write a file that appears only when it is whole, so that a failure leaves an older one as it was and a
 * server never sends half of it. It is dropped unless `isWanted`. A device or a pipe is written to directly.
 */
export async function writeWhole<Result>(
  file: string,
  fill: (write: Write) => Promise<Result>,
  isWanted: (result: Result) => boolean = () => true,
): Promise<Result> {
  const failed = (error: unknown): never => {
    throw fileError(error, file);
  };
  const old = await stat(file).catch(() => null);
  const target = old?.isFile() ? await realpath(file).catch(failed) : file;
  const draft = old && !old.isFile() ? null : join(dirname(target), `.${randomUUID()}.part`);
  const handle = await (draft ? open(draft, 'wx', old?.mode) : open(file, 'w')).catch(failed);
  try {
    const result = await fill((chunk) => handle.writeFile(chunk).catch(failed));
    if (draft && isWanted(result)) {
      await handle.sync().catch(failed);
      await handle.close();
      await rename(draft, target).catch(failed);
    }
    return result;
  } finally {
    await handle.close();
    if (draft) await rm(draft, { force: true });
  }
}
