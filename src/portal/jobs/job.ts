import type { ErrorKind } from '../../errors/codes/entry.js';
import { entryFor } from '../../errors/codes.js';
import { counted, formatDuration } from '../../formats/quantities.js';
import { siteFolderOf, siteOf } from '../../formats/site.js';
import { type SiteUrl, withQuery } from '../../formats/url.js';
import type { SiteProblem } from '../../library/problem.js';
import type { KeptPages } from '../../library/recheck/holdings.js';
import type { BarredPages } from '../../lint/consent.js';
import { type Block, notice, text } from '../document.js';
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

export interface JobResult {
  readonly hasFailed: boolean;
  readonly blocks: readonly Block[];
  /** It tells the owner to change something and ask again, so its target need not cool off. */
  readonly invitesRetry?: boolean;
  /** The pages that a check for the web tells of. Its report is shown there until one of them is barred. */
  readonly reportedPages?: readonly string[];
  /** That report tells of a page that the site bars to AI. */
  readonly isBarredToAi?: boolean;
  /** Those of the pages in earlier reports that the site was found to bar. */
  readonly barredPages?: BarredPages;
}

const CHECK_SERVER = 'If the site is yours, see that its server is running and open to the internet. Then ask again.';

/** An error's usual next step is written for somebody who reads the site, and can change this computer's settings. */
const OWNERS_STEPS: Partial<Record<ErrorKind, string>> = {
  dns: "Check the spelling of the host name. If it is right, check the name's DNS records.",
  connection: CHECK_SERVER,
  temporary: CHECK_SERVER,
  certificate: "If the site is yours, renew its certificate, and check the server's clock. Then ask again.",
  malformed: 'Check the port in the URL. If it is right, the server does not follow the protocol, and needs mending.',
  permanent: 'Open the URL in a Gemini or Gopher client to see what the server answers. Mend that, and ask again.',
};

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

/** What went wrong at a site, and what its owner can do. */
export function explain({ code, message, next_step: step }: SiteProblem, waitSeconds?: number): Block[] {
  if (waitSeconds)
    return [
      notice(message),
      text(`The portal sends the site nothing for ${formatDuration(waitSeconds)}. Ask again after that.`),
    ];
  const entry = entryFor(code);
  const forOwner = entry && step === entry.nextStep ? OWNERS_STEPS[entry.kind] : undefined;
  return [notice(message), text(entry?.forVisitor ?? forOwner ?? step)];
}

/** Says how many pages search has, and where: the web may show fewer than Gemini and Gopher do. */
export function describeFindable({ pages, on_web: onWeb }: Pick<KeptPages, 'pages' | 'on_web'>): Block[] {
  const found = `${counted(pages, 'page')} can now be found`;
  if (onWeb >= pages) return [notice(`${found}.`)];
  const summary = `${found} over Gemini and Gopher, but ${onWeb === 0 ? 'none' : `only ${onWeb}`} on the web.`;
  const why = 'Your robots.txt bars webproxy, so the web pages of the portal leave them out.';
  return [notice(summary), text(`${why} If you did not mean that, change the rule and submit again.`)];
}
