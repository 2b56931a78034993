import { mediaTypeOfFile } from '../../formats/file-types.js';
import { itemKind } from '../../formats/gopher-types.js';
import { isUnder } from '../../formats/scope.js';
import { INDEX_NAME, isUnderFolder } from '../../formats/self-index.js';
import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import { invitesCrawler } from './named-sites.js';
import type { KeptSite } from './site-store.js';

/** A name such as "example.com" implies a type too, so only these are passed over unasked. */
const SURELY_BINARY =
  /^(image|audio|video|font)\/|^application\/(pdf|g?zip|epub\+zip|x-(tar|xz|bzip2|7z-compressed))$|\+gzip$/;

/** Where one run goes, and what it wants of each URL. */
export class CrawlPlan {
  readonly sites: readonly KeptSite[];
  readonly #library: Library;
  readonly #given: ReadonlySet<string>;
  readonly #byOrigin = new Map<string, KeptSite[]>();

  constructor(library: Library, sites: readonly KeptSite[]) {
    this.#library = library;
    this.sites = sites;
    this.#given = new Set(sites.map(({ url }) => url.href));
    for (const site of sites) this.#byOrigin.set(originOf(site.url), [...this.#sitesBeside(site.url), site]);
  }

  isGiven(href: string): boolean {
    return this.#given.has(href);
  }

  /** The named sites that the URL is under. There are none if it was discovered. */
  sitesOver(url: SiteUrl): KeptSite[] {
    // An owner's invitation does not speak for the users' folders on the same host.
    return this.#sitesBeside(url).filter(
      (site) => isUnder(site.url, url) && (!site.invited || userFolderOf(site.url) === userFolderOf(url)),
    );
  }

  /** Another user's folder counts as another site. The rest of a site of which only a part was given does not. */
  reaches(url: SiteUrl, source: SiteUrl): boolean {
    if (this.sitesOver(url).length > 0) return true;
    const isOtherSite = this.#sitesBeside(url).every((site) => userFolderOf(site.url) !== userFolderOf(url));
    const sources = this.sitesOver(source);
    return isOtherSite && (sources.length > 0 ? sources : this.sites).some(({ discover }) => discover);
  }

  keepsVersions(url: SiteUrl): boolean {
    return this.sitesOver(url).some(({ archive }) => archive) && this.#library.policy.mayKeep(url, 'archive');
  }

  isSelfIndexed(url: SiteUrl): boolean {
    return this.#library.selfIndexes.on(originOf(url)).some(({ origin, folder }) => isUnderFolder(origin, folder, url));
  }

  /** Why asking for the URL would be a wasted request, or null. */
  reasonToPass(url: SiteUrl): 'forgotten' | 'self_indexed' | 'not_text' | 'barred' | null {
    if (this.#library.forgotten.covers(url)) return 'forgotten';
    const sites = this.sitesOver(url);
    if (sites.length > 0 && sites.every(({ invited }) => invited) && !invitesCrawler(this.#library, url))
      return 'barred';
    if (this.keepsVersions(url)) return null;
    if (this.isSelfIndexed(url)) return 'self_indexed';
    const isBinary =
      url.scheme === 'gopher' ? itemKind(url.type) === 'binary' : SURELY_BINARY.test(mediaTypeOfFile(url.path) ?? '');
    return isBinary ? 'not_text' : null;
  }

  #sitesBeside(url: SiteUrl): KeptSite[] {
    return this.#byOrigin.get(originOf(url)) ?? [];
  }
}

/** Leaves room for a host and the file's name within Gemini's limit on a URL. */
const MAX_FOLDER_LENGTH = 700;

/**
 * Where a self-index that speaks for this page would be: the one that the library has, else in the user's folder, else
 * in the folder where the crawl began, else at the root of a discovered site. Null if the crawl began at a file.
 */
export function likelyIndexFor({ selfIndexes }: Library, plan: CrawlPlan, url: SiteUrl): SiteUrl | null {
  const origin = originOf(url);
  const known = selfIndexes.on(origin).findLast(({ folder }) => isUnderFolder(origin, folder, url));
  if (known) return parseUrl(known.url);
  const start = (plan.sitesOver(url)[0]?.url.path ?? '').replace(/(^|\/)(index\.(gmi|gemini|gph)|gophermap)?$/, '');
  if (/\.\w{1,6}$/.test(start)) return null;
  const own = userFolderOf(url) ?? '';
  const folder = own.length > start.length + 1 ? own : `${start}/`;
  return folder.length > MAX_FOLDER_LENGTH ? null : siteUrlAt(url, folder + INDEX_NAME, '9');
}
