// What a page scores by: BM25F for each word, and gains for words that stand together, for every keyword and for a name.
import type { Pair, Scoring, Signal } from './best-pages.js';
import { type IdList, intersection, overlapOf, seek, union } from './id-list.js';
import type { MatchStore } from './match-store.js';
import type { Matcher, WordEvidence } from './matcher.js';
import { LENGTHS, MOST_LINKING_SITES, type PageFacts } from './page-facts.js';
import type { PostingList } from './postings.js';
import type { QueryWord } from './query.js';
import { frontPagesNamedByTitles } from './site-name.js';

/** BM25's k1 and b. */
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
/** One link with the word in its text is worth this many mentions, and each doubling of such links as many again. */
const LINK_MENTIONS = 3;
/** A front page that a word names, in its title, its opening, its host or the links to it, gains this share of its worth. */
const NAME_BONUS = 0.4;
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

/** Links from other sites multiply a word's mentions: by 1.2 for one site, and by 2 for the most that count. */
const LINK_BOOSTS = Float64Array.from({ length: MOST_LINKING_SITES + 1 }, (_, sites) => (1 + sites) ** (1 / 4));

export interface QueryScoring extends Scoring {
  /** The pages that the query names, by their URL or their site's name. They may have none of its words. */
  readonly named: IdList;
}

interface WeighedWord extends QueryWord, WordEvidence {
  /** The most that a page can gain by having it. */
  readonly worth: number;
}

interface ScoredWord extends WeighedWord, Signal {
  /** The pages that have it in their title. */
  readonly titled: IdList;
}

export function scoringOf(matcher: Matcher): QueryScoring {
  const { store, query } = matcher;
  const words = weighedWords(matcher).map((word) => scored(store, word));
  const topic = words.filter(({ role }) => role === 'topic');
  const urls = query.groups.flat().filter(({ kind }) => kind === 'page');
  const byName = query.isSentence ? [] : [frontPagesNamedByTitles(matcher, topic)];
  const named = union([...urls.map((clause) => matcher.passing(clause)), ...byName]);
  const signals = [...words, evenly(named, GAINS.named)];
  if (words.length === 0) signals.push(byStanding(store.facts, matcher.matches()));
  if (query.isNewestFirst) signals.push(byDate(store.facts, wholeMatches(matcher)));
  if (!query.isSentence) signals.push(evenly(union([wholeMatches(matcher), plainlyMeant(words)]), GAINS.everyKeyword));
  return { signals, pairs: pairsOf(words), named };
}

/** The newest page gains most, and one with no date gains nothing. */
export function byDate(facts: PageFacts, ids: IdList): Signal {
  const dated = facts.dated();
  const { left } = overlapOf(dated.ids, ids);
  return {
    ids: left.map((index) => dated.ids[index] as number),
    gains: Float64Array.from(left, (index) => GAINS.dated + (dated.times[index] as number)),
  };
}

/** For a query that has only filters. */
function byStanding(facts: PageFacts, ids: IdList): Signal {
  const standingOf = (id: number): number =>
    1 + facts.linkingSites(id) + (facts.isFrontPage(id) ? MOST_LINKING_SITES : 0);
  return { ids, gains: Float32Array.from(ids, standingOf) };
}

function evenly(ids: IdList, gain: number): Signal {
  return { ids, gains: new Float32Array(ids.length).fill(gain) };
}

/** The pages with every word, leaving aside words that no page has. */
function wholeMatches(matcher: Matcher): IdList {
  const found = matcher.query.groups.filter((group) => matcher.withAny(group).length > 0);
  return found.length === matcher.query.groups.length ? matcher.matches() : matcher.withAll(found);
}

function plainlyMeant(words: readonly ScoredWord[]): IdList {
  const keywords = words.filter(({ role, clause }) => role === 'topic' && !clause.isBinding);
  const least = PLAINLY_MEANT * worthOf(words);
  return union(
    keywords.flatMap(({ titled, worth, clause }, index) => {
      const later = keywords.slice(index + 1).filter((other) => other.clause !== clause);
      return worth >= least ? titled : later.map((other) => intersection([titled, other.titled]));
    }),
  );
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
  const [topic, others] = [
    weighed.filter(({ role }) => role === 'topic'),
    weighed.filter(({ role }) => role !== 'topic'),
  ];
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
      uses += Math.min(list.mentions(index), MOST_USES_COUNTED) + Math.min(list.emphasis(index), 1);
    }
  }
  return Math.sqrt(uses / pages);
}

function scored({ facts, visible }: MatchStore, word: WeighedWord): ScoredWord {
  const { ids, lists, linked, worth, role } = word;
  const perMention = LENGTHS.map((words) => 1 / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * words) / visible.averageLength));
  const gains = new Float32Array(ids.length);
  const [titled, named] = [new Set<number>(), new Set<number>()];
  // A page that has a word in several forms has it in several lists, and the best of them counts.
  for (const list of lists) {
    for (let index = 0, place = 0; index < list.ids.length; index++) {
      const id = list.ids[index] as number;
      while ((ids[place] as number) < id) place++;
      const emphasis = list.emphasis(index);
      const weight = emphasis + list.mentions(index) * (perMention[facts.lengthCode(id)] as number);
      gains[place] = Math.max(gains[place] as number, weight);
      if (emphasis >= TITLE_EMPHASIS) titled.add(id);
      if (emphasis > 0 && facts.isFrontPage(id)) named.add(place);
    }
  }
  for (const [index, place] of overlapOf(linked.ids, ids).right.entries()) {
    gains[place] = (gains[place] as number) + LINK_MENTIONS * Math.log2(1 + (linked.links[index] as number));
    if (facts.isFrontPage(ids[place] as number)) named.add(place);
  }
  for (let place = 0; place < ids.length; place++) {
    const weight = (gains[place] as number) * (LINK_BOOSTS[facts.linkingSites(ids[place] as number)] as number);
    gains[place] = (worth * weight) / (weight + SATURATION);
  }
  for (const place of role === 'topic' ? named : []) gains[place] = (gains[place] as number) + NAME_BONUS * worth;
  return { ...word, gains, titled: Int32Array.from(titled).sort() };
}

function pairsOf(words: readonly ScoredWord[]): Pair[] {
  return words.slice(1).flatMap((second, index) => {
    const first = words[index] as ScoredWord;
    const distance = second.position - first.position;
    const isIn = (id: number): boolean =>
      first.lists.some((a) =>
        second.lists.some((b) => {
          const [inA, inB] = [seek(a.ids, id), seek(b.ids, id)];
          return a.ids[inA] === id && b.ids[inB] === id && a.isFollowedBy(inA, b, inB, distance);
        }),
      );
    const gain = PAIR_BONUS * Math.min(first.worth, second.worth);
    return distance > MAX_PAIR_DISTANCE ? [] : { signals: [index, index + 1] as const, gain, isIn };
  });
}
