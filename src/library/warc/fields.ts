// The words that export writes and import reads back.
import type { Incomplete } from '../../page/reply.js';

/** `copy`, `version`, or `rules` for a robots.txt that was kept to be obeyed and is no capture. */
export const KEPT_AS_FIELD = 'Porchlight-Kept-As';
/** WARC-Truncated has no word for a reply that may well be whole. */
export const UNCONFIRMED_FIELD = 'Porchlight-Unconfirmed-End';

export const TRUNCATIONS: Readonly<Record<Incomplete, string | null>> = {
  size: 'length',
  time: 'time',
  disconnect: 'disconnect',
  unconfirmed: null,
};
