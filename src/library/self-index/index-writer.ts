import { formatIndexEntry, uniqueWords } from '../../formats/self-index.js';
import { barePath, isFrontPage, resolvedPath, siteFolderOf } from '../../formats/site.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { linksOf } from '../../page/links.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import { readPageText } from '../../page/text/page-text.js';
import {
  cutAtWord,
  MAX_NAMESAKES,
  type Namesake,
  type OwnTitle,
  titleFromText,
  wordsOfName,
} from '../../page/text/title.js';

interface ListedPage extends OwnTitle, Namesake {
  readonly summary: string;
  readonly words: string;
}

const SUMMARY_LENGTH = 200;
const MAX_LABELS = 20;

/** Gathers a site's pages and then writes their entries, since a page's title may come from a link on a later one. */
export class IndexWriter {
  readonly #pages: ListedPage[] = [];
  readonly #labels = new Map<string, string[]>();

  get size(): number {
    return this.#pages.length;
  }

  add(page: TextPage | MenuPage): void {
    const { title, titleConfidence, subtitle, lines, prose } = readPageText(page);
    const words = uniqueWords([titleConfidence === 'stated' ? title : '', ...lines].join('\n'));
    const summary = cutAtWord(prose.slice(0, SUMMARY_LENGTH).join(' '), SUMMARY_LENGTH);
    this.#pages.push({
      url: page.url,
      title: title && copyOf(title),
      titleConfidence,
      subtitle: subtitle && copyOf(subtitle),
      summary: copyOf(summary),
      words,
    });
  }

  /** Lets the page's links give titles to the pages that they lead to. */
  addLabels(page: TextPage | MenuPage): void {
    for (const { url, text } of linksOf(page)) {
      const target = tryParseUrl(url);
      if (!text || !target || originOf(target) !== originOf(page.url)) continue;
      const labels = this.#labels.get(placeOf(target)) ?? [];
      if (labels.length < MAX_LABELS) this.#labels.set(placeOf(target), [...labels, copyOf(text)]);
    }
  }

  *entries(): Generator<string> {
    const byTitle = this.#pagesByTitle();
    for (const page of this.#pages) {
      const labels = (): string[] => this.#labels.get(placeOf(page.url)) ?? [];
      const namesakes = byTitle.get(titleKey(page))?.filter(({ words }) => words !== page.words) ?? [];
      const title = titleFromText({ ...page, labels, namesakes }) ?? wordsOfName(page.url);
      yield formatIndexEntry({ url: page.url.href, title, summary: page.summary, words: page.words });
    }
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
