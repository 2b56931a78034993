import { siteFolderOf, siteOf } from '../../formats/site.js';
import { type SiteUrl, withQuery } from '../../formats/url.js';
import type { JobRoute } from '../routes.js';

/** What a visitor asked to have done. */
export interface JobRequest {
  readonly route: JobRoute;
  readonly url: string;
  /** Its result will be shown over HTTP, so `webproxy` rules bind it. */
  readonly isForWeb: boolean;
}

/** A request, with what the portal knows when its turn comes. */
export interface JobTask extends JobRequest {
  readonly limitSeconds: number;
  /** The pages of this site that reports on the web tell of. */
  readonly reportedPages: readonly string[];
}

export interface JobContext extends JobTask {
  /** Aborts at the time limit. */
  readonly signal: AbortSignal;
}

export const JOB_SECONDS: Readonly<Record<JobRoute, number>> = { lint: 300, submit: 600, remove: 600 };

/** The robots.txt that the owner of the URL can change. */
export function robotsFileOf(url: SiteUrl): string {
  return `${siteFolderOf(url)}robots.txt`;
}

/** The URL that a job works on, and what cools off after it: for a check the whole site, and else that URL. */
export function jobTargetOf(route: JobRoute, asked: SiteUrl): { url: SiteUrl; target: string } {
  // A query would answer a prompt in the portal's name, and could post to a guestbook. A removal sends one only for
  // a page that the library has read with it before.
  const url = route === 'remove' ? asked : withQuery(asked, null);
  return { url, target: (route === 'lint' ? siteOf(url) : url).href };
}
