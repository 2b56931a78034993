import type { Fetched } from '../gate/visit.js';
import { hasContent, type Page, readPage } from '../page/page.js';

const OVERHEAD_BYTES = 4096;
/** For each byte of a reply: the byte, its text at two bytes a character, and a menu's own copy of its lines. */
const BYTES_PER_BYTE = 4;

/** The most memory that a download can take, given the cap on a reply. */
export function largestDownload(maxResponseSize: number): number {
  return OVERHEAD_BYTES + BYTES_PER_BYTE * maxResponseSize;
}

/** One reply in hand, which any number of views and windows can be taken from. */
export class Download {
  readonly fetched: Fetched;
  readonly sentIdentity: boolean;
  /** About how much memory it takes. */
  readonly bytes: number;
  /** The ways in which it has been shown. */
  readonly shownAs = new Set<string>();
  readonly hasContent: boolean;
  readonly #page: Page;

  constructor(fetched: Fetched, sentIdentity: boolean) {
    const page = readPage(fetched);
    const isReadable = hasContent(page) && page.kind !== 'binary';
    this.fetched = isReadable ? fetched : { ...fetched, body: Buffer.alloc(0) };
    this.sentIdentity = sentIdentity;
    this.hasContent = hasContent(page);
    this.#page = page;
    this.bytes = largestDownload(this.fetched.body.length);
  }

  /** A Gemini request with a query or an identity may do something, such as post a message or water a plant. */
  get mayHaveActed(): boolean {
    const { url } = this.fetched;
    return this.sentIdentity || (url.scheme === 'gemini' && url.query !== null);
  }

  page(charset: string | null = null): Page {
    return charset !== null && this.fetched.body.length > 0 ? readPage(this.fetched, charset) : this.#page;
  }
}
