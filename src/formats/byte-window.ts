/** The unread start of a stream, as one buffer that a parser can look ahead in. Slices of it stay valid. */
export class ByteWindow {
  bytes: Buffer = Buffer.alloc(0);
  readonly #next: () => Promise<Buffer | null>;
  #hasEnded = false;

  static over(bytes: Buffer): ByteWindow {
    const chunks = [bytes];
    return new ByteWindow(async () => chunks.pop() ?? null);
  }

  /** `next` gives null at the end of the stream. */
  constructor(next: () => Promise<Buffer | null>) {
    this.#next = next;
  }

  /** Reads until `length` bytes are in view. False if the stream ends first. */
  async fill(length: number): Promise<boolean> {
    if (this.bytes.length >= length || this.#hasEnded) return this.bytes.length >= length;
    // Growing by a share keeps the copying linear when the caller asks for a little more each time.
    const wanted = Math.max(length, this.bytes.length * 1.5);
    const chunks = this.bytes.length > 0 ? [this.bytes] : [];
    for (let held = this.bytes.length; held < wanted && !this.#hasEnded; ) {
      const chunk = await this.#next();
      if (chunk) chunks.push(chunk);
      else this.#hasEnded = true;
      held += chunk?.length ?? 0;
    }
    this.bytes = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
    return this.bytes.length >= length;
  }

  /** Drops bytes that are in view. */
  drop(length: number): void {
    this.bytes = this.bytes.subarray(length);
  }

  /** Drops bytes without holding them all. False if the stream ends first. */
  async skip(length: number): Promise<boolean> {
    let left = length;
    while (left > 0 && (await this.fill(1))) {
      const step = Math.min(left, this.bytes.length);
      this.drop(step);
      left -= step;
    }
    return left === 0;
  }

  /** False if nothing else is left. */
  async skipWhile(isSkipped: (byte: number) => boolean): Promise<boolean> {
    while (await this.fill(1)) {
      const end = this.bytes.findIndex((byte) => !isSkipped(byte));
      this.drop(end < 0 ? this.bytes.length : end);
      if (end >= 0) return true;
    }
    return false;
  }

  /** Drops all before the next `marker`. False if there is none, and then nothing is left. */
  async seek(marker: Buffer): Promise<boolean> {
    while (await this.fill(marker.length)) {
      const found = this.bytes.indexOf(marker);
      this.drop(found < 0 ? this.bytes.length - marker.length + 1 : found);
      if (found >= 0) return true;
    }
    this.drop(this.bytes.length);
    return false;
  }
}
