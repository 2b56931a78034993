import { PorchlightError } from '../../errors/error.js';
import { parseMediaType } from '../../formats/media-type.js';
import { followLink } from '../../formats/resolve-link.js';
import { otherNamesOf } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import { MAX_REDIRECTS } from '../../gate/redirects.js';
import { type ContentPage, hasContent, readPage } from '../../page/page.js';
import type { Reply } from '../../page/reply.js';
import type { Library } from '../library.js';
import { HIDDEN_FROM } from '../policy.js';
import type { Visibility } from '../visibility.js';
import type { Capture } from './capture.js';
import type { CaptureStore } from './capture-store.js';
import type { CaptureFinder } from './timeline.js';

export interface CopyRequest {
  /** The latest, unless given. */
  readonly at?: number;
  /** Takes the first capture where there was none yet at that time. */
  readonly nearest?: boolean;
  readonly charset?: string | null;
}

export interface HistoryRequest {
  /** Begins with the captures of where the URL leads, as `copyOf` would follow it. */
  readonly followRedirects?: boolean;
  /** The time at which the redirects were in force. The latest, unless given. */
  readonly at?: number;
}

export interface LocatedCopy {
  readonly capture: Capture;
  /** Set if the page had vanished by the time asked for. The capture is then its last text. */
  readonly missingSince: number | null;
  /** The URL that was asked for, if archived redirects led on from it. */
  readonly redirectedFrom: SiteUrl | null;
}

export interface Copy extends LocatedCopy {
  readonly reply: Reply;
  readonly page: ContentPage;
}

/** The archive as one audience may see it. */
export class ArchiveView {
  readonly #captures: CaptureStore;
  readonly #visibility: Visibility;
  readonly #visible: CaptureFinder;

  constructor({ captures }: Library, visibility: Visibility) {
    this.#captures = captures;
    this.#visibility = visibility;
    this.#visible = captures.finder(visibility.mask | HIDDEN_FROM.archive);
  }

  /** The page as it was at a time. */
  copyOf(url: SiteUrl, request: CopyRequest = {}): Copy {
    const located = this.locate(url, request);
    return { ...located, ...this.read(located.capture, request.charset) };
  }

  /** As `copyOf`, without reading the body. */
  locate(url: SiteUrl, { at = Number.MAX_SAFE_INTEGER, nearest }: CopyRequest = {}): LocatedCopy {
    this.check(url);
    let lastText: LocatedCopy | null = null;
    for (let hops = 0, here: SiteUrl | null = this.#keptAs(url); here && hops <= MAX_REDIRECTS; hops++) {
      const current: Capture | null =
        this.#visible.atOrBefore(here.href, at) ?? (nearest ? this.#visible.after(here.href, at) : null);
      if (!current) break;
      const redirectedFrom = hops > 0 ? url : null;
      if (current.kind === 'content')
        return this.#ofAllowedType({ capture: current, missingSince: null, redirectedFrom });
      const capture = this.#visible.contentAtOrBefore(here.href, at);
      if (capture) lastText = { capture, missingSince: current.capturedAt, redirectedFrom };
      const target: SiteUrl | null = current.kind === 'redirect' ? followLink(here, current.meta) : null;
      here = target && !this.#visibility.refusalOf(target) ? this.#keptAs(target) : null;
    }
    if (lastText) return this.#ofAllowedType(lastText);
    throw this.noCopy(url, at);
  }

  /** Each address's captures, newest first. Empty where the page may not be shown. */
  historyOf(url: SiteUrl, { followRedirects, at = Number.MAX_SAFE_INTEGER }: HistoryRequest = {}): Capture[] {
    if (this.#visibility.refusalOf(url)) return [];
    return followRedirects ? this.#historyThrough(this.#keptAs(url), at, []) : this.#visible.history(url.href);
  }

  /** For a URL that search has found, and so has judged by the rules in force. */
  hasCopy(url: string): boolean {
    const isHeld = this.#visible.contentAtOrBefore(url, Number.MAX_SAFE_INTEGER) !== null;
    return isHeld && !this.#visibility.awaitsDeletionOfCopies(url);
  }

  /** Throws if no copy of the URL may be shown. */
  check(url: SiteUrl): void {
    const refusal = this.#visibility.refusalOf(url);
    if (refusal) throw refusal;
  }

  /** For a capture that this view has given. */
  read(capture: Capture, charset: string | null = null): Pick<Copy, 'reply' | 'page'> {
    const reply = this.#captures.replyOf(capture);
    const page = reply && readPage(reply, charset);
    if (!reply || !page || !hasContent(page)) throw new PorchlightError('NO_COPY');
    return { reply, page };
  }

  /** Says why there is nothing to show for a time. */
  noCopy(url: SiteUrl, at: number): PorchlightError {
    const { href } = this.#keptAs(url);
    if (this.#captures.timeline.contentAtOrBefore(href, at)) {
      const message = "The site's last robots.txt asked this kind of visitor to stay out of that page.";
      return new PorchlightError('BLOCKED_BY_ROBOTS', message);
    }
    if (this.#visible.atOrBefore(href, at)?.kind === 'redirect') {
      return new PorchlightError('NO_COPY', 'That URL was a redirect, and the library has no copy of where it led.');
    }
    const later = this.#visible.after(href, at);
    if (!later) return new PorchlightError('NO_COPY');
    const message = `The library holds no copy that old. The next capture is of ${formatTime(later.capturedAt)}.`;
    return new PorchlightError('NO_COPY', message, { nextStep: 'Ask for that time or a later one, or for none.' });
  }

  #historyThrough(url: SiteUrl, at: number, passed: readonly string[]): Capture[] {
    const own = this.historyOf(url);
    const current = own.find(({ capturedAt }) => capturedAt <= at) ?? own.at(-1);
    const target = current?.kind === 'redirect' ? followLink(url, current.meta) : null;
    const trail = [...passed, url.href];
    if (!current || !target || trail.includes(target.href) || trail.length > MAX_REDIRECTS) return own;
    const onward = this.#historyThrough(target, at, trail);
    // While this page had a text of its own, what the other address said was another page's history.
    const hadText = own.some(({ kind, capturedAt }) => kind === 'content' && capturedAt < current.capturedAt);
    const first = onward.findIndex(({ kind, capturedAt }) => kind === 'content' && capturedAt <= current.capturedAt);
    return [...(hadText && first >= 0 ? onward.slice(0, first + 1) : onward), ...own];
  }

  /** A page that has no capture under the name that was asked for may have been kept under another. */
  #keptAs(url: SiteUrl): SiteUrl {
    if (this.#captures.latest(url.href)) return url;
    return otherNamesOf(url).find((other) => this.hasCopy(other.href) && !this.#visibility.refusalOf(other)) ?? url;
  }

  #ofAllowedType(located: LocatedCopy): LocatedCopy {
    const { header, meta } = located.capture;
    if (this.#visibility.deniesType(header && parseMediaType(meta))) throw new PorchlightError('CONTENT_FILTERED');
    return located;
  }
}
