import { cleanLine, shorten } from '../../formats/clean-text.js';
import { mediaTypeOfFile } from '../../formats/file-types.js';
import { decodeToText } from '../../formats/percent.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { HIDDEN_FROM } from '../policy.js';
import type { IndexEntryRow, PageType } from './entry-row.js';
import { digestOf, siteOf, tagsOf, UNORDERED } from './tags.js';
import { termsOf } from './terms.js';
import { weightsOf } from './weights.js';
import { WordBag } from './word-bag.js';

export interface SelfIndexedPage {
  readonly url: SiteUrl;
  readonly title: string | null;
  readonly lang: string | null;
  readonly words: string | WordBag;
  /** Its owner's few words about it, which are shown in place of a snippet. */
  readonly summary?: string | null;
}

/** When a page was fetched, and who may not see it. */
export type FetchFacts = Pick<IndexEntryRow, 'fetchedAt' | 'bars'>;

const MAX_LABEL_LENGTH = 200;
/** Two short pages may well use the same few words and say different things. */
const MIN_WORDS_TO_FOLD = 20;

/** It is hidden until its edition goes live. */
export function selfIndexedEntry(page: SelfIndexedPage, edition: number, fetchedAt: number): IndexEntryRow {
  const { url, lang, words } = page;
  const bag = typeof words === 'string' ? new WordBag().add(words) : words;
  const [body, label, type] = [bag.toString(), labelOf(page.title ?? ''), typeByName(url)];
  const title = termsOf(label);
  return {
    ...addressOf(url),
    type,
    title: label || nameOf(url),
    lang,
    fetchedAt,
    bars: HIDDEN_FROM.everyone,
    edition,
    text: page.summary ?? undefined,
    fingerprint: digestOf(bag.size < MIN_WORDS_TO_FOLD ? url.href : `${label} ${digestOf(body)}`),
    fields: { body, title: title.join(' '), tags: [...tagsOf(url, [type], lang), UNORDERED].join(' ') },
    grades: weightsOf({ title, bodyLength: bag.size }),
  };
}

/** An image is never fetched. It is known by its name, and by what one page calls it. */
export function imageEntry(
  url: SiteUrl,
  text: string | null,
  lang: string | null,
  standing: FetchFacts,
): IndexEntryRow {
  const name = nameOf(url);
  const title = termsOf(`${text ?? ''} ${name}`);
  return {
    ...addressOf(url),
    type: 'image',
    title: text ?? name,
    lang,
    ...standing,
    fingerprint: digestOf(url.href),
    fields: { body: '', title: title.join(' '), tags: tagsOf(url, ['image'], lang).join(' ') },
    // Graded as text, so that a page about a thing comes before a picture of it.
    grades: weightsOf({ title: [], body: [...new Set(title)] }),
  };
}

export function addressOf(url: SiteUrl): Pick<IndexEntryRow, 'url' | 'origin' | 'site'> {
  return { url: url.href, origin: originOf(url), site: siteOf(url) };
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
export function labelOf(text: string): string {
  const start = text.trimStart().slice(0, MAX_LABEL_LENGTH * 4);
  return shorten(cleanLine(start).replace(/\s+/g, ' ').trim(), MAX_LABEL_LENGTH);
}

/** Stands in for a title. */
export function nameOf({ path, host }: SiteUrl): string {
  return labelOf(decodeToText(path.split('/').filter(Boolean).at(-1) ?? '')) || host;
}
