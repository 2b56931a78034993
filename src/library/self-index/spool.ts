import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError } from '../../errors/system.js';

const CHUNK_BYTES = 65_536;

/** A temporary file with no name, so that nothing is left of it however the process ends. */
export class Spool {
  readonly #file: FileHandle;
  readonly #folder: string;

  /** Give a folder on a real disk: the system's temporary folder is often held in memory. */
  static async openIn(folder: string): Promise<Spool> {
    const path = join(folder, `spool-${randomUUID()}`);
    try {
      const file = await open(path, 'ax+', 0o600);
      await unlink(path);
      return new Spool(file, folder);
    } catch (error) {
      throw fileError(error, folder);
    }
  }

  private constructor(file: FileHandle, folder: string) {
    this.#file = file;
    this.#folder = folder;
  }

  async append(chunk: Buffer): Promise<void> {
    try {
      await this.#file.appendFile(chunk);
    } catch (error) {
      throw fileError(error, this.#folder);
    }
  }

  /** From the start, as often as it is asked for. */
  async *chunks(): AsyncGenerator<Buffer> {
    for (let position = 0; ; ) {
      const { buffer, bytesRead } = await this.#file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  close(): Promise<void> {
    return this.#file.close();
  }
}
