// What a page scores by: BM25F for each word, and gains for words that stand together, for every keyword and for a name.
import type { Pair, Scoring, Signal } from './best-pages.js';
import { formsOf } from './fold.js';
import { Finder, type IdList, intersection, NO_IDS, sharedIndexes, union, where } from './id-list.js';
import type { MatchStore } from './match-store.js';
import type { Matcher, WordEvidence } from './matcher.js';
import { MOST_LINKING_SITES, type PageFacts } from './page-facts.js';
import type { PostingList } from './posting-list.js';
import type { QueryWord } from './query.js';
import { FixedSignal, WordSignal } from './signals.js';
import { frontPagesNamedBy } from './site-name.js';

/** A front page that a word names, in its title, its opening, its host or the links to it, gains this share of its worth. */
const NAME_BONUS = 0.4;
/** A page with "cats" gains this share over one with only "cat". For a common word it is not worth reading another list. */
const SPELLING_BONUS = 0.1;
const MOST_PAGES_FOR_SPELLING = 2000;
/** Two words that stand together add this share of the lesser one's worth. */
const PAIR_BONUS = 0.3;
/** A query this short may be a title or a saying. In a longer one, small words are not worth the time that they take. */
const SHORT_QUERY = 4;
/** However common a small word is, it was typed, and a page that lacks it is less likely the one. */
const LEAST_SMALL_WORD_WORTH = 1.5;
/** All the words round a topic are together worth at most this share of it. */
const MOST_FOR_OTHER_WORDS = 0.25;
/** A title plainly names what was meant if it has two of the keywords, or this share of their worth. */
const PLAINLY_MEANT = 0.75;
/** A path gives a word less emphasis than this, and so does a first sentence that stands in for a title. */
const TITLE_EMPHASIS = 3;
/** Neighbours that are further apart than this are no pair. */
const MAX_PAIR_DISTANCE = 4;
/** Rarity is reckoned as if so many more pages lacked the word. In a tiny library, a word of every page is not common. */
const UNSEEN_PAGES = 10;
const PAGES_SAMPLED = 200;
const MOST_USES_COUNTED = 8;
/** Each of these is more than all that come before it can earn. A date's milliseconds are added to the last. */
const GAINS = { everyKeyword: 1e4, named: 1e5, dated: 1e13 };

export interface QueryScoring extends Scoring {
  /** The pages that the query names, by their URL or their site's name. They may have none of its words. */
  readonly named: IdList;
}

interface WeighedWord extends QueryWord, WordEvidence {
  /** The most that a page can gain by having it. */
  readonly worth: number;
}

export function scoringOf(matcher: Matcher): QueryScoring {
  const { store, query } = matcher;
  const words = weighedWords(matcher);
  const topic = words.filter(({ role }) => role === 'topic');
  const urls = query.groups.flat().filter(({ kind }) => kind === 'page');
  const named = union([...urls.map((clause) => matcher.passing(clause)), namedByTitles(matcher, topic)]);
  const meant = query.isKeywords ? union([wholeMatches(matcher), plainlyMeant(words)]) : NO_IDS;
  const signals = [
    ...words.map((word) => new WordSignal(store, word, word.worth)),
    ...topic.map((word) => new FixedSignal(frontPagesCalled(store.facts, word), NAME_BONUS * word.worth)),
    ...topic.map((word) => new FixedSignal(speltAsTyped(store, word), SPELLING_BONUS * word.worth)),
    new FixedSignal(named, GAINS.named),
    ...(words.length === 0 ? [byStanding(store.facts, matcher.matches())] : []),
    ...(query.isNewestFirst ? [byDate(store.facts, wholeMatches(matcher))] : []),
    new FixedSignal(meant, GAINS.everyKeyword),
  ];
  return { signals: signals.filter(({ ids }) => ids.length > 0), pairs: pairsOf(words), named };
}

/** The newest page gains most, and one with no date gains nothing. */
function byDate(facts: PageFacts, ids: IdList): Signal {
  const dated = facts.dated();
  const indexes = sharedIndexes(dated.ids, ids);
  const datedIds = indexes.map((index) => dated.ids[index] as number);
  const gains = new Float64Array(indexes).map((index) => GAINS.dated + (dated.times[index] as number));
  return new FixedSignal(datedIds, gains);
}

/** For a query that has only filters. */
function byStanding(facts: PageFacts, ids: IdList): Signal {
  const gainOf = (id: number): number => 1 + facts.linkingSites(id) + (facts.isFrontPage(id) ? MOST_LINKING_SITES : 0);
  return new FixedSignal(ids, new Float64Array(ids).map(gainOf));
}

function speltAsTyped(store: MatchStore, { word, ids }: WeighedWord): IdList {
  const { spelling } = formsOf(word);
  return spelling && ids.length <= MOST_PAGES_FOR_SPELLING ? store.withSpelling(spelling) : NO_IDS;
}

function frontPagesCalled({ frontPages }: PageFacts, word: WeighedWord): IdList {
  return union([intersection([frontPages, word.linked.ids]), withEmphasis(frontPages, word, 1)]);
}

/** The pages that have all of some words in their title. */
function titledWith(words: readonly WordEvidence[]): IdList {
  const [rarest, ...others] = words.toSorted((a, b) => a.ids.length - b.ids.length);
  if (!rarest) return NO_IDS;
  const { ids, emphasis } = rarest;
  const titled: number[] = [];
  for (let index = 0; index < ids.length; index++) {
    if ((emphasis[index] as number) >= TITLE_EMPHASIS) titled.push(ids[index] as number);
  }
  return others.reduce<IdList>((left, word) => withEmphasis(left, word, TITLE_EMPHASIS), Int32Array.from(titled));
}

/** Those of the pages in which the word has at least so much emphasis. */
function withEmphasis(pages: IdList, { ids, emphasis }: WordEvidence, least: number): IdList {
  const inWord = new Finder(ids);
  return where(pages, (id) => (emphasis[inWord.indexOf(id)] ?? 0) >= least);
}

function namedByTitles(matcher: Matcher, topic: readonly WeighedWord[]): IdList {
  if (!matcher.query.isKeywords) return NO_IDS;
  const name = topic.map(({ word }) => word);
  return frontPagesNamedBy(matcher, name, titledWith(topic));
}

/** The pages with every word, leaving aside words that no page has. */
function wholeMatches(matcher: Matcher): IdList {
  const found = matcher.query.groups.filter((group) => matcher.withAny(group).length > 0);
  return found.length === matcher.query.groups.length ? matcher.matches() : matcher.withAll(found);
}

function plainlyMeant(words: readonly WeighedWord[]): IdList {
  const keywords = words.length > 1 ? words.filter(({ role, clause }) => role === 'topic' && !clause.isBinding) : [];
  const least = PLAINLY_MEANT * worthOf(words);
  const enough = keywords.flatMap((word, index) => {
    if (word.worth >= least) return [[word]];
    const later = words.length > 2 ? keywords.slice(index + 1) : [];
    return later.filter(({ clause }) => clause !== word.clause).map((other) => [word, other]);
  });
  return union(enough.map(titledWith));
}

function weighedWords(matcher: Matcher): WeighedWord[] {
  const { words } = matcher.query;
  const weighed = words
    .filter(({ role }) => role !== 'small' || words.length <= SHORT_QUERY)
    .map((word) => {
      const evidence = matcher.evidenceOf(word);
      const worth = rarityOf(evidence.ids.length, matcher.store.visible.ids.length) * repetitionOf(evidence.lists);
      return { ...word, ...evidence, worth: word.role === 'small' ? Math.max(worth, LEAST_SMALL_WORD_WORTH) : worth };
    })
    .filter(({ ids }) => ids.length > 0);
  const topic = weighed.filter(({ role }) => role === 'topic');
  const others = weighed.filter(({ role }) => role !== 'topic');
  // Where no page has the topic, the other words keep their worth.
  const scale = Math.min(1, (MOST_FOR_OTHER_WORDS * worthOf(topic)) / worthOf(others)) || 1;
  return weighed.map((word) => (word.role === 'topic' ? word : { ...word, worth: word.worth * scale }));
}

function worthOf(words: readonly WeighedWord[]): number {
  return words.reduce((sum, { worth }) => sum + worth, 0);
}

function rarityOf(pagesWithWord: number, pages: number): number {
  return Math.log(1 + (pages + UNSEEN_PAGES - pagesWithWord + 0.5) / (pagesWithWord + 0.5));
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
      uses += Math.min(list.mentions[index] as number, MOST_USES_COUNTED) + Math.min(list.emphasis[index] as number, 1);
    }
  }
  return Math.sqrt(uses / pages);
}

function pairsOf(words: readonly WeighedWord[]): Pair[] {
  return words.slice(1).flatMap((second, index) => {
    const first = words[index] as WeighedWord;
    const distance = second.position - first.position;
    const isIn = (id: number): boolean =>
      first.lists.some((a) =>
        second.lists.some((b) => {
          const [inA, inB] = [a.indexOf(id), b.indexOf(id)];
          return inA >= 0 && inB >= 0 && a.isFollowedBy(inA, b, inB, distance);
        }),
      );
    const gain = PAIR_BONUS * Math.min(first.worth, second.worth);
    return distance > MAX_PAIR_DISTANCE ? [] : { gain, isIn };
  });
}
