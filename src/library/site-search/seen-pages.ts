// What a look round a site has seen: the pages that it read, and the links that it has not opened.
import { setImmediate } from 'node:timers/promises';
import { isPlainLink } from '../../formats/action-link.js';
import { feedByName, xmlFormatOf } from '../../formats/feed.js';
import { formatMenuLine, Menu } from '../../formats/gopher-menu.js';
import { itemKind } from '../../formats/gopher-types.js';
import { decodeToText } from '../../formats/percent.js';
import { covers, namesFolder } from '../../formats/scope.js';
import { pageKey, siteFolderOf } from '../../formats/site.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile } from '../../gate/visit.js';
import { type TextOrMenuPage, textOf } from '../../page/entries.js';
import { linksOf, type PageLink } from '../../page/links.js';
import type { Page } from '../../page/page.js';
import { type PageText, readPageText } from '../../page/text/page-text.js';
import { chooseTitle } from '../../page/text/title.js';
import { IN_MEMORY } from '../../store/sqlite.js';
import { Library } from '../library.js';
import { contentOf, entryOf, MAX_SNIPPET_SOURCE } from '../search/crawled-entry.js';
import { labelOf, typeByName } from '../search/entries.js';
import type { IndexEntryRow } from '../search/entry-row.js';
import { EntryWriter } from '../search/entry-writer.js';
import type { Searcher } from '../search/searcher.js';
import { hash48 } from '../search/tags.js';
import { viewOf } from '../view.js';
import { isBarred, type Question } from './fetch-site.js';
import { type Match, Topic } from './topic.js';

export interface Answer {
  readonly page: Page;
  readonly fetchedAt: number;
}

/** A link, with the label and the page that it was first seen with. */
export interface SeenLink {
  readonly url: SiteUrl;
  readonly label: string;
  /** Null where the look starts. */
  readonly from: SeenLink | null;
  /** It may be opened on a guess. One labelled "Write a post" may be a title or a form, and is only listed. */
  readonly isGuessable: boolean;
  /** `tried` gave no page, and is not asked for again. */
  state: 'new' | 'tried' | 'read';
  /** The topic's words in its path and its labels. */
  inName: Match;
  /** In the heading above it, the lines beside it, and the name of the page that it is on. */
  nearby: Match;
  /** In its page, once that is read. */
  inText: Match;
  /** How many links were first seen on its page. */
  newLinks: number;
  /** Those of them that have been read. */
  readonly opened: SeenLink[];
}

type ListedLink = Pick<PageLink, 'url' | 'text'>;

const LINKS_KEPT_FREELY = 1500;
const LINKS_OF_ANY_LIST = 100;
/** So many links are indexed at a time, and then the process's other work has its turn. */
const LINKS_AT_ONCE = 100;
/** A link is ranked as a page of so many words. Otherwise every page that was read would count as very long. */
const USUAL_PAGE_LENGTH = 400;
const PASSAGE = /.{1,200}\S{0,50}/gs;

/** They are in a library that is only in memory, where a link stands for its page until that is read. */
export class SeenPages {
  readonly scope: SiteUrl;
  readonly topic: Topic;
  /** By URL, in the order added. */
  readonly answers = new Map<string, Answer>();
  /** Whether a host's own pages link into its users' folders. */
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

  /** Those that were read. */
  get pages(): TextOrMenuPage[] {
    return [...this.answers.values()].map(({ page }) => page).filter(isReadable);
  }

  /** Whether a URL is on the site, acts on nothing, and is not barred. */
  mayOpen(url: SiteUrl): boolean {
    const isOnSite = originOf(url) === originOf(this.scope) && siteFolderOf(url) === siteFolderOf(this.scope);
    return isOnSite && isPlainLink(url) && !isBarred(this.#rules, url);
  }

  /** Takes in what a URL answered. A page outside the folder that is searched gives only its links. */
  async add(answer: Answer): Promise<void> {
    const { page, fetchedAt } = answer;
    if (isBarred(this.#rules, page.url) || this.answers.has(page.url.href)) return;
    this.answers.set(page.url.href, answer);
    const link = this.linkTo(page.url) ?? this.#newLink(page.url, '', null);
    if (link.state === 'read') return;
    link.state = 'tried';
    // The file is there, and its label is still all that is known of it.
    if (page.kind === 'binary' || page.kind === 'certificate') return;
    await this.#write(() => this.#writer.pages.deleteBetween(link.url.href, link.url.href));
    if (page.kind === 'redirect') await this.#move(link, page.target, fetchedAt);
    if (isReadable(page)) {
      link.state = 'read';
      link.from?.opened.push(link);
      await this.#read(link, page, fetchedAt);
    }
  }

  count(state: SeenLink['state']): number {
    return this.links.filter((link) => link.state === state).length;
  }

  close(): void {
    this.#library.close();
  }

  async #move(link: SeenLink, target: string, seenAt: number): Promise<void> {
    const url = tryParseUrl(target);
    if (!url || !this.mayOpen(url) || this.answers.has(url.href)) return;
    await this.#write(() => this.#writer.links.addRedirect(link.url.href, url.href));
    if (pageKey(url) === pageKey(link.url)) this.#links.delete(pageKey(url));
    if (!this.linkTo(url)) await this.#indexLinks([this.#newLink(url, link.label, link.from)], seenAt);
  }

  /** Each step takes a while on a very long list, so other work has its turn between them. */
  async #read(from: SeenLink, page: TextOrMenuPage, fetchedAt: number): Promise<void> {
    const all = linksOf(page);
    await setImmediate();
    const kept = new Set(this.#worthKeeping(all));
    await setImmediate();
    const content = contentOf(withoutLinks(page, all, (link) => !kept.has(link)));
    await setImmediate();
    const isXmlFeed = page.kind !== 'menu' && xmlFormatOf(page.text) !== null;
    const [known, contexts] = [this.#links.size, contextsOf(page, all)];
    const listed = isXmlFeed ? this.#worthKeeping(content.links) : [...kept];
    const links = listed.flatMap((link) => this.#note(link, from, contexts.get(link.url) ?? '') ?? []);
    from.newLinks = this.#links.size - known;
    await this.#indexLinks(this.links.slice(known), fetchedAt);
    if (!covers(this.scope, page.url)) return;

    // A label counts for the page that it leads to, and not for its list. So nothing shows the label of a barred page.
    const isOnHost = ({ url }: PageLink): boolean => tryParseUrl(url)?.host === page.url.host;
    const own = isXmlFeed ? NO_TEXT : readPageText(withoutLinks(page, all, isOnHost));
    await setImmediate();
    from.inText = this.topic.matchIn([own.title, ...own.lines].join('\n'));
    const text = { ...own, lines: [...own.lines, from.label], prose: this.#proseOf(own) };
    await this.#write((add) => add(entryOf({ ...content, ...text, links }, fetchedAt)));
  }

  /** Indexing a link takes time. Of very long lists, only the start is kept, and the links with most of the topic's words. */
  #worthKeeping<Link extends ListedLink>(links: readonly Link[]): Link[] {
    const start = Math.max(LINKS_OF_ANY_LIST, LINKS_KEPT_FREELY - this.#links.size);
    const later = links.slice(start);
    const shares = this.topic.sharesIn(later.map(({ url, text }) => `${text ?? ''} ${decodeToText(url)}`));
    const matching = later.flatMap((link, at) => (shares[at] ? { link, share: shares[at] } : []));
    const best = matching.sort((a, b) => b.share - a.share).slice(0, LINKS_OF_ANY_LIST);
    return [...links.slice(0, start), ...best.map(({ link }) => link)];
  }

  /** Snippets come from the start of a page's prose. So that of a very long page starts at its best passage. */
  #proseOf({ lines, prose }: Pick<PageText, 'lines' | 'prose'>): readonly string[] {
    if (prose.join('\n ').length < MAX_SNIPPET_SOURCE) return prose;
    const passages = lines.join(' ').match(PASSAGE) ?? [];
    const shares = this.topic.sharesIn(passages);
    const best = shares.indexOf(Math.max(...shares));
    return best > 0 ? passages.slice(best - 1) : prose;
  }

  /** Takes in a link of the page at `from`. Null if it is not one to be searched. */
  #note({ url: href, text }: ListedLink, from: SeenLink, context: string): ListedLink | null {
    const url = tryParseUrl(href);
    if (!url || originOf(url) !== originOf(this.scope)) return null;
    this.hasOtherUsers ||= siteFolderOf(this.scope) === '/' && siteFolderOf(url) !== '/';
    if (!covers(this.scope, url) || !this.mayOpen(url)) return null;
    const { topic } = this;
    const label = labelOf(text ?? '');
    if (typeByName(url) !== 'image') {
      const link = this.linkTo(url) ?? this.#newLink(url, label, from);
      link.inName = topic.bestOf([link.inName, topic.matchIn(label)]);
      link.nearby = topic.bestOf([link.nearby, topic.matchIn(`${context} ${from.label}`)]);
    }
    return { url: url.href, text: label };
  }

  #newLink(url: SiteUrl, label: string, from: SeenLink | null): SeenLink {
    const isGuessable = isPlainLink(url, label) && mayBeText(url);
    const matches = { inName: this.topic.matchIn(`${label} ${decodeToText(url.path)}`), nearby: [], inText: [] };
    const link: SeenLink = { url, label, from, isGuessable, state: 'new', ...matches, newLinks: 0, opened: [] };
    this.#links.set(pageKey(url), link);
    return link;
  }

  async #indexLinks(links: readonly SeenLink[], seenAt: number): Promise<void> {
    const within = links.filter(({ url }) => covers(this.scope, url));
    for (let start = 0; start < within.length; start += LINKS_AT_ONCE) {
      const entries = within.slice(start, start + LINKS_AT_ONCE).map((link) => linkEntry(link, seenAt));
      await this.#write((add) => entries.forEach(add));
    }
  }

  async #write(work: (add: (entry: IndexEntryRow) => void) => unknown): Promise<void> {
    this.#library.write(() => this.#writer.write(work));
    await setImmediate();
  }
}

/** False for a download, by its item type or its name. */
export function mayBeText(url: SiteUrl): boolean {
  if (url.scheme === 'gopher') return ['menu', 'text'].includes(itemKind(url.type));
  return ['gemtext', 'text'].includes(typeByName(url)) || namesFolder(url) || feedByName(url.path) !== null;
}

function isReadable(page: Page): page is TextOrMenuPage {
  return page.kind === 'menu' || page.kind === 'gemtext' || page.kind === 'text';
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

function withoutLinks(
  page: TextOrMenuPage,
  links: readonly PageLink[],
  isDropped: (link: PageLink) => boolean,
): TextOrMenuPage {
  const dropped = new Set(links.filter(isDropped).map(({ line }) => line - 1));
  if (dropped.size === 0) return page;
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
