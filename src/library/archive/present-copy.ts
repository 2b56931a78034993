import { formatTime } from '../../formats/time.js';
import { present } from '../../page/present.js';
import type { CopyResult } from '../../page/results/copy.js';
import type { ViewOptions } from '../../page/views.js';
import type { Copy } from './copies.js';

const BINARY_NOTE =
  'Binary content is not returned. A person can save it with `porchlight archive show URL --output FILE`.';

/** A copy in the reader's shape. The mark comes first, so that nobody reads the page without it. */
export function presentCopy(copy: Copy, options: ViewOptions, now: number): CopyResult {
  const { capture, page, missingSince, redirectedFrom } = copy;
  const info = { url: (redirectedFrom ?? page.url).href };
  const cached = { at: capture.lastSeenAt, ageMs: Math.max(0, now - capture.lastSeenAt) };
  const mark = {
    note: 'An archived copy, not the live page.',
    captured_at: formatTime(capture.capturedAt),
    last_seen_at: formatTime(capture.lastSeenAt),
    ...(missingSince !== null && { missing_since: formatTime(missingSince) }),
    imported: capture.imported,
  };
  return {
    copy: mark,
    ...present(page, options, { info, cached }),
    ...(page.kind === 'binary' && { note: BINARY_NOTE }),
    ...(redirectedFrom && { redirects: [page.url.href] }),
  } as CopyResult;
}
