// What a look round a site has seen: the pages that it read, and the links that it has not opened.
import { isPlainLink } from '../../formats/action-link.js';
import { xmlFormatOf } from '../../formats/feed.js';
import { formatMenuLine, Menu } from '../../formats/gopher-menu.js';
import { covers } from '../../formats/scope.js';
import { pageKey, siteFolderOf } from '../../formats/site.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile } from '../../gate/visit.js';
import { type TextOrMenuPage, textOf } from '../../page/entries.js';
import { linksOf, type PageLink } from '../../page/links.js';
import type { Page } from '../../page/page.js';
import { readPageText } from '../../page/text/page-text.js';
import { chooseTitle } from '../../page/text/title.js';
import { IN_MEMORY } from '../../store/sqlite.js';
import { Library } from '../library.js';
import { contentOf, entryOf, type PageContent } from '../search/crawled-entry.js';
import { labelOf, typeByName } from '../search/entries.js';
import type { IndexEntryRow } from '../search/entry-row.js';
import { EntryWriter } from '../search/entry-writer.js';
import { parseQuery } from '../search/query.js';
import type { Searcher } from '../search/searcher.js';
import { hash48 } from '../search/tags.js';
import { termsOf } from '../search/terms.js';
import { viewOf } from '../view.js';
import { isBarred, type Question } from './fetch-site.js';

export interface Answer {
  readonly page: Page;
  readonly fetchedAt: number;
}

/** A link, as it was first seen. */
export interface SeenLink {
  readonly url: SiteUrl;
  readonly label: string;
  /** The heading above it and the lines beside it. */
  readonly context: string;
  /** Null where the look starts. */
  readonly from: SeenLink | null;
  /** `tried` gave no page, and is not asked for again. */
  state: 'new' | 'tried' | 'read';
}

const LINKS_KEPT_FREELY = 1500;
const LINKS_OF_ANY_LIST = 100;
const MIN_LIST_LINKS = 3;
/** A link is ranked as a page of so many words. Otherwise every page that was read would count as very long. */
const USUAL_PAGE_LENGTH = 400;

/** What a question is about. Its operators and quotes are left out, as a page may meet them although its link does not. */
export class Topic {
  readonly words: readonly string[];
  readonly #terms: readonly string[];

  constructor(query: string) {
    this.words = parseQuery(query).words.flatMap(({ word, role }) => (role === 'topic' ? word : []));
    this.#terms = [...new Set(termsOf(this.words.join(' ')))];
  }

  /** How many of its words a text has, from 0 to 1. */
  shareIn(text: string): number {
    const terms = new Set(termsOf(text));
    return this.#terms.filter((term) => terms.has(term)).length / (this.#terms.length || 1);
  }
}

/** They are in a library that is only in memory, where a link stands for its page until that is read. */
export class SeenPages {
  readonly scope: SiteUrl;
  readonly topic: Topic;
  /** By URL, in the order added. */
  readonly answers = new Map<string, Answer>();
  /** Whether a page links into another user's folder on the host. */
  hasOtherUsers = false;
  readonly #library: Library;
  readonly #writer: EntryWriter;
  /** By `pageKey`. */
  readonly #links = new Map<string, SeenLink>();
  readonly #rules: readonly RobotsFile[];

  constructor(core: Core, { scope, query }: Question, rules: readonly RobotsFile[]) {
    this.#library = new Library(core, IN_MEMORY);
    this.#writer = new EntryWriter(this.#library.database);
    this.scope = scope;
    this.topic = new Topic(query);
    this.#rules = rules;
  }

  get index(): Searcher {
    return viewOf(this.#library, 'model').index;
  }

  /** In the order seen. */
  get links(): SeenLink[] {
    return [...this.#links.values()];
  }

  linkTo(url: SiteUrl): SeenLink | undefined {
    return this.#links.get(pageKey(url));
  }

  isList(link: SeenLink): boolean {
    return this.links.filter(({ from }) => from === link).length >= MIN_LIST_LINKS;
  }

  /** Whether a URL is on the site, acts on nothing, and is not barred. */
  mayOpen(url: SiteUrl): boolean {
    const isOnSite = originOf(url) === originOf(this.scope) && siteFolderOf(url) === siteFolderOf(this.scope);
    return isOnSite && isPlainLink(url) && !isBarred(this.#rules, url);
  }

  /** Takes in what a URL answered. A page outside the folder that is searched gives only its links. */
  add(answer: Answer): void {
    const { page, fetchedAt } = answer;
    if (isBarred(this.#rules, page.url) || this.answers.has(page.url.href)) return;
    this.answers.set(page.url.href, answer);
    const key = pageKey(page.url);
    const link = this.#links.get(key) ?? { url: page.url, label: '', context: '', from: null, state: 'new' };
    if (link.state === 'read') return;
    link.state = 'tried';
    this.#links.set(key, link);
    // The file is there, and its label is still all that is known of it.
    if (page.kind === 'binary' || page.kind === 'certificate') return;
    this.#library.write(() =>
      this.#writer.write((add) => {
        this.#writer.pages.deleteBetween(link.url.href, link.url.href);
        if (page.kind === 'redirect') this.#move(link, page.target, fetchedAt).forEach(add);
        if (page.kind === 'menu' || page.kind === 'gemtext' || page.kind === 'text') {
          link.state = 'read';
          this.#read(link, page, fetchedAt).forEach(add);
        }
      }),
    );
  }

  count(state: SeenLink['state']): number {
    return this.links.filter((link) => link.state === state).length;
  }

  close(): void {
    this.#library.close();
  }

  #move(link: SeenLink, target: string, seenAt: number): IndexEntryRow[] {
    const url = tryParseUrl(target);
    if (!url || !this.mayOpen(url) || this.answers.has(url.href)) return [];
    this.#writer.links.addRedirect(link.url.href, url.href);
    if (pageKey(url) === pageKey(link.url)) this.#links.delete(pageKey(url));
    return this.#note({ ...link, url, state: 'new' }, seenAt);
  }

  #read(from: SeenLink, page: TextOrMenuPage, fetchedAt: number): IndexEntryRow[] {
    const content = contentOf(page);
    const onHost = linksOf(page).filter(({ url }) => tryParseUrl(url)?.host === page.url.host);
    const contexts = contextsOf(page, onHost);
    const links = this.#worthKeeping(content.links).flatMap(({ url: href, text }) => {
      const url = tryParseUrl(href);
      if (!url || originOf(url) !== originOf(page.url)) return [];
      this.hasOtherUsers ||= ![siteFolderOf(this.scope), '/'].includes(siteFolderOf(url));
      if (!covers(this.scope, url) || !this.mayOpen(url)) return [];
      return { url, label: labelOf(text ?? ''), context: contexts.get(href) ?? '', from, state: 'new' as const };
    });
    const entries = links.flatMap((link) => (typeByName(link.url) === 'image' ? [] : this.#note(link, fetchedAt)));
    if (!covers(this.scope, page.url)) return entries;
    // A label counts for the page that it leads to, and not for its list. So nothing shows the label of a barred page.
    const isXmlFeed = page.kind !== 'menu' && xmlFormatOf(page.text) !== null;
    const own = isXmlFeed ? NO_TEXT : readPageText(withoutLinks(page, onHost));
    const labels = links.map(({ url, label }) => ({ url: url.href, text: label }));
    return [entryOf({ ...content, ...own, lines: [...own.lines, from.label], links: labels }, fetchedAt), ...entries];
  }

  /** Indexing a link takes time. Of very long lists, only the start is kept, and the links with most of the topic's words. */
  #worthKeeping(links: PageContent['links']): PageContent['links'] {
    const start = Math.max(LINKS_OF_ANY_LIST, LINKS_KEPT_FREELY - this.#links.size);
    const later = links.slice(start).map((link) => ({ link, share: this.topic.shareIn(`${link.text} ${link.url}`) }));
    const matching = later.filter(({ share }) => share > 0).sort((a, b) => b.share - a.share);
    return [...links.slice(0, start), ...matching.slice(0, LINKS_OF_ANY_LIST).map(({ link }) => link)];
  }

  /** Gives the link's entry, unless its page is known already. */
  #note(link: SeenLink, seenAt: number): IndexEntryRow[] {
    if (this.#links.has(pageKey(link.url))) return [];
    this.#links.set(pageKey(link.url), link);
    return covers(this.scope, link.url) ? [linkEntry(link, seenAt)] : [];
  }
}

const NO_TEXT = {
  title: null,
  titleConfidence: 'guess',
  subtitle: null,
  headings: [],
  lines: [],
  prose: [],
  published: null,
} as const;

function linkEntry({ url, label }: SeenLink, seenAt: number): IndexEntryRow {
  const title = chooseTitle({ ...NO_TEXT, url, labels: () => [label], namesakes: [] });
  const content = { ...NO_TEXT, url, title, lines: [label], type: typeByName(url) };
  const entry = entryOf({ ...content, lang: null, feed: null, links: [], posts: [] }, seenAt);
  // Links with the same label are not the same page.
  return { ...entry, length: USUAL_PAGE_LENGTH, fingerprint: hash48(url.href) };
}

function withoutLinks(page: TextOrMenuPage, links: readonly PageLink[]): TextOrMenuPage {
  const dropped = new Set(links.map(({ line }) => line - 1));
  const isKept = (_: unknown, line: number): boolean => !dropped.has(line);
  if (page.kind !== 'menu') return { ...page, text: page.text.split('\n').filter(isKept).join('\n') };
  const menu = new Menu(Buffer.from(page.items.filter(isKept).map(formatMenuLine).join('')));
  return { ...page, menu, items: menu.items };
}

/** By each link's URL. */
function contextsOf(page: TextOrMenuPage, links: readonly PageLink[]): Map<string, string> {
  const urlAt = new Map(links.map(({ line, url }) => [line - 1, url]));
  const lines = textOf(page)
    .split('\n')
    .map((text, line) => ({ text, url: urlAt.get(line) }))
    .filter(({ text, url }) => url || text.trim() !== '');
  const contexts = new Map<string, string>();
  let heading = '';
  for (const [index, { text, url }] of lines.entries()) {
    if (text.startsWith('#')) heading = labelOf(text);
    if (!url) continue;
    const next = lines[index + 1]?.text.startsWith('#') ? undefined : lines[index + 1];
    const beside = [lines[index - 1], next].map((line) => (line && !line.url ? labelOf(line.text) : ''));
    contexts.set(url, [heading, ...beside].join(' '));
  }
  return contexts;
}
