import { tryParseUrl } from '../formats/url.js';
import { MAX_REDIRECTS } from '../gate/redirects.js';
import type { Site, Target } from './site.js';

/** Where a target's redirects end. Null if they loop, or are more than a client follows. */
export function endOfRedirects({ targets }: Site, start: Target): Target | null {
  let target = start;
  for (let hops = 0; target.destination.kind === 'redirect'; hops++) {
    if (hops === MAX_REDIRECTS) return null;
    const next = targets.get(tryParseUrl(target.destination.to)?.href ?? '');
    if (!next) break;
    target = next;
  }
  return target;
}

/** Whether a target is one that a link or the user named, and not only a step of a redirect. */
export function isLinkedOrRoot({ root }: Site, { links, url }: Target): boolean {
  return links.length > 0 || url.href === root.href;
}
