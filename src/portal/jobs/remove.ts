import { counted } from '../../formats/quantities.js';
import { covers } from '../../formats/scope.js';
import { siteOf } from '../../formats/site.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { SiteProblem } from '../../library/problem.js';
import type { KeptPages } from '../../library/recheck/holdings.js';
import type { Invitation } from '../../library/recheck/invitation.js';
import { recheck } from '../../library/recheck/recheck.js';
import type { SiteReport } from '../../library/recheck/recheck-site.js';
import { viewFor } from '../../library/view.js';
import { address, type Block, heading, list, notice, text } from '../document.js';
import { HOW_TO_LEAVE } from '../pages/forms.js';
import { explain, type JobContext, type JobResult, robotsFileOf } from './job.js';

/** A host may have sites on many ports, and anyone may start this job. */
const MAX_TWINS = 4;

const PROTOCOL_NAMES = { gemini: 'Gemini', gopher: 'Gopher' } as const;

const UNDER_NEW_KEY: readonly Block[] = [
  notice("The site's certificate has changed, and the portal cannot tell that the new one is yours."),
  text(
    'A no in robots.txt hides your pages at once. They are deleted when the operator accepts the certificate, and the About page says how to ask. Until then no other change at the site is taken in.',
  ),
];

/**
 * Reads a site's robots.txt and self-indexes again, and the page that was given. It says what changed and what is left.
 * An owner who leaves means their site on the other protocol too, so that is read and reported as well.
 */
export async function remove(core: Core, url: SiteUrl, { signal }: JobContext): Promise<JobResult> {
  const urls = [url, ...viewFor(core, 'person').inventory.twinsOf(url).slice(0, MAX_TWINS)];
  // No sample of pages is asked for: anyone may start this, and it must cost the site next to nothing.
  const { sites, erased } = await recheck(core, { urls, within: urls.map(siteOf), pagesPerSite: 0, signal });
  const parts = sites
    .map((site) => ({ site, given: urls.find((each) => originOf(each) === site.site) ?? url }))
    .sort((a, b) => urls.indexOf(a.given) - urls.indexOf(b.given))
    .map(({ site, given }) => {
      const name = PROTOCOL_NAMES[given.scheme];
      const title = sites.length > 1 ? [heading(`On ${name}`), address(siteOf(given).href)] : [];
      const part = resultAt(core, site, given, sites.length > 1 ? `this ${name} site` : 'that site');
      return { ...part, blocks: [...title, ...part.blocks] };
    });
  const notErased = text("What was deleted is no longer shown. It leaves the portal's disk at the next recheck.");
  return {
    hasFailed: parts.some((part) => part.hasFailed),
    invitesRetry: parts.some((part) => part.invitesRetry),
    blocks: [...parts.flatMap((part) => part.blocks), ...(erased ? [] : [notErased])],
  };
}

function resultAt({ settings }: Core, site: SiteReport, url: SiteUrl, name: string): JobResult {
  const changes = changesAt(site);
  const isEmpty = !site.kept?.pages;
  if (!site.kept || (isEmpty && changes.length === 0)) {
    const hint = 'If you have seen its pages here, give the address that they are listed under.';
    return { hasFailed: false, blocks: [notice(`The library holds nothing of ${name}.`), text(hint)] };
  }

  const problem = problemAt(site);
  const summary = changes.join(' ') || 'Nothing was deleted or hidden just now.';
  const trouble = site.unaccepted_certificate
    ? UNDER_NEW_KEY
    : problem && explain(problem, problem.retry_after_seconds);
  const blocks = [
    ...(trouble ? [...trouble, text(summary)] : [notice(summary)]),
    ...findingsAt(site, url, settings.library.missingRetentionDays),
    ...(isEmpty ? [text(`The library now holds nothing of ${name}.`)] : whatIsLeft(site.kept, site, url)),
  ];
  return { hasFailed: problem !== undefined, invitesRetry: !isEmpty && !problem?.retry_after_seconds, blocks };
}

/** Under a changed certificate, the job has done all that it can. */
function problemAt(site: SiteReport): SiteProblem | undefined {
  if (site.unaccepted_certificate) return undefined;
  return (
    site.error ??
    site.self_indexes.find((index) => index.state === 'failed')?.error ??
    site.given_pages.find((page) => page.state === 'unknown')?.error
  );
}

function changesAt(site: SiteReport): string[] {
  const sentence = (verb: string, counts: Record<string, number>): string[] => {
    const parts = Object.entries(counts).flatMap(([place, n]) => (n > 0 ? `${counted(n, 'page')} from ${place}` : []));
    return parts.length > 0 ? [`${verb}: ${parts.join(', and ')}.`] : [];
  };
  return [
    ...sentence('Deleted', { search: site.removed_from_search, 'the archive': site.removed_from_archive }),
    ...sentence('Hidden', {
      everyone: site.hidden_until_accepted,
      'the web': site.hidden_from_web,
      'AI assistants': site.hidden_from_assistants,
    }),
  ];
}

function findingsAt(site: SiteReport, url: SiteUrl, retentionDays: number): Block[] {
  const indexes = site.self_indexes.flatMap((index) => {
    if (index.state === 'withdrawn') return 'A self-index is gone, so its pages were withdrawn.';
    if (index.state === 'updated') return `A self-index was read again, and gives ${counted(index.pages, 'page')}.`;
    return index.state === 'unchanged' ? 'A self-index is the same as before.' : [];
  });
  const hasIndex = site.self_indexes.some(({ state }) => state !== 'withdrawn');
  const hasMissing = site.absent_pages.some(({ state }) => state === 'missing');
  const faster = url.scheme === 'gemini' ? 'answer with status 52, or bar archiver' : 'bar archiver in robots.txt';
  const findings = [
    ...new Set(indexes),
    givenPageInWords(site, url),
    site.absent_pages.length > 1 && `In all, ${site.absent_pages.length} pages at or beneath that URL are not there.`,
    hasIndex && site.absent_pages.length > 0 && 'Take deleted pages out of your self-index too, or they may come back.',
    hasMissing &&
      Boolean(site.kept?.in_archive) &&
      `Copies of a missing page are kept for ${counted(retentionDays, 'day')}, in case it returns. To have them deleted now, ${faster}.`,
  ].filter((finding) => typeof finding === 'string');
  return findings.length > 0 ? [list(...findings)] : [];
}

function givenPageInWords(
  { state, given_pages: [page], self_indexes: indexes }: SiteReport,
  url: SiteUrl,
): string | null {
  if (page?.state === 'gone') return 'The page that you gave is gone for good (status 52).';
  if (page?.state === 'missing') return 'The page that you gave is not found on your server.';
  const isAboutSite = covers(url, siteOf(url)) || indexes.some((index) => index.url === url.href);
  if (isAboutSite || state !== 'reachable') return null;
  if (page?.state === 'present') return 'The page that you gave is still on your server.';
  return page ? null : 'The library holds nothing of the page that you gave.';
}

function whatIsLeft(kept: KeptPages, site: SiteReport, url: SiteUrl): Block[] {
  const { state, self_indexes: indexes, invitations } = site;
  const left = text(keptInWords(kept));
  if (invitations.length > 0) return [left, ...invitations.map(invitationInWords)];
  if (site.unaccepted_certificate && kept.hidden_until_accepted < kept.pages) {
    return [left, text(`To hide all, put this in ${robotsFileOf(url)} and ask again:`), HOW_TO_LEAVE];
  }
  if (state === 'unknown') return [left];
  if (state === 'unreachable') {
    return [left, text('If the site has closed for good, ask the operator to delete it. The About page says how.')];
  }
  const onePage = indexes.some((index) => index.state !== 'withdrawn')
    ? 'leave it out of your self-index'
    : 'delete it from your server and give its URL here';
  const all = `To remove all, put this in ${robotsFileOf(url)} and ask again:`;
  return [left, text(`To remove one page, ${onePage}. ${all}`), HOW_TO_LEAVE];
}

function invitationInWords({ url, line, barring_line: barring }: Invitation): Block {
  return notice(
    `Line ${line} of ${url} keeps the site in: "User-agent: porchlight" with an empty "Disallow:" is an invitation, and overrides the no to * on line ${barring}. Delete the invitation and ask again.`,
  );
}

function keptInWords(kept: KeptPages): string {
  const { pages, in_search, in_archive, on_web, for_assistants, hidden_until_accepted: waiting } = kept;
  const held = [
    in_search > 0 && `${counted(in_search, 'page')} in search`,
    in_archive > 0 && `copies of ${counted(in_archive, 'page')}`,
  ];
  const share = (shown: number): string => (shown === 0 ? 'none of that' : `only ${counted(shown, 'page')}`);
  return [
    `Still kept of the site: ${held.filter(Boolean).join(', and ')}.`,
    ...(waiting > 0 ? [`Hidden, and waiting to be deleted: ${counted(waiting, 'page')}.`] : []),
    ...(on_web < pages - waiting ? [`The web shows ${share(on_web)}.`] : []),
    ...(for_assistants < pages - waiting ? [`AI assistants are given ${share(for_assistants)}.`] : []),
  ].join(' ');
}
