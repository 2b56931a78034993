import { chmod, open, readlink, realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { fileError, systemCode } from '../errors/system.js';

export type Write = (chunk: Buffer) => Promise<void>;

const UNWANTED = Symbol('unwanted');

/**
 * Lets `fill` write a file that appears only when it is whole, so that a failure leaves an older one as it was and a
 * server never sends half of it. It is dropped unless `isWanted`. The file keeps its mode and owner, and a symbolic
 * link is written through. A device or a pipe is written to directly.
 */
export async function writeWhole<Result>(
  file: string,
  fill: (write: Write) => Promise<Result>,
  isWanted: (result: Result) => boolean = () => true,
): Promise<Result> {
  const failed = (error: unknown): never => {
    throw fileError(error, file);
  };
  const fillAt = async (path: string): Promise<Result> => {
    const handle = await open(path, 'w').catch(failed);
    return fill((chunk) => handle.writeFile(chunk).catch(failed)).finally(() => handle.close());
  };
  const old = await stat(file).catch((error) => (systemCode(error) === 'ENOENT' ? null : failed(error)));
  if (old && !old.isFile()) return fillAt(file);
  // The library would replace a link whose target does not exist yet.
  const target = old ? null : await readlink(file).catch(() => null);
  if (target) return writeWhole(resolve(await realpath(dirname(file)), target), fill, isWanted);

  // Past a limit on file size a write should fail. The library would end the process, unless another listener is there.
  if (process.listenerCount('SIGXFSZ') === 0) process.on('SIGXFSZ', () => {});
  const { default: writeFileAtomic } = await import('write-file-atomic');
  let filled: Promise<Result> | undefined;
  // The library takes only data that is all in memory, so a download is streamed into its draft.
  const tmpfileCreated = async (draft: string): Promise<void> => {
    // The draft of a read-only file is read-only too. It gets that mode back before it is renamed.
    if (old) await chmod(draft, 0o600).catch(() => {});
    filled = fillAt(draft);
    if (!isWanted(await filled)) throw UNWANTED;
  };
  await writeFileAtomic(file, '', { tmpfileCreated }).catch(async (error) => {
    // An error from `fill` is passed on as it is.
    await filled;
    if (error !== UNWANTED) failed(error);
  });
  return filled as Promise<Result>;
}
