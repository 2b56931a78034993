import type { Fetched } from '../gate/visit.js';
import { hasContent, type Page, readPage } from '../page/page.js';

const OVERHEAD_BYTES = 4096;
const ITEM_BYTES = 200;
const MAX_KEPT_ITEMS = 5000;

/** The most memory that a download can take, given the cap on a reply. */
export function largestDownload(maxResponseSize: number): number {
  return OVERHEAD_BYTES + 3 * maxResponseSize + ITEM_BYTES * MAX_KEPT_ITEMS;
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
  #page: Page | WeakRef<Page>;

  constructor(fetched: Fetched, sentIdentity: boolean) {
    const page = readPage(fetched);
    const isReadable = hasContent(page) && page.kind !== 'binary';
    this.fetched = isReadable ? fetched : { ...fetched, body: Buffer.alloc(0) };
    this.sentIdentity = sentIdentity;
    this.hasContent = hasContent(page);
    // A parsed menu of short lines takes a hundred times the room of its bytes, so a long one is held only weakly.
    const itemCount = page.kind === 'menu' ? page.items.length : 0;
    const isLong = itemCount > MAX_KEPT_ITEMS;
    this.#page = isLong ? new WeakRef(page) : page;
    this.bytes = OVERHEAD_BYTES + 3 * this.fetched.body.length + (isLong ? 0 : ITEM_BYTES * itemCount);
  }

  /** A Gemini request with a query or an identity may do something, such as post a message or water a plant. */
  get mayHaveActed(): boolean {
    const { url } = this.fetched;
    return this.sentIdentity || (url.scheme === 'gemini' && url.query !== null);
  }

  page(charset: string | null = null): Page {
    if (charset !== null && this.fetched.body.length > 0) return readPage(this.fetched, charset);
    if (!(this.#page instanceof WeakRef)) return this.#page;
    const page = this.#page.deref() ?? readPage(this.fetched);
    this.#page = new WeakRef(page);
    return page;
  }
}
