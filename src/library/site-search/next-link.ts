// Which link a person with a question would open next.
import { isPlainLink } from '../../formats/action-link.js';
import { feedByName, isNamedAsLog } from '../../formats/feed.js';
import { findPostDate } from '../../formats/feed-post.js';
import { itemKind } from '../../formats/gopher-types.js';
import { decodeToText } from '../../formats/percent.js';
import { namesFolder } from '../../formats/scope.js';
import { barePath, pageNameOf } from '../../formats/site.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { typeByName } from '../search/entries.js';
import { wordsOf } from '../search/terms.js';
import type { SeenLink, SeenPages, Topic } from './seen-pages.js';

/** So many of the best results are opened, for their passages. The last requests are kept for them. */
const RESULTS_OPENED = 3;
const RESULTS_WEIGHED = 40;
/** A link that has this share of the question's words is worth opening at once. */
const PROMISING_SHARE = 0.5;
/** How likely a link is to be a list, by its look. */
const LIST = { log: 3, folder: 2, maybe: 1, unlikely: 0.25, no: 0 } as const;
/** A section has a short name, and a post a long one. */
const MAX_SECTION_WORDS = 3;
const LIST_LABEL = /\b(?:archives?|articles|older|all|index|contents|site ?map|page \d+)\b/i;

/** Chooses links for one question. The library ranks them, and this weighs a page to read against a list to read. */
export class LinkChooser {
  readonly #seen: SeenPages;
  readonly #topic: Topic;
  readonly #promises = new Map<SeenLink, number>();

  constructor(seen: SeenPages) {
    this.#seen = seen;
    this.#topic = seen.topic;
  }

  /** Undefined when there is no reason to go on. */
  next(requestsLeft: number): SeenLink | undefined {
    const { results } = this.#seen.index.search(this.#topic.words.join(' '), { limit: RESULTS_WEIGHED });
    const ranked = results.flatMap(({ url }) => this.#seen.linkTo(parseUrl(url)) ?? []);
    const best = ranked.slice(0, RESULTS_OPENED).filter(isOpenable);
    if (requestsLeft <= best.length) return best[0];
    const promising = best.find((link) => this.#isPromising(link));
    if (promising) return promising;

    const likeliest = this.#likeliest();
    const promise = likeliest ? this.#promiseOf(likeliest) : 0;
    // A page that is named for the question and has most of its words ends the look, unless a log may hold more.
    const missing = results[0]?.missing.length ?? 0;
    const [first] = ranked;
    const isAnswered =
      first && this.#isPromising(first) && !this.#seen.isList(first) && missing <= this.#topic.words.length / 3;
    if (isAnswered) return promise >= LIST.log ? likeliest : best[0];
    return promise >= LIST.maybe ? likeliest : (ranked.find(isOpenable) ?? likeliest);
  }

  #likeliest(): SeenLink | undefined {
    const unopened = this.#seen.links.filter(isOpenable);
    return unopened.sort((a, b) => this.#promiseOf(b) - this.#promiseOf(a))[0];
  }

  #isPromising(link: SeenLink): boolean {
    return this.#topic.shareIn(nameOf(link)) >= PROMISING_SHARE;
  }

  /** How likely a link is to lead on to the answer: by its look, by the question's words in and near it, and by its depth. */
  #promiseOf(link: SeenLink): number {
    let promise = this.#promises.get(link);
    if (promise === undefined) {
      const match =
        2 * this.#topic.shareIn(nameOf(link)) + this.#topic.shareIn(`${link.context} ${link.from?.label ?? ''}`);
      const depth = barePath(link.url.path).split('/').length - barePath(this.#seen.scope.path).split('/').length;
      promise = (listLikelihood(link) * (1 + 4 * match) + match / 4) / Math.sqrt(Math.max(1, depth));
      this.#promises.set(link, promise);
    }
    return promise;
  }
}

function listLikelihood({ url, label }: SeenLink): number {
  if (feedByName(url.path) === 'xml') return LIST.maybe;
  const name = pageNameOf(url.path).replace(/\.\w+$/, '');
  if (typeByName(url) === 'text' || findPostDate(label) !== null || findPostDate(name) !== null) return LIST.no;
  const isShort = (text: string): boolean => wordsOf(text).length <= MAX_SECTION_WORDS;
  if (isShort(name) && isNamedAsLog(url.path)) return LIST.log;
  if (isShort(label) && (isNamedAsLog(label) || LIST_LABEL.test(label))) return LIST.log;
  if (namesFolder(url) && isShort(name)) return LIST.folder;
  return isShort(name) && isShort(label) ? LIST.maybe : LIST.unlikely;
}

/** A label such as "Write a post" may be a title or a form. Its link is listed, and not opened on a guess. */
function isOpenable({ url, label, state }: SeenLink): boolean {
  return state === 'new' && isPlainLink(url, label) && mayBeText(url);
}

/** False for a download, by its item type or its name. */
export function mayBeText(url: SiteUrl): boolean {
  if (url.scheme === 'gopher') return ['menu', 'text'].includes(itemKind(url.type));
  return ['gemtext', 'text'].includes(typeByName(url)) || namesFolder(url) || feedByName(url.path) !== null;
}

function nameOf({ url, label }: SeenLink): string {
  return `${label} ${decodeToText(url.path)}`;
}
