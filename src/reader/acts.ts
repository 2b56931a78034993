// An act is a request under an identity that carries words or goes to an action link. A model's reader sends none unasked.
import { LRUCache } from 'lru-cache';
import { PorchlightError } from '../errors/error.js';
import { isActionLink, isPagingLink } from '../formats/action-link.js';
import { sha256 } from '../formats/digest.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import { linksOf } from '../page/links.js';
import type { Page } from '../page/page.js';

const MAX_PAGING_LINKS = 1000;

/** How a URL came to be asked for. */
export interface Circumstances {
  /** Its query is the caller's `input`. */
  readonly isAnswer: boolean;
  readonly isRedirect: boolean;
  /** A later window of the reply is wanted. */
  readonly continues: boolean;
}

/** Tells an act from plain reading. It remembers the "next page" links that capsules have offered. */
export class ActGuard {
  /** By hash: the link to the next page of a search repeats its words, which are not to be kept. */
  readonly #pagingLinks = new LRUCache<string, true>({ max: MAX_PAGING_LINKS });

  /** For a URL to which an identity goes. */
  isAct(url: SiteUrl, { isAnswer }: Circumstances): boolean {
    if (isAnswer || isActionLink(url, { isSignedIn: true })) return true;
    return url.query !== null && !this.#pagingLinks.get(sha256(url.href));
  }

  notePagingLinks(page: Page): void {
    const links = page.kind === 'redirect' ? [{ url: page.target, text: null }] : linksOf(page);
    for (const { url, text } of links) {
      const link = url.includes('?') ? tryParseUrl(url) : null;
      if (link && isPagingLink(link, text ?? '', page.url)) this.#pagingLinks.set(sha256(link.href), true);
    }
  }
}

export function approvalNeeded(url: SiteUrl, { isRedirect, continues }: Circumstances): PorchlightError {
  if (isRedirect) {
    const message = "The capsule redirects to a URL that may act under the person's identity. It was not followed.";
    const nextStep = 'That URL is in meta. Only if the person wants it, call gemini_send with it.';
    return new PorchlightError('APPROVAL_NEEDED', message, { nextStep, details: { meta: url.href } });
  }
  if (!continues) return new PorchlightError('APPROVAL_NEEDED');
  const message = "That reply is not in memory, and asking for it may act again under the person's identity.";
  const nextStep = 'Do without the rest. Call gemini_send only if the person wants the request sent again.';
  return new PorchlightError('APPROVAL_NEEDED', message, { nextStep });
}
