import { PorchlightError } from '../errors/error.js';
import { isActionLink } from '../formats/action-link.js';
import { originOf, type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { Page } from '../page/page.js';

export const MAX_REDIRECTS = 5;

/**
 * Asks for a URL and follows its redirects, adding each to `followed`. Unless `mayFollow` is given, they must
 * stay on the same host and port. One that is not followed is the caller's to judge, and is returned.
 */
export async function followingRedirects<Step extends { readonly page?: Page }>(
  start: SiteUrl,
  followed: SiteUrl[],
  ask: (url: SiteUrl) => Promise<Step>,
  mayFollow: (target: SiteUrl) => boolean = staysOn(start),
): Promise<Step> {
  for (let url = start; ; ) {
    const step = await ask(url);
    const next = step.page?.kind === 'redirect' ? tryParseUrl(step.page.target) : null;
    if (!next || !mayFollow(next)) return step;
    if ([start, ...followed].some(({ href }) => href === next.href)) {
      throw new PorchlightError('INVALID_REDIRECT', 'The redirects go round in a loop.');
    }
    if (followed.length === MAX_REDIRECTS) {
      throw new PorchlightError('INVALID_REDIRECT', `There are more than ${MAX_REDIRECTS} redirects in a row.`);
    }
    followed.push(next);
    url = next;
  }
}

/** As `followingRedirects`, but never to an action link. It is for the library, which must change nothing on a site. */
export const followingSafeRedirects: typeof followingRedirects = (start, followed, ask, mayFollow = staysOn(start)) =>
  followingRedirects(start, followed, ask, (target) => !isActionLink(target) && mayFollow(target));

function staysOn(site: SiteUrl): (target: SiteUrl) => boolean {
  return (target) => originOf(target) === originOf(site);
}
