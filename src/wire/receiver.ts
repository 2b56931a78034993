import { PorchlightError } from '../errors/error.js';
import { type GeminiHeader, MAX_HEADER_BYTES, parseGeminiHeader, statusClass } from '../formats/gemini-header.js';
import { errorLineOf, MAX_ERROR_BYTES } from '../formats/gopher-menu.js';
import { itemKind } from '../formats/gopher-types.js';
import type { SiteUrl } from '../formats/url.js';
import type { Incomplete, Reply } from '../page/reply.js';
import type { Ending } from './channel.js';

export interface ReceiveOptions {
  readonly maxBytes: number;
  /** Read to the close, even past the point where the protocol says that the reply is over. */
  readonly toClose?: boolean;
  /** Sees a Gemini header before any of the body. Throwing ends the exchange with that error. */
  onHeader?(header: GeminiHeader): void;
  /** Takes the body as it comes, in which case the reply's own `body` is empty. */
  onBody?(chunk: Buffer): void;
}

/** Gathers one reply from the chunks of a connection. Its methods return the reply once there is no more to wait for. */
export class Receiver {
  readonly #url: SiteUrl;
  readonly #options: ReceiveOptions;
  readonly #chunks: Buffer[] = [];
  #header: GeminiHeader | null = null;
  #start: Buffer = Buffer.alloc(0);
  #tail = '';
  size = 0;

  constructor(url: SiteUrl, options: ReceiveOptions) {
    this.#url = url;
    this.#options = options;
  }

  /** Whether enough has come to be worth returning if the rest does not. */
  get hasBegun(): boolean {
    return this.size > 0 || (this.#header !== null && !this.#expectsBody);
  }

  take(chunk: Buffer): Reply | null {
    if (!this.#awaitsHeader) return this.#takeBody(chunk);
    this.#start = this.#start.length > 0 ? Buffer.concat([this.#start, chunk]) : chunk;
    if (!this.#start.includes(0x0a) && this.#start.length < MAX_HEADER_BYTES) return null;
    const rest = this.#readHeader();
    return this.#expectsBody || this.#options.toClose ? this.#takeBody(rest) : this.cut(null);
  }

  end(ending: Ending): Reply {
    if (this.#awaitsHeader && this.#start.length > 0) this.#readHeader();
    if (this.#awaitsHeader || (ending === 'broken' && !this.hasBegun)) {
      throw new PorchlightError('FETCH_ERROR', 'The server closed the connection without a reply.');
    }
    return this.cut(ending === 'broken' ? 'disconnect' : ending === 'clean' ? null : ending);
  }

  cut(incomplete: Incomplete | null): Reply {
    return { url: this.#url, header: this.#header, body: Buffer.concat(this.#chunks), incomplete };
  }

  get #awaitsHeader(): boolean {
    return this.#url.scheme === 'gemini' && this.#header === null;
  }

  get #expectsBody(): boolean {
    return this.#header === null || statusClass(this.#header.status) === 'success';
  }

  #readHeader(): Buffer {
    this.#header = parseGeminiHeader(this.#start);
    this.#options.onHeader?.(this.#header);
    return this.#start.subarray(this.#header.raw.length);
  }

  #takeBody(chunk: Buffer): Reply | null {
    const kept = chunk.subarray(0, this.#options.maxBytes - this.size);
    this.size += kept.length;
    if (!this.#options.onBody) this.#chunks.push(kept);
    else if (kept.length > 0) this.#options.onBody(kept);
    if (kept.length < chunk.length) return this.cut('size');
    return this.#isClosedByDot(chunk) ? this.cut(null) : null;
  }

  /** Some Gopher servers leave the connection open after the closing dot of a menu or an error. */
  #isClosedByDot(chunk: Buffer): boolean {
    if (this.#url.scheme !== 'gopher' || this.#options.toClose) return false;
    this.#tail = (this.#tail + chunk.toString('latin1', Math.max(0, chunk.length - 4))).slice(-4);
    const mayBeError = this.size <= MAX_ERROR_BYTES;
    if (mayBeError) this.#start = Buffer.concat([this.#start, chunk]);
    if (!/\n\.\r?\n$/.test(this.#tail)) return false;
    return itemKind(this.#url.type) === 'menu' || (mayBeError && errorLineOf(this.#start) !== null);
  }
}
