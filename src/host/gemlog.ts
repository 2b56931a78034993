import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type PublishedFolder, readFirstLines, SAMPLE_BYTES, type ServedFile } from '../crawl/folder.js';
import { versionOf } from '../crawl/real-path.js';
import { isNamedAsLog, mayBePost } from '../formats/feed.js';
import { dateOrderOf } from '../formats/feed-dates.js';
import { readLabel, readPath } from '../formats/feed-post.js';
import type { SiteUrl } from '../formats/url.js';
import { ROLES, type Role } from '../gate/consent.js';
import { kindOfFile, readPageFile } from '../library/self-index/file-text.js';
import { ownDatesOf, type PageText, readPageText } from '../page/text/page-text.js';
import {
  chooseSiteName,
  chooseTitle,
  cutAtWord,
  MAX_NAMESAKES,
  type Namesake,
  type OwnTitle,
} from '../page/text/title.js';
import { indexFileOf, urlOfFile } from './content.js';
import type { OwnRobots } from './own-robots.js';

export const FEED_NAME = 'atom.xml';

export interface Gemlog {
  readonly title: string;
  /** What the site's front page calls it. */
  readonly siteName: string | null;
  /** The newest first. */
  readonly posts: readonly Post[];
}

export interface Post {
  readonly entry: ServedFile;
  readonly url: SiteUrl;
  readonly title: string;
  readonly published: number;
  readonly summary: string;
}

/** What the top of a page says of it. */
interface PageTop extends OwnTitle, Pick<PageText, 'subtitle' | 'published' | 'isDateStated'> {
  readonly summary: string;
}

type DatedPage = PageTop & Namesake & { readonly entry: ServedFile; readonly published: number };

const UNREAD: PageTop = { title: null, titleConfidence: 'guess', subtitle: null, published: null, summary: '' };
const SUMMARY_LENGTH = 200;
const POSTS_AT_A_TIME = 20;

/** Reads folders of dated posts. A post is read again only when it has changed. */
export class GemlogReader {
  readonly #site: PublishedFolder;
  readonly #robots: OwnRobots;
  readonly #tops = new LRUCache<string, PageTop>({ max: 20_000 });

  constructor(site: PublishedFolder, robots: OwnRobots) {
    this.#site = site;
    this.#robots = robots;
  }

  /** Null unless most of the folder's entries are dated posts. `shownAt` is the URL of the page or feed that lists them. */
  async read(folder: ServedFile, entries: readonly ServedFile[], shownAt: SiteUrl): Promise<Gemlog | null> {
    const audience = this.#robots.admittedTo(shownAt, ROLES);
    const pages = await this.#datedPages(folder, entries, shownAt, audience);
    if (pages.length === 0) return null;
    const siteName = this.#siteName(shownAt, audience);
    const title = [siteName, folder.path.slice(1, -1)].filter(Boolean).join(': ') || shownAt.host;
    const posts = withTitles(pages).sort((a, b) => b.published - a.published || (a.url.path < b.url.path ? 1 : -1));
    return { title, siteName, posts };
  }

  async #datedPages(
    folder: ServedFile,
    entries: readonly ServedFile[],
    origin: SiteUrl,
    audience: readonly Role[],
  ): Promise<DatedPage[]> {
    const candidates = entries.filter(({ path }) => mayBePost(path));
    const order = dateOrderOf(candidates.map(({ path }) => path));
    // A date in a manual's first lines, or in a page that stands alone, does not make it a post.
    const trustsText = (file: ServedFile): boolean =>
      isNamedAsLog(folder.path) || (candidates.length > 1 && kindOfFile(file.path) === 'gemtext');
    const pages: DatedPage[] = [];
    for (const [index, entry] of candidates.entries()) {
      if (index % POSTS_AT_A_TIME === POSTS_AT_A_TIME - 1) await setImmediate();
      const [url, file] = [urlOfFile(origin, entry), this.#pageFileOf(entry, origin)];
      const inName = readPath(url.path, order)?.updated ?? null;
      const top = file && (inName !== null || trustsText(file)) ? this.#topOf(file, url, audience) : null;
      const [published = null] = ownDatesOf(top ?? UNREAD, inName);
      if (top && published !== null) pages.push({ ...top, entry, url, published });
      else if (2 * (index + 1 - pages.length) >= candidates.length) return [];
    }
    return pages;
  }

  #siteName(origin: SiteUrl, audience: readonly Role[]): string | null {
    const root = this.#site.find('/');
    const front = root && this.#pageFileOf(root, origin);
    if (!front) return null;
    const url = urlOfFile(origin, root);
    return chooseSiteName({ ...this.#topOf(front, url, audience), url, labels: () => [], namesakes: [] }, () => []);
  }

  /** A post may be a folder, with its pictures beside its index file. */
  #pageFileOf(entry: ServedFile, origin: SiteUrl): ServedFile | null {
    if (entry.stats.isFile()) return kindOfFile(entry.path) ? entry : null;
    return this.#site.statusOf(entry.path) ? null : indexFileOf(this.#site, entry, origin);
  }

  /** A page that is barred to some of the audience gives nothing, and goes by its file's name. */
  #topOf(file: ServedFile, url: SiteUrl, audience: readonly Role[]): PageTop {
    const names = url.path.endsWith('/') ? [url, urlOfFile(url, file)] : [url];
    if (names.some((name) => this.#robots.barredFrom(name, audience).length > 0)) return UNREAD;
    const key = `${file.path}\n${versionOf(file.stats)}`;
    const top = this.#tops.get(key) ?? readTop(file, url);
    this.#tops.set(key, top);
    return top;
  }
}

function readTop(file: ServedFile, url: SiteUrl): PageTop {
  const [kind, start] = [kindOfFile(file.path), readFirstLines(file, SAMPLE_BYTES)];
  const page = kind && start && readPageFile(url, kind, start);
  if (!page) return UNREAD;
  const { title, titleConfidence, subtitle, published, isDateStated, prose } = readPageText(page);
  const summary = cutAtWord(prose.slice(0, SUMMARY_LENGTH).join(' '), SUMMARY_LENGTH);
  // A substring would keep its whole page in memory.
  return structuredClone({ title, titleConfidence, subtitle, published, isDateStated, summary });
}

/** A heading that many posts share is the site's, and the listing puts the date before each title itself. */
function withTitles(pages: readonly DatedPage[]): Post[] {
  const byTitle = new Map<string | null, DatedPage[]>();
  for (const page of pages.filter(({ title }) => title)) {
    const namesakes = byTitle.get(page.title) ?? [];
    if (namesakes.length < MAX_NAMESAKES) byTitle.set(page.title, [...namesakes, page]);
  }
  return pages.map((page) => {
    const namesakes = byTitle.get(page.title)?.filter((other) => other !== page) ?? [];
    const whole = chooseTitle({ ...page, labels: () => [], namesakes });
    const dated = readLabel(whole, null);
    return { ...page, title: (dated?.startsWithDate && dated.title) || whole };
  });
}
