import { PorchlightError } from '../../errors/error.js';
import { followLink } from '../../formats/resolve-link.js';
import { formatTime } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import { blockedByRobots } from '../../gate/gate.js';
import { MAX_REDIRECTS } from '../../gate/redirects.js';
import { type ContentPage, hasContent, readPage } from '../../page/page.js';
import type { Reply } from '../../page/reply.js';
import type { Capture } from '../../store/library/capture.js';
import type { Library } from '../library.js';

export interface Audience {
  /** The roles of whoever will see it, besides `archive`: `webproxy` on the web, `reader` for a model. */
  readonly viewer: readonly Role[];
}

export interface CopyRequest extends Audience {
  /** The latest, unless given. */
  readonly at?: number;
  /** Takes the first capture where there was none yet at that time. */
  readonly nearest?: boolean;
  readonly charset?: string | null;
}

export interface Located {
  readonly capture: Capture;
  /** Set if the page had vanished by the time asked for. The capture is then its last text. */
  readonly missingSince: number | null;
  /** The URL that was asked for, if archived redirects led on from it. */
  readonly redirectedFrom: SiteUrl | null;
}

export interface Copy extends Located {
  readonly reply: Reply;
  readonly page: ContentPage;
}

/** The page as it was at a time, judged by the kept rules alone. No request is made. */
export function copyOf(library: Library, url: SiteUrl, request: CopyRequest): Copy {
  const located = locateCopy(library, url, request);
  return { ...located, ...readCapture(library, located.capture, request.charset) };
}

/** As `copyOf`, without reading the body. */
export function locateCopy(library: Library, url: SiteUrl, request: CopyRequest): Located {
  const { timeline } = library.captures;
  const { at = Number.MAX_SAFE_INTEGER, nearest } = request;
  checkAudience(library, url, request);
  let lastText: Located | null = null;

  for (let hops = 0, here: SiteUrl | null = url; here && hops <= MAX_REDIRECTS; hops++) {
    const current: Capture | null =
      timeline.atOrBefore(here.href, at) ?? (nearest ? timeline.after(here.href, at) : null);
    if (!current) break;
    const redirectedFrom = hops > 0 ? url : null;
    if (current.kind === 'content') return { capture: current, missingSince: null, redirectedFrom };
    const capture = timeline.contentAtOrBefore(here.href, at);
    if (capture) lastText = { capture, missingSince: current.capturedAt, redirectedFrom };
    here = current.kind === 'redirect' ? followLink(here, current.meta) : null;
    if (here && refusalFor(library, here, request)) break;
  }
  if (lastText) return lastText;
  throw noCopy(library, url, at);
}

/** Newest first. Empty where the page may not be shown. */
export function historyOf(library: Library, url: SiteUrl, audience: Audience): Capture[] {
  return refusalFor(library, url, audience) ? [] : library.captures.history(url.href);
}

export function checkAudience(library: Library, url: SiteUrl, audience: Audience): void {
  const refusal = refusalFor(library, url, audience);
  if (refusal) throw refusal;
}

export function readCapture(
  library: Library,
  capture: Capture,
  charset: string | null = null,
): Pick<Copy, 'reply' | 'page'> {
  const reply = library.captures.replyOf(capture);
  const page = reply && readPage(reply, charset);
  if (!reply || !page || !hasContent(page)) throw new PorchlightError('NO_COPY');
  return { reply, page };
}

/** Says why there is nothing to show for a time. */
export function noCopy({ captures }: Library, url: SiteUrl, at: number): PorchlightError {
  if (captures.timeline.atOrBefore(url.href, at)?.kind === 'redirect') {
    return new PorchlightError('NO_COPY', 'That URL was a redirect, and the library has no copy of where it led.');
  }
  const later = captures.timeline.after(url.href, at);
  if (!later) return new PorchlightError('NO_COPY');
  const message = `The library holds no copy that old. The next capture is of ${formatTime(later.capturedAt)}.`;
  return new PorchlightError('NO_COPY', message, { nextStep: 'Ask for that time or a later one, or for none.' });
}

function refusalFor(library: Library, url: SiteUrl, { viewer }: Audience): PorchlightError | null {
  if (library.forgotten.covers(url)) return new PorchlightError('NO_COPY', 'The library was told to forget that page.');
  const refusal = library.consent.refusal(url, ['archive', ...viewer]);
  return refusal && blockedByRobots(refusal);
}
