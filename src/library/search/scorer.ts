// Scores every match, by BM25F with a bonus for words that stand together as they were typed.
import { type IdList, type Overlap, overlapOf } from './id-list.js';
import type { Matcher } from './matcher.js';
import { LENGTHS, MOST_LINKING_SITES, type PageFacts } from './page-facts.js';
import type { PostingList } from './postings.js';
import type { QueryWord } from './query.js';

/** BM25's k1 and b. */
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
/** One link with the word in its text is worth this many mentions, and each doubling of such links as many again. */
const LINK_MENTIONS = 3;
/** A front page that a word names, in its title, its host or the links to it, gains this share of the word's rarity. */
const NAME_BONUS = 0.4;
/** Two words that stand together add this share of the commoner one's rarity. */
const PAIR_BONUS = 0.3;
/** A query this short may be a title or a saying. In a longer one, small words are not worth the time that they take. */
const SHORT_QUERY = 4;
/** However common a small word is, it was typed, and a page that lacks it is less likely the one. */
const LEAST_SMALL_WORD_RARITY = 1.5;
/** Neighbours that are further apart than this are no pair. */
const MAX_PAIR_DISTANCE = 4;
const PAGES_SAMPLED = 200;
const MOST_USES_COUNTED = 8;
/** More than any words can earn. */
const NAMED_PAGE_SCORE = 10_000;

/** Links from other sites multiply a word's mentions: by 1.2 for one site, and by 2 for the most that count. */
const LINK_BOOSTS = Array.from({ length: MOST_LINKING_SITES + 1 }, (_, sites) => (1 + sites) ** (1 / 4));

/** A list, with where its postings are among the pages that are scored. */
interface PlacedList extends Overlap {
  readonly list: PostingList;
}

interface ScoredWord {
  readonly position: number;
  readonly rarity: number;
  readonly lists: readonly PlacedList[];
}

/** A score for each id. Small words count only `withSmallWords`: they would favour chatter among pages that lack a word. */
export function scoresOf(matcher: Matcher, ids: IdList, withSmallWords: boolean): Float64Array {
  const scorer = new Scorer(matcher, ids);
  if (ids.length < 2) return scorer.scores;
  const { words, groups } = matcher.query;
  const chief = words.filter(({ isSmall }) => !isSmall);
  const scored = (withSmallWords && (words.length <= SHORT_QUERY || chief.length === 1) ? words : chief).map((word) =>
    scorer.addWord(word),
  );
  for (const [index, word] of scored.slice(1).entries()) scorer.addPair(scored[index] as ScoredWord, word);
  if (words.length === 0) scorer.addStanding();
  for (const clause of groups.flat())
    if (clause.kind === 'page') scorer.addTo(matcher.passing(clause), NAMED_PAGE_SCORE);
  return scorer.scores;
}

/** The scores with the newest page first, and then those with no date. */
export function byDate(facts: PageFacts, ids: IdList, scores: Float64Array): Float64Array {
  const dated = facts.dated();
  const { left, right } = overlapOf(dated.ids, ids);
  // Below 1, a score only orders the pages of one date.
  const dates = scores.map((score) => score / (1 + score));
  for (const [index, place] of right.entries()) {
    dates[place] = (dates[place] as number) + (dated.times[left[index] as number] as number) / 1000;
  }
  return dates;
}

function rarityOf(pagesWithWord: number, pages: number): number {
  return Math.log(1 + (Math.max(0, pages - pagesWithWord) + 0.5) / (pagesWithWord + 0.5));
}

/**
 * A page repeats the words that it is about. So a word that pages tend to repeat says more than an equally rare one
 * that they use in passing, such as "possible" or "anyone". This is the root of its usual count, and 1 at the least.
 */
function repetitionOf(lists: readonly PostingList[]): number {
  // As if two more pages had it once, so that one page does not decide.
  let [uses, pages] = [2, 2];
  for (const list of lists) {
    const step = Math.ceil(list.ids.length / PAGES_SAMPLED);
    for (let index = 0; index < list.ids.length; index += step, pages++) {
      const emphasis = list.weight(index, 0);
      uses += Math.min(list.weight(index, 1) - emphasis, MOST_USES_COUNTED) + Math.min(emphasis, 1);
    }
  }
  return Math.sqrt(uses / pages);
}

class Scorer {
  readonly scores: Float64Array;
  readonly #matcher: Matcher;
  readonly #facts: PageFacts;
  readonly #ids: IdList;
  /** What one mention weighs, by the page's length code. */
  readonly #perMention: readonly number[];
  /** The weight of the word in hand, in each page. It is all zeros between words. */
  readonly #weights: Float64Array;

  constructor(matcher: Matcher, ids: IdList) {
    const { facts } = matcher.store;
    this.scores = new Float64Array(ids.length);
    this.#matcher = matcher;
    this.#facts = facts;
    this.#ids = ids;
    this.#perMention = LENGTHS.map((words) => 1 / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * words) / facts.averageLength));
    this.#weights = new Float64Array(ids.length);
  }

  addWord({ word, isSmall, position }: QueryWord): ScoredWord {
    const found = this.#matcher.word(word);
    const linked = isSmall ? null : this.#matcher.linkedBy(word);
    const pages = Math.max(found.ids.length, linked?.ids.length ?? 0);
    const rarity = rarityOf(pages, this.#facts.pages) * repetitionOf(found.lists);
    const lists = found.lists.map((list) => ({ list, ...overlapOf(list.ids, this.#ids) }));
    const named = new Set<number>();
    for (const list of lists) this.#weigh(list, named);
    const { left, right } = overlapOf(linked?.ids ?? new Int32Array(), this.#ids);
    for (const [index, place] of right.entries()) {
      const links = linked?.links[left[index] as number] as number;
      this.#weights[place] = (this.#weights[place] as number) + LINK_MENTIONS * Math.log2(1 + links);
      if (this.#facts.isFrontPage(this.#ids[place] as number)) named.add(place);
    }
    const worth = isSmall ? Math.max(rarity, LEAST_SMALL_WORD_RARITY) : rarity;
    for (const places of [...lists.map((list) => list.right), right]) this.#saturate(places, worth);
    for (const place of isSmall ? [] : named) this.scores[place] = (this.scores[place] as number) + NAME_BONUS * rarity;
    return { position, rarity, lists };
  }

  addPair(first: ScoredWord, second: ScoredWord): void {
    const distance = second.position - first.position;
    if (distance > MAX_PAIR_DISTANCE) return;
    const bonus = PAIR_BONUS * Math.min(first.rarity, second.rarity);
    const together: number[] = [];
    for (const [a, b] of first.lists.flatMap((a) => second.lists.map((b) => [a, b] as const))) {
      const { left, right } = overlapOf(a.right, b.right);
      for (let index = 0; index < left.length; index++) {
        const i = left[index] as number;
        const inB = b.left[right[index] as number] as number;
        if (a.list.isFollowedBy(a.left[i] as number, b.list, inB, distance)) together.push(a.right[i] as number);
      }
    }
    const isFoundOnce = first.lists.length * second.lists.length === 1;
    for (const place of isFoundOnce ? together : new Set(together)) {
      this.scores[place] = (this.scores[place] as number) + bonus;
    }
  }

  /** For a query that has only filters. */
  addStanding(): void {
    const facts = this.#facts;
    for (const [place, id] of this.#ids.entries()) {
      this.scores[place] = facts.linkingSites(id) + (facts.isFrontPage(id) ? MOST_LINKING_SITES : 0);
    }
  }

  addTo(ids: IdList, score: number): void {
    for (const place of overlapOf(ids, this.#ids).right) this.scores[place] = (this.scores[place] as number) + score;
  }

  /** A page that has a word in several forms has it in several lists, and the best of them counts. */
  #weigh({ list, left, right }: PlacedList, named: Set<number>): void {
    const [facts, weights] = [this.#facts, this.#weights];
    for (let index = 0; index < right.length; index++) {
      const place = right[index] as number;
      const id = this.#ids[place] as number;
      const weight = list.weight(left[index] as number, this.#perMention[facts.lengthCode(id)] as number);
      if (weight > (weights[place] as number)) weights[place] = weight;
      if (facts.isFrontPage(id) && list.weight(left[index] as number, 0) > 0) named.add(place);
    }
  }

  #saturate(places: Int32Array, rarity: number): void {
    const [scores, weights] = [this.scores, this.#weights];
    for (let index = 0; index < places.length; index++) {
      const place = places[index] as number;
      const boost = LINK_BOOSTS[this.#facts.linkingSites(this.#ids[place] as number)] as number;
      const weight = (weights[place] as number) * boost;
      scores[place] = (scores[place] as number) + (rarity * weight) / (weight + SATURATION);
      weights[place] = 0;
    }
  }
}
