import type { Clause, Test } from './clauses.js';
import { joinedForms, splitForms } from './compounds.js';
import { fold, formsOf } from './fold.js';
import { type IdList, intersection, NO_IDS, union, where, without } from './id-list.js';
import type { LinkedPages, MatchStore } from './match-store.js';
import { bestUses, followed, type PostingList, type WordUses } from './posting-list.js';
import { TITLE_START } from './postings.js';
import type { Query, QueryWord } from './query.js';
import { UNORDERED } from './tags.js';

/** A word that is in more pages than this is not looked for in two parts. */
const MOST_PAGES_TO_SPLIT = 20;

/** Where a word is found. There is a list for each of its forms that the index has. */
export interface WordMatches {
  readonly lists: readonly PostingList[];
  readonly ids: IdList;
}

/** A clause's words as some page has them: joined, apart, or with an ending that the stemmer misses. */
interface Compound extends WordMatches {
  readonly words: readonly string[];
}

/** All that counts for a word of the query. Its `ids` take in the pages that only links call so. */
export interface WordEvidence extends WordMatches, WordUses {
  readonly linked: LinkedPages;
}

/** Finds the pages that have the parts of one query. */
export class Matcher {
  readonly store: MatchStore;
  readonly query: Query;

  constructor(store: MatchStore, query: Query) {
    this.store = store;
    this.query = query;
  }

  /** The pages that have all of the query. */
  readonly matches: () => IdList = once(() => without(this.withAll(this.query.groups), this.excluded()));

  readonly excluded: () => IdList = once(() => union(this.query.excluded.map((clause) => this.passing(clause))));

  withAll(groups: Query['groups']): IdList {
    return groups.length === 0 ? NO_IDS : intersection(groups.map((group) => this.withAny(group)));
  }

  readonly withAny: (group: readonly Clause[]) => IdList = once((group) =>
    union(
      group.flatMap((clause) => {
        const [word, another] =
          clause.kind === 'phrase' ? this.query.words.filter((each) => each.clause === clause) : [];
        if (word && !another) return this.evidenceOf(word).ids;
        return [this.passing(clause), ...this.compoundsOf(clause).map(({ ids }) => ids)];
      }),
    ),
  );

  readonly evidenceOf: (word: QueryWord) => WordEvidence = once(({ word, role, clause }) => {
    const forms = [this.#word(word), ...(role === 'small' ? [] : this.compoundsOf(clause))];
    const linked = role === 'small' ? { ids: NO_IDS, links: [] } : this.store.linkedBy(this.#termsFor(word));
    const lists = forms.flatMap((form) => form.lists);
    const ids = union([linked, ...forms].map((each) => each.ids));
    const { mentions, emphasis } = bestUses(ids, lists);
    return { ids, mentions, emphasis, lists, linked };
  });

  readonly compoundsOf: (clause: Clause) => Compound[] = once((clause) => {
    if (clause.kind !== 'phrase' || clause.isBinding) return [];
    const joined = joinedForms(clause, this.query.words).map((word) => ({ ...this.#word(word), words: [word] }));
    const [word, another] = clause.words;
    const apart = word && !another && this.#word(word).ids.length <= MOST_PAGES_TO_SPLIT ? this.#apart(word) : [];
    const inflected = word && !another ? this.#otherNumber(word) : [];
    return [...joined, ...apart, ...inflected].filter(({ ids }) => ids.length > 0);
  });

  /** By the page alone, and just as it was typed. What others call a page never excludes it. */
  passing(test: Test): IdList {
    switch (test.kind) {
      case 'phrase':
        return this.#withPhrase(test.words, test.parts);
      case 'title':
        return inOrder(test.words.map(this.#word), TITLE_START);
      case 'tags':
        return inOrder(test.tags.map((tag) => this.#withTerms([tag])));
      case 'site':
        return this.store.within(test.scope);
      case 'page':
        return this.store.at(test.url);
      case 'dates':
        return this.store.postedBetween(test.from, test.to);
      case 'all':
        return intersection(test.clauses.map((clause) => this.passing(clause)));
      case 'invalid':
        return NO_IDS;
    }
  }

  #withPhrase(words: readonly string[], parts: readonly (readonly string[])[]): IdList {
    const ordered = inOrder(words.map(this.#word));
    if (parts.length < 2) return ordered;
    const unordered = [this.store.listOf(UNORDERED).ids, ...parts.map((part) => inOrder(part.map(this.#word)))];
    return union([ordered, intersection(unordered)]);
  }

  /** The rarer of the two parts stands for both. */
  #apart(word: string): Compound[] {
    const splits = splitForms(word);
    const held = new Set(this.store.postings.termsAmong(splits.flat().map((part) => formsOf(part).term)));
    return splits
      .filter((parts) => parts.every((part) => held.has(formsOf(part).term)))
      .map((words) => {
        const [first, second] = [this.#word(words[0]), this.#word(words[1])];
        // By its stem alone, "raisin" would find "raised in".
        const { spelling } = formsOf(words[0]);
        const ids = intersection([inOrder([first, second]), spelling ? this.store.withSpelling(spelling) : first.ids]);
        const { lists } = first.ids.length < second.ids.length ? first : second;
        return { words, ids, lists: lists.map((list) => list.only(ids)) };
      });
  }

  /** The stemmer keeps "pie" and makes "pi" of "pies". The other one counts only as it is spelt, so "Pi" is not found. */
  #otherNumber(word: string): Compound[] {
    const [, singular, ending] = /^([dlptv]ie)(s?)$/.exec(fold(word)) ?? [];
    if (!singular) return [];
    const other = ending ? singular : `${singular}s`;
    const ids = this.store.withSpelling(formsOf(other).spelling ?? other);
    return [{ words: [other], ids, lists: this.#word(other).lists.map((list) => list.only(ids)) }];
  }

  readonly #word: (word: string) => WordMatches = once((word) => this.#withTerms(this.#termsFor(word)));

  /** The word may be in any of the library's languages. */
  #termsFor(word: string): string[] {
    return [...new Set([null, ...this.store.facts.languages].flatMap((language) => formsOf(word, language).terms))];
  }

  #withTerms(terms: readonly string[]): WordMatches {
    const lists = terms.map((term) => this.store.listOf(term)).filter(({ ids }) => ids.length > 0);
    return { lists, ids: union(lists.map(({ ids }) => ids)) };
  }
}

/** Makes a function work out its answer only once for each argument. */
function once<Value, Key = void>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as Value;
  };
}

/** The pages that have the words one after another, from the position `from` on. */
function inOrder(words: readonly WordMatches[], from = 0): IdList {
  const ids = intersection(words.map((word) => word.ids));
  if (words.length === 1 && from === 0) return ids;
  return where(ids, (id) => {
    let starts: number[] | undefined;
    for (const [offset, word] of words.entries()) {
      const here = positionsOf(word, id);
      starts = starts ? followed(starts, here, offset) : here.filter((start) => start >= from);
      if (starts.length === 0) return false;
    }
    return true;
  });
}

function positionsOf({ lists }: WordMatches, id: number): number[] {
  const each = lists.map((list) => {
    const index = list.indexOf(id);
    return index >= 0 ? list.positions(index) : [];
  });
  return each.length === 1 ? (each[0] as number[]) : each.flat().sort((a, b) => a - b);
}
