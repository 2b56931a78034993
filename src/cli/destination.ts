import { once } from 'node:events';
import { type Write, writeWhole } from '../store/whole-file.js';

/** As a file's name, this stands for standard input or output. */
export const STANDARD_STREAM = '-';

/** Writes to the file that a person named, whole or not at all, or to standard output. */
export const writeTo: typeof writeWhole = (file, fill, isWanted) =>
  file === STANDARD_STREAM ? fill(toStandardOutput) : writeWhole(file, fill, isWanted);

export function writeChunks(
  file: string,
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  signal: AbortSignal,
): Promise<void> {
  return writeTo(file, async (write) => {
    for await (const chunk of chunks) {
      signal.throwIfAborted();
      await write(chunk);
    }
  });
}

const toStandardOutput: Write = async (chunk) => {
  if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
};
