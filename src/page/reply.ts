import type { GeminiHeader } from '../formats/gemini-header.js';
import type { SiteUrl } from '../formats/url.js';

/**
 * Why a body may not be whole: it passed the size cap, the deadline came, the connection broke, or a Gemini server
 * closed without the close_notify that would confirm its end.
 */
export const INCOMPLETE_REASONS = ['size', 'time', 'disconnect', 'unconfirmed'] as const;
export type Incomplete = (typeof INCOMPLETE_REASONS)[number];

/** What a server sent, whether it has just arrived or comes from a cache, the archive or a folder. */
export interface Reply {
  readonly url: SiteUrl;
  /** Null on Gopher, which has none. */
  readonly header: GeminiHeader | null;
  readonly body: Buffer;
  readonly incomplete: Incomplete | null;
}

/** Whether some of the body is known to be missing. */
export function isCut({ incomplete }: Pick<Reply, 'incomplete'>): boolean {
  return incomplete !== null && incomplete !== 'unconfirmed';
}
