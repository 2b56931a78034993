// Which link a person with a question would open next.
import { feedByName, kindByName } from '../../formats/feed.js';
import { findPostDate } from '../../formats/feed-post.js';
import { namesFolder } from '../../formats/scope.js';
import { barePath, pageNameOf } from '../../formats/site.js';
import { parseUrl } from '../../formats/url.js';
import { typeByName } from '../search/entries.js';
import { wordsOf } from '../search/terms.js';
import type { SeenLink, SeenPages } from './seen-pages.js';
import type { Match } from './topic.js';

/** So many of the best results are opened, for their passages. The last requests are kept for them. */
const RESULTS_OPENED = 3;
const RESULTS_WEIGHED = 20;
/** Shares of the question that a result's link has: worth a last request, worth opening at once, and named for it. */
const SHARE = { some: 0.15, promising: 0.3, named: 0.5 } as const;
/** How likely a link is to be a list, by its look. */
const LIST = { log: 3, folder: 2, maybe: 1, unlikely: 0.25, no: 0 } as const;
/** What the question's words are worth on the same scale, in a list's name or a page's. Beside a link, they are worth half. */
const WORTH = { inList: 8, inPage: 3 } as const;
/** A section has a short name, and a post a long one. */
const MAX_SECTION_WORDS = 3;
const MIN_LIST_LINKS = 2;
/** A link is this many times likelier to be a list where all its like have been. */
const BESIDE_A_LIST = 1.5;

/** Chooses links for one question. The library ranks them, and this weighs a page to read against a list to read. */
export class LinkChooser {
  readonly #seen: SeenPages;
  readonly #looks = new Map<SeenLink, number>();

  constructor(seen: SeenPages) {
    this.#seen = seen;
  }

  /** Undefined when there is no reason to go on. */
  next(requestsLeft: number): SeenLink | undefined {
    const { topic, index, links } = this.#seen;
    const matchOf = ({ inName, inText }: SeenLink): Match => topic.bestOf([inName, inText]);
    const shareOf = topic.shareAmong(links.map(matchOf));
    const { results } = index.search(topic.words.join(' '), { limit: RESULTS_WEIGHED });
    const ranked = results.flatMap(({ url }) => this.#seen.linkTo(parseUrl(url)) ?? []);
    const [first] = ranked;
    const isWorthOpening = (link: SeenLink): boolean => link === first || shareOf(link.inName) >= SHARE.some;
    const best = ranked.slice(0, RESULTS_OPENED).filter(isOpenable).filter(isWorthOpening);
    if (requestsLeft <= best.length) return best[0];
    const promising = best.find((link) => shareOf(link.inName) >= SHARE.promising);
    if (promising) return promising;

    const others = links
      .filter(isOpenable)
      .map((link) => ({ link, promise: this.#promiseOf(link, shareOf) }))
      .sort((a, b) => b.promise - a.promise);
    if (!first || isList(first) || shareOf(first.inName) < SHARE.named) return others[0]?.link;
    const missing = matchOf(first).filter((match) => match === 0).length;
    if (missing > topic.words.length / 3) return others[0]?.link;

    // The first result is likely the answer. A log may hold more, and a list on the topic may hold a page with every word.
    const lists = others.filter(({ link }) => this.#lookOf(link) >= LIST.maybe);
    const list = lists.find(({ link, promise }) => promise >= LIST.log || (missing > 0 && shareOf(link.inName) > 0));
    return list?.link ?? best[0];
  }

  /** How likely a link is to be the answer, or to lead on to it. */
  #promiseOf(link: SeenLink, shareOf: (match: Match) => number): number {
    const share = shareOf(link.inName) + shareOf(link.nearby) / 2;
    const depth = barePath(link.url.path).split('/').length - barePath(this.#seen.scope.path).split('/').length;
    const asList = (this.#listLikelihood(link) * (1 + WORTH.inList * share)) / Math.sqrt(Math.max(1, depth));
    // The less a label says, the less it matters that it lacks the question's words.
    const unsaid = LIST.unlikely / (1 + (link.label.match(/\p{L}{3,}/gu)?.length ?? 0));
    return asList + WORTH.inPage * share + unsaid;
  }

  /** By its look, and by whether those were lists that stand beside it and look the same. */
  #listLikelihood(link: SeenLink): number {
    const look = this.#lookOf(link);
    const alike = (link.from?.opened ?? []).filter((other) => this.#lookOf(other) === look);
    return (look * (1 + BESIDE_A_LIST * alike.filter(isList).length)) / (1 + alike.length);
  }

  #lookOf(link: SeenLink): number {
    const look = this.#looks.get(link) ?? lookOf(link);
    this.#looks.set(link, look);
    return look;
  }
}

function lookOf({ url, label }: SeenLink): number {
  if (feedByName(url.path) === 'xml') return LIST.maybe;
  const name = pageNameOf(url.path).replace(/\.\w+$/, '');
  if (typeByName(url) === 'text' || findPostDate(label) !== null || findPostDate(name) !== null) return LIST.no;
  const isShort = (text: string): boolean => wordsOf(text).length <= MAX_SECTION_WORDS;
  const kind = kindByName([name, label].filter(isShort).join(' '));
  if (kind === 'page') return LIST.unlikely;
  if (kind || /^20\d\d$/.test(name)) return LIST.log;
  if (namesFolder(url) && isShort(name)) return LIST.folder;
  return isShort(name) && isShort(label) ? LIST.maybe : LIST.unlikely;
}

function isOpenable({ state, isGuessable }: SeenLink): boolean {
  return state === 'new' && isGuessable;
}

function isList({ newLinks }: SeenLink): boolean {
  return newLinks >= MIN_LIST_LINKS;
}
