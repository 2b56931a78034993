import { isUnder } from '../../crawl/scope.js';
import { sha256 } from '../../formats/digest.js';
import { mediaTypeOfFile } from '../../formats/file-types.js';
import { itemKind } from '../../formats/gopher-types.js';
import { userFolderOf } from '../../formats/robots-match.js';
import { siteUrlAt } from '../../formats/scope.js';
import { INDEX_NAME, isUnderFolder } from '../../formats/self-index.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';

export interface CrawlRequest {
  readonly urls: readonly SiteUrl[];
  /** Also follow links to other sites. */
  readonly discover?: boolean | undefined;
  /** Keep versions, of any type, of what is under `urls`. */
  readonly archive?: boolean | undefined;
}

/** A name such as "example.com" implies a type too, so only these are passed over unasked. */
const SURELY_BINARY =
  /^(image|audio|video|font)\/|^application\/(pdf|g?zip|epub\+zip|x-(tar|xz|bzip2|7z-compressed))$|\+gzip$/;

/** Where one crawl goes, and what it wants of each URL. */
export class CrawlPlan {
  readonly request: CrawlRequest;
  readonly #library: Library;
  readonly #given: ReadonlySet<string>;
  readonly #roots = new Map<string, SiteUrl[]>();

  constructor(library: Library, request: CrawlRequest) {
    this.#library = library;
    this.request = request;
    this.#given = new Set(request.urls.map(({ href }) => href));
    for (const url of request.urls) this.#roots.set(originOf(url), [...this.#rootsBeside(url), url]);
  }

  /** The same for every run of the same request. It is a digest, so that a forgotten URL does not live on in it. */
  get name(): string {
    const { discover = false, archive = false } = this.request;
    const hrefs = [...this.#given].sort();
    return sha256(JSON.stringify([hrefs, discover, archive]));
  }

  isGiven(href: string): boolean {
    return this.#given.has(href);
  }

  /** The URL given that this one is under; undefined if it was discovered. */
  rootOf(url: SiteUrl): SiteUrl | undefined {
    return this.#rootsBeside(url).find((root) => isUnder(root, url));
  }

  /** Another user's folder counts as another site. The rest of a site of which only a part was given does not. */
  reaches(url: SiteUrl): boolean {
    if (this.rootOf(url)) return true;
    const isOtherSite = this.#rootsBeside(url).every((root) => userFolderOf(root) !== userFolderOf(url));
    return this.request.discover === true && isOtherSite;
  }

  keepsVersions(url: SiteUrl): boolean {
    return (
      this.request.archive === true && this.rootOf(url) !== undefined && this.#library.policy.mayKeep(url, 'archive')
    );
  }

  isSelfIndexed(url: SiteUrl): boolean {
    return this.#library.selfIndexes.on(originOf(url)).some(({ origin, folder }) => isUnderFolder(origin, folder, url));
  }

  /** Why asking for the URL would be a wasted request, or null. */
  reasonToPass(url: SiteUrl): 'forgotten' | 'self_indexed' | 'not_text' | null {
    if (this.#library.forgotten.covers(url)) return 'forgotten';
    if (this.keepsVersions(url)) return null;
    if (this.isSelfIndexed(url)) return 'self_indexed';
    const isBinary =
      url.scheme === 'gopher' ? itemKind(url.type) === 'binary' : SURELY_BINARY.test(mediaTypeOfFile(url.path) ?? '');
    return isBinary ? 'not_text' : null;
  }

  #rootsBeside(url: SiteUrl): SiteUrl[] {
    return this.#roots.get(originOf(url)) ?? [];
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
  const start = (plan.rootOf(url)?.path ?? '').replace(/(^|\/)(index\.(gmi|gemini|gph)|gophermap)?$/, '');
  if (/\.\w{1,6}$/.test(start)) return null;
  const own = userFolderOf(url) ?? '';
  const folder = own.length > start.length + 1 ? own : `${start}/`;
  return folder.length > MAX_FOLDER_LENGTH ? null : siteUrlAt(url, folder + INDEX_NAME, '9');
}
