import { QUEUE_SECONDS } from '../../crawl/ask.js';
import { PorchlightError } from '../../errors/error.js';
import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { changeLibrary, type Erased } from '../change.js';
import type { Library } from '../library.js';
import { admit } from '../rules/keep-rules.js';
import { invitesCrawler } from './plan.js';
import type { CrawlReport } from './report.js';
import { CrawlRun, type RunOptions } from './run.js';
import type { KeptSite } from './site-store.js';

export interface CrawlOptions extends RunOptions {
  /** They are remembered, with the options below. With none, every site that was named before is revisited. */
  readonly urls?: readonly SiteUrl[];
  readonly discover?: boolean | undefined;
  /** Whether to keep versions. If it is not given, each URL keeps the choice that was last made for it. */
  readonly archive?: boolean | undefined;
  /** The most pages asked of one host in a run, in place of the setting. */
  readonly maxPages?: number | undefined;
  /** For a run with no URL that a timer started. It reads only what is due. */
  readonly isScheduled?: boolean;
}

/** Reads what is under the URLs into the library, or what is due of it if they were crawled before. */
export function crawl(core: Core, options: CrawlOptions = {}): Promise<CrawlReport & Erased> {
  return changeLibrary(core, { create: Boolean(options.urls?.length) }, (library) => crawlInto(library, options));
}

export async function crawlInto(library: Library, options: CrawlOptions): Promise<CrawlReport> {
  const { urls = [], discover = false, maxPages = null } = options;
  const store = library.namedSites;
  if (urls.length === 0) {
    const sites = store.list().map((site) => ({ ...site, maxPages: maxPages ?? site.maxPages }));
    const report = await new CrawlRun(library, sites, options.isScheduled ? 'scheduled' : 'revisit', options).run();
    return { ...report, uninvited: dropUninvited(library) };
  }
  const distinct = [...new Map(urls.map((url) => [url.href, url])).values()];
  const archived = new Set(store.list().flatMap(({ url, archive }) => (archive ? url.href : [])));
  const save = (url: SiteUrl): KeptSite =>
    store.save({ url, discover, archive: options.archive ?? archived.has(url.href), maxPages, invited: false });
  const sites = library.write(() => distinct.map(save));
  try {
    return await new CrawlRun(library, sites, 'named', options).run();
  } finally {
    const forgotten = distinct.filter((url) => library.forgotten.covers(url)).map(({ href }) => href);
    if (forgotten.length > 0) library.write(() => store.removeWhere(({ href }) => forgotten.includes(href)));
  }
}

/**
 * Crawls a site, or a user's folder, at a stranger's request, and remembers it. Its robots.txt must say yes to Porchlight
 * by name, and it is held to the quotas for submissions. A site that the operator has named keeps its options.
 */
export function crawlInvited(core: Core, given: SiteUrl, options: RunOptions = {}): Promise<CrawlReport & Erased> {
  const url = siteUrlAt(given, userFolderOf(given) ?? (given.scheme === 'gopher' ? '' : '/'));
  return changeLibrary(core, { create: true }, async (library) => {
    const visit = core.gate.begin(url, { roles: ['search'], signal: options.signal, queueSeconds: QUEUE_SECONDS });
    await admit(library, url, visit, { fresh: true });
    if (!invitesCrawler(library, url)) throw new PorchlightError('NOT_INVITED');
    const store = library.namedSites;
    const named = store.list();
    const known = named.find((site) => site.url.href === url.href);
    if (!known && named.filter(({ invited }) => invited).length >= core.settings.library.crawlMaxDiscoveredSites) {
      throw new PorchlightError('QUOTA_EXCEEDED', 'This library takes no more sites.', {
        nextStep: 'Ask its operator for room.',
      });
    }
    const site =
      known ?? library.write(() => store.save({ url, discover: false, archive: false, maxPages: null, invited: true }));
    return new CrawlRun(library, [site], 'named', options).run();
  });
}

/** Stops revisiting these URLs, all or none. What the library holds of them stays. */
export function dropNamedSites(core: Core, urls: readonly SiteUrl[]): Promise<{ dropped: string[] } & Erased> {
  return changeLibrary(core, { create: false }, (library) => {
    const store = library.namedSites;
    const named = new Set(store.list().map(({ url }) => url.href));
    if (!urls.every(({ href }) => named.has(href))) {
      const nextStep = 'See the list with `porchlight crawl --list`, and give the URL as it stands there.';
      throw new PorchlightError('INVALID_REQUEST', 'That URL is not on the list of sites to crawl.', { nextStep });
    }
    return { dropped: library.write(() => store.removeWhere((url) => urls.some(({ href }) => href === url.href))) };
  });
}

/** An invitation lasts for as long as the site's robots.txt gives it, by the last reading of that file. */
function dropUninvited(library: Library): string[] {
  const store = library.namedSites;
  const ended = store.list().flatMap(({ url, invited }) => (invited && !invitesCrawler(library, url) ? url.href : []));
  return ended.length === 0 ? [] : library.write(() => store.removeWhere(({ href }) => ended.includes(href)));
}
