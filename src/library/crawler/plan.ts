import type { QueuedUrl } from '../../crawl/frontier.js';
import { isActionLink } from '../../formats/action-link.js';
import { mediaTypeOfFile } from '../../formats/file-types.js';
import { itemKind } from '../../formats/gopher-types.js';
import { isUnder, namesFolder } from '../../formats/scope.js';
import { INDEX_NAME, isUnderFolder } from '../../formats/self-index.js';
import { barePath, siteFolderOf, siteUrlAt, userFolderOf } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import { welcomesPorchlight } from '../../gate/consent.js';
import type { Library } from '../library.js';
import { IMPORTED } from '../rules/rules-store.js';
import type { KeptSite } from './site-store.js';

/** A name such as "example.com" implies a type too, so only these are passed over unasked. */
const SURELY_BINARY =
  /^(image|audio|video|font)\/|^application\/(pdf|g?zip|epub\+zip|x-(tar|xz|bzip2|7z-compressed))$|\+gzip$/;
/** Leaves room for a host and the file's name within Gemini's limit on a URL. */
const MAX_FOLDER_LENGTH = 700;

/** Where one run goes, and what it wants of each URL. */
export class CrawlPlan {
  /** The URLs that the run was given. */
  readonly named: ReadonlySet<string>;
  readonly #library: Library;
  readonly #sites: readonly KeptSite[];
  readonly #byOrigin = new Map<string, KeptSite[]>();
  /** By origin, where versions were asked for. That holds in every run that comes there, whichever URL it was given. */
  readonly #archived = new Map<string, SiteUrl[]>();

  constructor(library: Library, sites: readonly KeptSite[]) {
    this.#library = library;
    this.#sites = sites;
    this.named = new Set(sites.map(({ url }) => url.href));
    for (const site of sites) this.#byOrigin.set(originOf(site.url), [...this.#sitesBeside(site.url), site]);
    for (const { url, archive } of library.namedSites.list())
      if (archive) this.#archived.set(originOf(url), [...(this.#archived.get(originOf(url)) ?? []), url]);
  }

  /** Whether the URL was named, or a named one redirects to it. */
  isStart({ url, via }: QueuedUrl): boolean {
    return this.named.has(via[0] ?? url.href);
  }

  /** The named sites that the URL is under. There are none if it was discovered. */
  sitesOver(url: SiteUrl): KeptSite[] {
    // An owner's invitation does not speak for the users' folders on the same host.
    return this.#sitesBeside(url).filter(
      (site) => isUnder(site.url, url) && (!site.invited || userFolderOf(site.url) === userFolderOf(url)),
    );
  }

  /** The crawls in whose queues a URL belongs. One that was discovered belongs to the crawl that found it. */
  crawlsOf(url: SiteUrl, finder: number | undefined): number[] {
    const crawls = this.sitesOver(url).map(({ id }) => id);
    return crawls.length > 0 || finder === undefined ? crawls : [finder];
  }

  /** Another user's folder counts as another site. The rest of a site of which only a part was given does not. */
  reaches(url: SiteUrl, source: SiteUrl): boolean {
    if (this.sitesOver(url).length > 0) return true;
    const isOtherSite = this.#sitesBeside(url).every((site) => userFolderOf(site.url) !== userFolderOf(url));
    const sources = this.sitesOver(source);
    return isOtherSite && (sources.length > 0 ? sources : this.#sites).some(({ discover }) => discover);
  }

  keepsVersions(url: SiteUrl): boolean {
    const roots = this.#archived.get(originOf(url)) ?? [];
    return roots.some((root) => isUnder(root, url)) && this.#library.policy.mayKeep(url, 'archive');
  }

  isSelfIndexed(url: SiteUrl): boolean {
    return this.#library.selfIndexes.on(originOf(url)).some(({ origin, folder }) => isUnderFolder(origin, folder, url));
  }

  /** Why asking for the URL would be a wasted request, or null. */
  reasonToSkip(url: SiteUrl): 'forgotten' | 'self_indexed' | 'not_text' | 'barred' | null {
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

  /**
   * Where a self-index that speaks for this page would be: the one that the library has, else in the user's folder, else
   * in the folder where the crawl began, else at the root of a discovered site. Null if the crawl began at a file.
   */
  likelyIndexFor(url: SiteUrl): SiteUrl | null {
    const origin = originOf(url);
    const known = this.#library.selfIndexes.on(origin).findLast(({ folder }) => isUnderFolder(origin, folder, url));
    if (known) return parseUrl(known.url);
    const [site] = this.sitesOver(url);
    // A program may take any path below an action for that action.
    if (site && (!namesFolder(site.url) || isActionLink(site.url))) return null;
    const start = barePath(site?.url.path ?? '');
    const own = userFolderOf(url) ?? '';
    const folder = own.length > start.length + 1 ? own : `${start}/`;
    return folder.length > MAX_FOLDER_LENGTH ? null : siteUrlAt(url, folder + INDEX_NAME, '9');
  }

  #sitesBeside(url: SiteUrl): KeptSite[] {
    return this.#byOrigin.get(originOf(url)) ?? [];
  }
}

/** Whether the robots.txt that speaks for the URL says yes to Porchlight by name. In a user's folder, that is the user's. */
export function invitesCrawler({ policy }: Library, url: SiteUrl): boolean {
  const folder = siteFolderOf(url);
  return policy
    .rulesInForce(url)
    .some((file) => file.folder === folder && file.slot !== IMPORTED && welcomesPorchlight(file));
}
