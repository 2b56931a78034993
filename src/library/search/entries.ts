// What the index stores of a self-indexed page or an image, and the parts that they share with a crawled page.
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { readPath } from '../../formats/feed-post.js';
import { mediaTypeOfFile } from '../../formats/file-types.js';
import { decodeToText } from '../../formats/percent.js';
import type { IndexFields } from '../../formats/self-index.js';
import { isFrontPage, pageKey, withoutIndexFile } from '../../formats/site.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { OwnTitle, TitleConfidence } from '../../page/text/title.js';
import { HIDDEN_FROM } from '../policy.js';
import type { IndexEntryRow, PageType } from './entry-row.js';
import { type Language, languageOf } from './languages.js';
import { type EncodedPostings, type Overflow, overflowOf, PagePostings, TITLE_START } from './postings.js';
import { hash48, siteIdOf, tagsOf, UNORDERED, urlTags } from './tags.js';
import { wordsOf } from './terms.js';
import { WordBag } from './word-bag.js';

export interface SelfIndexedPage extends IndexFields {
  readonly url: SiteUrl;
  readonly title: string | null;
  readonly lang: string | null;
  readonly words: string | WordBag;
  /** Its owner's few words about it, which are shown in place of a snippet. */
  readonly summary?: string | null;
}

/** Stems whose words were not kept, from a library of an older version. */
export type BareStems = readonly string[];

const MAX_LABEL_LENGTH = 200;
const MAX_SUMMARY_LENGTH = 1000;
/** Two short pages may well use the same few words and say different things. */
const MIN_WORDS_TO_FOLD = 20;
/** The further words of a self-indexed page are its overflow. */
const WORDS_AT_ONCE = 10_000;
const OVERFLOW_PART = 1000;
/** A post that is dated by its day alone is taken at noon UTC, and that day begins 26 hours earlier in Kiribati. */
const MOST_AHEAD_MS = 26 * 3_600_000;

/** How many mentions a word is worth in a title of the usual length, in a page's path, and in a front page's host. */
const TITLE_EMPHASIS: Readonly<Record<TitleConfidence, number>> = { stated: 6, likely: 5, guess: 2 };
const USUAL_TITLE_LENGTH = 4;
const PATH_EMPHASIS = 2;
const HOST_EMPHASIS = 8;

/** It is hidden until its index goes live. */
export function selfIndexedEntry(
  page: SelfIndexedPage,
  stagedIndex: number,
  fetchedAt: number,
  stems: BareStems = [],
): IndexEntryRow {
  const { url, lang, words } = page;
  const bag = typeof words === 'string' ? new WordBag().add(words) : words;
  const [title, type] = [labelOf(page.title ?? '') || null, typeByName(url)];
  const text = labelOf(page.summary ?? '', MAX_SUMMARY_LENGTH);
  const postings = new PagePostings(languageOf(lang));
  const { singles, runs, overflow } = partsOf(bag, languageOf(lang));
  postings.addWords(singles, { mentions: 1 }).addTerms(stems, { mentions: 1, start: 0 });
  let start = stems.length + 1;
  for (const run of [wordsOf(text), ...runs.map((each) => each.split(' '))]) {
    postings.addWords(run, { mentions: 1, start });
    start += run.length + 1;
  }
  const own = { title, titleConfidence: title ? 'stated' : 'guess' } as const;
  const length = bag.size + stems.length;
  const content = [title, length, singles, runs, stems].join(' ');
  const dates = type === 'image' ? [] : [page.published, readPath(url.path, null)?.updated];
  const feed = type === 'image' ? null : page.feed;
  const lastPosts = (feed && page.lastPosts) || [];
  return {
    ...addressOf(url),
    ...own,
    type,
    lang,
    fetchedAt,
    hiddenFrom: HIDDEN_FROM.everyone,
    stagedIndex,
    text,
    length,
    feed,
    published: publishedBy(dates, fetchedAt),
    lastPost: publishedBy(lastPosts, fetchedAt),
    reindexAt: firstDueAfter([...dates, ...lastPosts], fetchedAt),
    fingerprint: hash48(length < MIN_WORDS_TO_FOLD ? `${pageKey(url)} ${content}` : content),
    postings: {
      ...withNames(postings.addTerms([UNORDERED]), url, own, tagsOf(url, feed ? [type, 'feed'] : [type], lang)),
      overflow,
    },
  };
}

/** `runs` are Chinese or Japanese words, whose characters keep their order. */
function partsOf(bag: WordBag, language: Language | null): { singles: string[]; runs: string[]; overflow: Overflow[] } {
  const [singles, runs, overflow]: [string[], string[], Overflow[]] = [[], [], []];
  const rest: string[] = [];
  for (const word of bag.words) {
    (word.includes(' ') ? runs : singles.length < WORDS_AT_ONCE ? singles : rest).push(word);
    if (rest.length === OVERFLOW_PART) overflow.push(overflowOf(rest.splice(0), language));
  }
  overflow.push(overflowOf(rest, language));
  return { singles, runs, overflow: overflow.filter(({ terms }) => terms !== '') };
}

/** An image is never fetched. It is known by its name, and by what one page calls it. */
export function imageEntry(url: SiteUrl, text: string | null, lang: string | null, fetchedAt: number): IndexEntryRow {
  const name = labelOf(decodeToText(url.path.slice(url.path.lastIndexOf('/') + 1)));
  // The least weight, so that a page about a thing comes before a picture of it.
  const postings = new PagePostings(languageOf(lang))
    .addWords(wordsOf(`${text ?? ''} ${name}`), { emphasis: 1, start: TITLE_START })
    .addTerms(urlTags(url.href.slice(url.scheme.length)), { start: 0 })
    .addTerms(tagsOf(url, ['image'], lang));
  return {
    ...addressOf(url),
    type: 'image',
    title: text ?? name,
    titleConfidence: 'stated',
    lang,
    fetchedAt,
    hiddenFrom: 0,
    length: 0,
    fingerprint: hash48(url.href),
    postings: postings.encode(),
  };
}

/** Adds a page's title, URL and tags to the postings of its text, and encodes them. */
export function withNames(
  postings: PagePostings,
  url: SiteUrl,
  own: OwnTitle,
  tags: readonly string[],
): EncodedPostings {
  const title = wordsOf(own.title ?? '');
  const emphasis = TITLE_EMPHASIS[own.titleConfidence] / (0.4 + (0.6 * title.length) / USUAL_TITLE_LENGTH);
  const path = decodeToText(withoutIndexFile(url.path)).replace(/\.[a-z]\w{0,5}$/i, '');
  const isFront = isFrontPage(url);
  // The last label of a host is no part of its name, and neither are the numbers of an address.
  const host = isFront ? url.host.replace(/\.[^.]*$|^(gemini|gopher|www)\.|\b\d+\b/g, ' ') : '';
  return postings
    .addWords(title, { emphasis: Math.ceil(emphasis), start: TITLE_START })
    .addWords(wordsOf(path), { emphasis: isFront ? HOST_EMPHASIS : PATH_EMPHASIS })
    .addWords(wordsOf(host), { emphasis: path.length > 1 ? PATH_EMPHASIS : HOST_EMPHASIS })
    .addTerms(urlTags(url.href.slice(url.scheme.length)), { start: 0 })
    .addTerms(tags)
    .encode();
}

/** The first of the dates that is known and was not in the future when the page was read. */
export function publishedBy(dates: readonly (number | null | undefined)[], fetchedAt: number): number | null {
  return dates.find((date) => date && date <= fetchedAt + MOST_AHEAD_MS) ?? null;
}

/** When `publishedBy` will first accept another of the dates. Null if it accepts them all. */
export function firstDueAfter(dates: readonly (number | null | undefined)[], fetchedAt: number): number | null {
  const dueTimes = dates.map((date) => (date ?? 0) - MOST_AHEAD_MS).filter((due) => due > fetchedAt);
  return dueTimes.length > 0 ? dueTimes.reduce((a, b) => Math.min(a, b)) : null;
}

export function addressOf(url: SiteUrl): Pick<IndexEntryRow, 'url' | 'pageKey' | 'origin' | 'site' | 'isFrontPage'> {
  return {
    url: url.href,
    pageKey: storedKeyOf(url),
    origin: originOf(url),
    site: siteIdOf(url),
    isFrontPage: isFrontPage(url),
  };
}

/** Most URLs are their own key, and then none is stored. */
export function storedKeyOf(url: SiteUrl): string | null {
  const key = pageKey(url);
  return key === url.href ? null : key;
}

export function typeByName(url: SiteUrl): PageType {
  if (url.scheme === 'gopher' && url.type === '1') return 'menu';
  if (url.scheme === 'gopher' && 'Igp:'.includes(url.type)) return 'image';
  const media = mediaTypeOfFile(url.path) ?? '';
  if (media.startsWith('image/')) return 'image';
  if (url.scheme === 'gopher') return url.type === '0' ? 'text' : 'page';
  if (media === 'text/gemini' || url.path.endsWith('/')) return 'gemtext';
  return media.startsWith('text/') ? 'text' : 'page';
}

/** Remote text as one short line. */
export function labelOf(text: string, length: number = MAX_LABEL_LENGTH): string {
  const start = text.trimStart().slice(0, length * 4);
  return shorten(cleanLine(start).replace(/\s+/g, ' ').trim(), length);
}
