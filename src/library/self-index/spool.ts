import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError } from '../../errors/system.js';

const CHUNK_BYTES = 65_536;

/** A temporary file, made at the first write. It has no name, so nothing is left of it however the process ends. */
export class Spool {
  readonly #folder: string | null;
  readonly #inMemory: Buffer[] = [];
  #file: Promise<FileHandle> | undefined;

  /** Give a folder on a real disk: the system's temporary folder is often held in memory. Null writes nothing. */
  constructor(folder: string | null) {
    this.#folder = folder;
  }

  async append(chunk: Buffer): Promise<void> {
    if (this.#folder === null) return void this.#inMemory.push(chunk);
    try {
      this.#file ??= openNameless(join(this.#folder, `spool-${randomUUID()}`));
      await (await this.#file).appendFile(chunk);
    } catch (error) {
      throw fileError(error, this.#folder);
    }
  }

  /** From the start, as often as it is asked for. */
  async *chunks(): AsyncGenerator<Buffer> {
    yield* this.#inMemory;
    const file = await this.#file;
    for (let position = 0; file; ) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  async close(): Promise<void> {
    // A failure to open has been reported by `append`.
    const file = await this.#file?.catch(() => undefined);
    await file?.close();
  }
}

async function openNameless(path: string): Promise<FileHandle> {
  const file = await open(path, 'ax+', 0o600);
  await unlink(path);
  return file;
}
