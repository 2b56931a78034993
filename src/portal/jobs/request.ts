import { userFolderOf } from '../../formats/robots-match.js';
import { siteUrlAt } from '../../formats/scope.js';
import { type SiteUrl, withQuery } from '../../formats/url.js';
import type { Block } from '../document.js';
import type { JobRoute } from '../routes.js';

/** What a visitor asked to have done. */
export interface JobRequest {
  readonly route: JobRoute;
  readonly url: string;
  /** Its result will be shown over HTTP, so `webproxy` rules bind it. */
  readonly isForWeb: boolean;
}

export interface JobResult {
  readonly hasFailed: boolean;
  readonly blocks: readonly Block[];
}

/** The URL that a job works on, and what cools off after it: one self-index, or else one site or user's folder. */
export function jobTargetOf(route: JobRoute, asked: SiteUrl): { url: SiteUrl; target: string } {
  // A query would answer a prompt in the portal's name, and could post to a guestbook.
  const url = withQuery(asked, null);
  const site = siteUrlAt(url, userFolderOf(url) ?? '/');
  return { url: route === 'remove' ? site : url, target: (route === 'submit' ? url : site).href };
}
