import type { FeedEntry, FeedFormat } from '../../formats/feed.js';
import { findPostDate, readPath, splitListing } from '../../formats/feed-post.js';
import { isFrontPage, pageKey } from '../../formats/site.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { logOf } from '../../page/feed.js';
import { linksOf, type PageLink } from '../../page/links.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import { ownDatesOf, type PageText, readPageText } from '../../page/text/page-text.js';
import { isGeneric } from '../../page/text/wording.js';
import { HIDDEN_FROM, type Judge } from '../policy.js';
import {
  addressOf,
  type BareStems,
  firstDueAfter,
  imageEntry,
  labelOf,
  publishedBy,
  storedKeyOf,
  typeByName,
  withNames,
} from './entries.js';
import type { EntryLink, IndexEntryRow, PageType } from './entry-row.js';
import { formsOf } from './fold.js';
import { languageOf, smallWordsIn } from './languages.js';
import { PagePostings } from './postings.js';
import { hash48, siteIdOf, tagsOf } from './tags.js';
import { wordsOf } from './terms.js';

const MAX_LINKS = 5000;
const MAX_LINK_WORDS = 20;
/** A page that dates this many others has no date of its own. */
const MIN_POSTS = 3;
/** Later words are found, but not shown in a snippet. */
export const MAX_SNIPPET_SOURCE = 100_000;
/** A heading is in the text too, so its words count once more than this. */
const HEADING_MENTIONS = 2;
const NAME_EMPHASIS = 2;
/** Words by which alt text describes a banner. */
const ABOUT_ART =
  /\b(?:ascii|art|banner|logo|figlet|font|letters?|words?|text|reads?|reading|says|saying|big|large)\b/gi;
const NAME_IN_PROSE =
  /(?<![\p{L}\d])\p{Lu}[\p{L}\d]+|(?<=\b(?:[Ww]elcome to|[Tt]his is) (?:the )?)[\p{L}\d]+|^\S+(?= is )/gu;

type ReadablePage = TextPage | MenuPage;
type UndatedLink = Omit<EntryLink, 'published'>;

/** All that the index takes from a crawled page. */
export interface PageContent extends PageText {
  readonly url: SiteUrl;
  readonly type: PageType;
  readonly lang: string | null;
  readonly links: readonly Pick<PageLink, 'url' | 'text'>[];
  readonly feed: FeedFormat | null;
  readonly posts: readonly FeedEntry[];
  /** They follow `lines`. */
  readonly stems?: BareStems;
}

/** The dates that a page gives. Some may be in the future. */
export interface PageDates {
  /** When it was itself posted, the most trusted first. */
  readonly own: readonly number[];
  /** Of the pages of its own site that it links to, by their URLs. */
  readonly linked: ReadonlyMap<string, number>;
  /** Of all its entries and dated links, the newest first. */
  readonly posts: readonly number[];
}

interface Target {
  readonly url: SiteUrl;
  readonly text: string | null;
}

/** Changes whenever the page's entry would. */
export function checksumOf(page: ReadablePage): number {
  if (page.kind !== 'menu') return hash48(JSON.stringify(page.mediaType) + page.text);
  return hash48(page.menu.titles + JSON.stringify(linksOf(page)));
}

/** With all its links and images, and hidden from nobody until it is `judged`. */
export function crawledEntry(page: ReadablePage, fetchedAt: number): IndexEntryRow {
  return entryOf(contentOf(page), fetchedAt);
}

export function contentOf(page: ReadablePage): PageContent {
  const { format: feed = null, entries: posts = [] } = logOf(page) ?? {};
  const isXml = feed === 'atom' || feed === 'rss';
  return {
    ...readPageText(page),
    feed,
    url: page.url,
    type: page.kind,
    lang: page.kind === 'menu' ? null : page.mediaType.lang,
    links: isXml ? posts.flatMap(({ url, title }) => (url ? { url, text: title } : [])) : linksOf(page),
    posts,
  };
}

/** For a crawl and for a self-index alike. */
export function datesOf(content: PageContent, targets: readonly Target[] = targetsOf(content)): PageDates {
  const { url: page, type, feed } = content;
  const site = siteIdOf(page);
  const inFeed = new Map(content.posts.map(({ url, updated }) => [tryParseUrl(url ?? '')?.href, updated]));
  const linked = new Map<string, number>();
  for (const { url, text } of targets) {
    const date = inFeed.get(url.href) ?? findPostDate(text ?? '');
    // Another site's posts are not this one's to date.
    if (date !== null && siteIdOf(url) === site && typeByName(url) !== 'image') linked.set(url.href, date);
  }
  const dates = new Set([...content.posts.map(({ updated }) => updated), ...linked.values()]);
  const posts = [...dates].filter((date) => date !== null).sort((a, b) => b - a);
  // The first date on a log or a front page is that of a post.
  const listsPosts = feed && (posts.length >= MIN_POSTS || type === 'text');
  const text = listsPosts || isFrontPage(page) ? { published: null } : content;
  return { own: ownDatesOf(text, readPath(page.path, null)?.updated ?? null), linked, posts };
}

export function entryOf(content: PageContent, fetchedAt: number): IndexEntryRow {
  const { url, type, lang, feed, titleConfidence, stems = [] } = content;
  const own = { title: labelOf(content.title ?? '') || null, titleConfidence };
  const body = wordsOf(content.lines.join('\n'));
  const postings = new PagePostings(languageOf(lang))
    .addWords(body, { mentions: 1, start: 0 })
    .addTerms(stems, { mentions: 1, start: body.length })
    .addWords(wordsOf(content.headings.join('\n')), { mentions: HEADING_MENTIONS })
    .addWords(content.opening ? namesIn(content.opening) : [], { emphasis: NAME_EMPHASIS });
  const allWords = titleConfidence === 'stated' ? wordsOf(own.title ?? '').concat(body) : body;
  const targets = targetsOf(content);
  const dates = datesOf(content, targets);
  const { links, images } = linksAndImages(content, targets, fetchedAt);
  return {
    ...addressOf(url),
    ...own,
    subtitle: content.subtitle && labelOf(content.subtitle),
    links: links.map((link) => ({ ...link, published: publishedBy([dates.linked.get(link.target)], fetchedAt) })),
    images,
    type,
    lang,
    feed,
    fetchedAt,
    hiddenFrom: 0,
    published: publishedBy(dates.own, fetchedAt),
    reindexAt: firstDueAfter([...dates.own, ...dates.posts], fetchedAt),
    lastPost: feed ? publishedBy(dates.posts, fetchedAt) : null,
    text: content.prose.join('\n').slice(0, MAX_SNIPPET_SOURCE),
    length: body.length + stems.length,
    fingerprint: hash48(allWords.concat(stems).join(' ').toLowerCase() || pageKey(url)),
    postings: withNames(postings, url, own, tagsOf(url, feed ? [type, 'feed'] : [type], lang)),
  };
}

/** Leaves out the links and images that may not be in search. An image is also hidden from whoever its page is. */
export function judged(entry: IndexEntryRow, judge: Judge): IndexEntryRow {
  const bitsOf = (url: string): number => judge.verdictOn(url).hiddenFrom;
  const isAllowed = ({ hiddenFrom }: { hiddenFrom: number }): boolean => !(hiddenFrom & HIDDEN_FROM.search);
  const hiddenFrom = bitsOf(entry.url);
  const links = entry.links?.map((link) => ({ ...link, hiddenFrom: bitsOf(link.target) }));
  const images = entry.images?.map((image) => ({ ...image, hiddenFrom: bitsOf(image.url) | hiddenFrom }));
  return { ...entry, hiddenFrom, links: links?.filter(isAllowed), images: images?.filter(isAllowed) };
}

function linksAndImages(
  content: PageContent,
  targets: readonly Target[],
  fetchedAt: number,
): { links: UndatedLink[]; images: IndexEntryRow[] } {
  const [links, images]: [UndatedLink[], IndexEntryRow[]] = [[], []];
  const site = siteIdOf(content.url);
  for (const { url, text } of targets) {
    // Another site's images are not this one's to offer.
    const isToOtherSite = siteIdOf(url) !== site;
    const isImage = typeByName(url) === 'image';
    const terms = text && !isImage ? termsOfLabel(text, content.lang) : [];
    links.push({ target: url.href, pageKey: storedKeyOf(url), text, terms, isToOtherSite, hiddenFrom: 0 });
    if (isImage && !isToOtherSite) images.push(imageEntry(url, text, content.lang, fetchedAt));
  }
  return { links, images };
}

/** Each Gemini or Gopher URL that the page links to, with the first text that it gives it. */
function targetsOf(content: PageContent): Target[] {
  const targets = new Map<string, Target>();
  for (const link of content.links) {
    const url = tryParseUrl(link.url);
    if (!url || url.href === content.url.href || targets.get(url.href)?.text) continue;
    targets.set(url.href, { url, text: labelOf(link.text ?? '') || null });
    if (targets.size === MAX_LINKS) break;
  }
  return [...targets.values()];
}

/** The words of a front page's opening that may be its site's name. */
function namesIn({ alt, prose }: NonNullable<PageText['opening']>): string[] {
  const names = wordsOf([alt.replace(ABOUT_ART, ''), ...(prose.match(NAME_IN_PROSE) ?? [])].join(' '));
  return names.filter((word) => !smallWordsIn(null).has(word.toLowerCase()) && !isGeneric(word));
}

function termsOfLabel(label: string, lang: string | null): string[] {
  const name = (splitListing(label, '')?.name ?? label).replace(/\b\d{4}-\d\d-\d\d\b|\S+:\/\/\S*|\.(gmi|txt)\b/g, ' ');
  const words = wordsOf(name).filter((word) => !smallWordsIn(null).has(word.toLowerCase()));
  return [...new Set(words.slice(0, MAX_LINK_WORDS).flatMap((word) => formsOf(word, languageOf(lang)).terms))];
}
