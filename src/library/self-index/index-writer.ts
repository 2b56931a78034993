import { GEMINI_PORT, geminiUrl } from '../../formats/gemini-url.js';
import { encodePath } from '../../formats/percent.js';
import { formatIndexEntry, type IndexFields, MAX_LAST_POSTS, uniqueWords } from '../../formats/self-index.js';
import { barePath, isFrontPage, resolvedPath, siteFolderOf } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import {
  cutAtWord,
  MAX_NAMESAKES,
  type Namesake,
  type OwnTitle,
  titleFromText,
  wordsOfName,
} from '../../page/text/title.js';
import { contentOf, datesOf, type PageContent } from '../search/crawled-entry.js';

interface ListedPage extends OwnTitle, Namesake, IndexFields {
  readonly summary: string;
  readonly words: string;
  readonly barredTo: readonly Role[];
}

/** The date that a log gives a page, and who may not read that log. */
interface DateInLog {
  readonly date: number;
  readonly barredTo: readonly Role[];
}

const SUMMARY_LENGTH = 200;
const MAX_LABELS = 20;

/** Gathers a site's pages and then writes their entries, since a page's title and date may come from a link on a later one. */
export class IndexWriter {
  readonly #pages: ListedPage[] = [];
  readonly #labels = new Map<string, string[]>();
  readonly #datesInLogs = new Map<string, DateInLog[]>();

  get size(): number {
    return this.#pages.length;
  }

  /** What a page says of another must not reach those whom it is `barredTo`, as that one's title or date. */
  add(page: TextPage | MenuPage, barredTo: readonly Role[]): void {
    const isMadeMenu = page.kind === 'gemtext' && page.url.scheme === 'gopher' && page.url.type === '1';
    // Its links are written for Gemini, where a path does not begin with an item type.
    const content = contentOf(isMadeMenu ? { ...page, url: onGemini(page.url) } : page);
    const { title, titleConfidence, subtitle, lines, prose } = content;
    const dates = datesOf(content);
    const words = uniqueWords([titleConfidence === 'stated' ? title : '', ...lines].join('\n'));
    const summary = cutAtWord(prose.slice(0, SUMMARY_LENGTH).join(' '), SUMMARY_LENGTH);
    this.#pages.push({
      url: page.url,
      title: title && copyOf(title),
      titleConfidence,
      subtitle: subtitle && copyOf(subtitle),
      summary: copyOf(summary),
      words,
      barredTo,
      published: dates.own[0],
      feed: content.feed && isMadeMenu ? 'menu' : (content.feed ?? undefined),
      lastPosts: content.feed ? dates.posts.slice(0, MAX_LAST_POSTS) : [],
    });
    if (barredTo.length === 0) this.#addLabels(content);
    for (const [url, date] of dates.linked) this.#addDate(placeOf(parseUrl(url)), { date, barredTo });
  }

  *entries(): Generator<string> {
    const byTitle = this.#pagesByTitle();
    for (const page of this.#pages) {
      const labels = (): string[] => this.#labels.get(placeOf(page.url)) ?? [];
      const namesakes = byTitle.get(titleKey(page))?.filter(({ words }) => words !== page.words) ?? [];
      const title = titleFromText({ ...page, labels, namesakes }) ?? wordsOfName(page.url);
      yield formatIndexEntry({ ...page, url: page.url.href, title, published: this.#dateOf(page) });
    }
  }

  #addLabels(page: PageContent): void {
    for (const { url, text } of page.links) {
      const target = tryParseUrl(url);
      if (!text || !target || originOf(target) !== originOf(page.url)) continue;
      const labels = this.#labels.get(placeOf(target)) ?? [];
      if (labels.length < MAX_LABELS) this.#labels.set(placeOf(target), [...labels, copyOf(text)]);
    }
  }

  /** Every page of a site may link to a post, so a date is not kept where an earlier one can always be used. */
  #addDate(place: string, given: DateInLog): void {
    const known = this.#datesInLogs.get(place) ?? [];
    const isNeedless = known.some((each) => each.date <= given.date && mayDate(each, given));
    if (!isNeedless) this.#datesInLogs.set(place, [...known, given]);
  }

  /** As for a crawled page: the earliest date that its site's logs give it, or else its own. */
  #dateOf(page: ListedPage): number | undefined {
    const inLogs = this.#datesInLogs.get(placeOf(page.url))?.filter((log) => mayDate(log, page)) ?? [];
    return inLogs.map(({ date }) => date).sort((a, b) => a - b)[0] ?? page.published;
  }

  #pagesByTitle(): Map<string, ListedPage[]> {
    const byTitle = new Map<string, ListedPage[]>();
    for (const page of this.#pages.filter(({ title }) => title)) {
      const pages = byTitle.get(titleKey(page)) ?? [];
      const isNew = pages.length < MAX_NAMESAKES && pages.every(({ words }) => words !== page.words);
      if (isNew || isFrontPage(page.url)) byTitle.set(titleKey(page), [...pages, page]);
    }
    return byTitle;
  }
}

/** Whether all who may see the page may see the log too. */
function mayDate(log: DateInLog, page: Pick<ListedPage, 'barredTo'>): boolean {
  return log.barredTo.every((role) => page.barredTo.includes(role));
}

/** The same path on Gemini, without any item type. */
export function onGemini(url: SiteUrl): SiteUrl {
  return geminiUrl({ host: url.host, port: GEMINI_PORT }, encodePath(resolvedPath(url)));
}

/** A file is one page under all its names, and under any Gopher item type. */
function placeOf(url: SiteUrl): string {
  return barePath(resolvedPath(url));
}

function titleKey({ url, title }: ListedPage): string {
  return `${siteFolderOf(url)} ${title}`;
}

/** A substring would keep its whole page in memory. */
function copyOf(text: string): string {
  return Buffer.from(text).toString();
}
