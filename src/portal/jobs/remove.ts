import { counted } from '../../formats/quantities.js';
import { covers } from '../../formats/scope.js';
import { siteOf } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { KeptPages } from '../../library/recheck/holdings.js';
import { recheck } from '../../library/recheck/recheck.js';
import type { SiteReport } from '../../library/recheck/recheck-site.js';
import { type Block, list, notice, text } from '../document.js';
import { HOW_TO_LEAVE } from '../pages/forms.js';
import { explain, type JobContext, type JobResult, robotsFileOf } from './job.js';

/** Reads a site's robots.txt and self-indexes again, and the page that was given. It says what changed and what is left. */
export async function remove(core: Core, url: SiteUrl, { signal }: JobContext): Promise<JobResult> {
  // No sample of pages is asked for: anyone may start this, and it must cost the site next to nothing.
  const { sites, erased } = await recheck(core, { urls: [url], within: [siteOf(url)], pagesPerSite: 0, signal });
  const [site] = sites;
  const changes = site ? changesAt(site) : [];
  const isEmpty = !site?.kept?.pages;
  if (!site?.kept || (isEmpty && changes.length === 0)) {
    const hint = 'If you have seen its pages here, give the address that they are listed under.';
    return { hasFailed: false, blocks: [notice('The library holds nothing of that site.'), text(hint)] };
  }

  const problem =
    site.error ??
    site.self_indexes.find((index) => index.state === 'failed')?.error ??
    site.given_pages.find((page) => page.state === 'unknown')?.error;
  const summary = changes.join(' ') || 'Nothing was deleted or hidden just now.';
  const blocks = [
    ...(problem ? [...explain(problem), text(summary)] : [notice(summary)]),
    ...findingsAt(site, url, core.settings.library.missingRetentionDays),
    ...(erased ? [] : [text("What was deleted is no longer shown. It leaves the portal's disk at the next recheck.")]),
    ...(isEmpty ? [text('The library now holds nothing of that site.')] : whatIsLeft(site.kept, site, url)),
  ];
  return { hasFailed: problem !== undefined, blocks };
}

function changesAt(site: SiteReport): string[] {
  const sentence = (verb: string, counts: Record<string, number>): string[] => {
    const parts = Object.entries(counts).flatMap(([place, n]) => (n > 0 ? `${counted(n, 'page')} from ${place}` : []));
    return parts.length > 0 ? [`${verb}: ${parts.join(', and ')}.`] : [];
  };
  return [
    ...sentence('Deleted', { search: site.removed_from_search, 'the archive': site.removed_from_archive }),
    ...sentence('Hidden', { 'the web': site.hidden_from_web, 'AI assistants': site.hidden_from_assistants }),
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

function whatIsLeft(kept: KeptPages, { state, self_indexes: indexes }: SiteReport, url: SiteUrl): Block[] {
  const left = text(keptInWords(kept));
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

function keptInWords({ pages, in_search, in_archive, on_web, for_assistants }: KeptPages): string {
  const held = [
    in_search > 0 && `${counted(in_search, 'page')} in search`,
    in_archive > 0 && `copies of ${counted(in_archive, 'page')}`,
  ];
  const share = (shown: number): string => (shown === 0 ? 'none of that' : `only ${counted(shown, 'page')}`);
  return [
    `Still kept of the site: ${held.filter(Boolean).join(', and ')}.`,
    ...(on_web < pages ? [`The web shows ${share(on_web)}.`] : []),
    ...(for_assistants < pages ? [`AI assistants are given ${share(for_assistants)}.`] : []),
  ].join(' ');
}
