import type { Clause, Test } from './clauses.js';
import { formsOf } from './fold.js';
import { type IdList, intersection, NO_IDS, seek, union, where, without } from './id-list.js';
import type { LinkedPages, MatchStore } from './match-store.js';
import { followed, type PostingList, TITLE_START } from './postings.js';
import type { Query } from './query.js';
import { UNORDERED } from './tags.js';

/** Where a word is found. There is a list for each of its forms that the index has. */
export interface WordMatches {
  readonly lists: readonly PostingList[];
  /** The pages that have it themselves. */
  readonly ids: IdList;
}

/** Finds the pages that have the parts of one query. It reads no list twice. */
export class Matcher {
  readonly store: MatchStore;
  readonly query: Query;
  readonly #byTerms = new Map<string, WordMatches>();
  readonly #linked = new Map<string, LinkedPages>();
  readonly #byGroup = new Map<readonly Clause[], IdList>();

  constructor(store: MatchStore, query: Query) {
    this.store = store;
    this.query = query;
  }

  /** The visible pages that have all of the query. */
  matches(): IdList {
    return this.#allowed(this.withAll(this.query.groups));
  }

  /** The visible pages that have some of its words, and all that binds. */
  partialMatches(): IdList {
    const { groups } = this.query;
    const binding = groups.filter((group) => group.some(({ isBinding }) => isBinding));
    const worded = groups.filter((group) => group.some(({ terms }) => terms.length > 0));
    if (binding.length === groups.length || worded.length < 2) return NO_IDS;
    const withSome = union(worded.map((group) => this.withAny(group)));
    return this.#allowed(intersection([withSome, ...binding.map((group) => this.withAny(group))]));
  }

  withAll(groups: Query['groups']): IdList {
    return groups.length === 0 ? NO_IDS : intersection(groups.map((group) => this.withAny(group)));
  }

  withAny(group: readonly Clause[]): IdList {
    const ids = this.#byGroup.get(group) ?? union(group.map((clause) => this.#withOrLinkedBy(clause)));
    this.#byGroup.set(group, ids);
    return ids;
  }

  /** The word may be in any of the library's languages. */
  termsFor(word: string): string[] {
    return [...new Set([null, ...this.store.facts.languages].flatMap((language) => formsOf(word, language).terms))];
  }

  word(word: string): WordMatches {
    return this.#find(this.termsFor(word));
  }

  linkedBy(word: string): LinkedPages {
    const linked = this.#linked.get(word) ?? this.store.linkedBy(this.termsFor(word));
    this.#linked.set(word, linked);
    return linked;
  }

  /** By the page alone. What others call it never excludes a page. */
  passing(test: Test): IdList {
    switch (test.kind) {
      case 'phrase':
        return this.#withPhrase(test.words, test.parts);
      case 'title':
        return inOrder(this.#each(test.words), TITLE_START);
      case 'tags':
        return inOrder(test.tags.map((tag) => this.#find([tag])));
      case 'site':
        return this.store.within(test.scope);
      case 'page':
        return this.store.at(test.url);
      case 'dates': {
        const { ids, times } = this.store.facts.dated();
        return where(ids, (_, index) => (times[index] as number) >= test.from && (times[index] as number) < test.to);
      }
      case 'all':
        return intersection(test.clauses.map((clause) => this.passing(clause)));
      case 'invalid':
        return NO_IDS;
    }
  }

  #withOrLinkedBy(clause: Clause): IdList {
    const [word, another] = clause.kind === 'phrase' ? clause.words : [];
    return word && !another ? union([this.word(word).ids, this.linkedBy(word).ids]) : this.passing(clause);
  }

  #withPhrase(words: readonly string[], parts: readonly (readonly string[])[]): IdList {
    const ordered = inOrder(this.#each(words));
    if (parts.length < 2) return ordered;
    const unordered = [this.#find([UNORDERED]).ids, ...parts.map((part) => inOrder(this.#each(part)))];
    return union([ordered, intersection(unordered)]);
  }

  #allowed(ids: IdList): IdList {
    if (ids.length === 0) return ids;
    return this.store.visible(this.query.excluded.reduce((rest, clause) => without(rest, this.passing(clause)), ids));
  }

  #each(words: readonly string[]): WordMatches[] {
    return words.map((word) => this.word(word));
  }

  #find(terms: readonly string[]): WordMatches {
    const known = this.#byTerms.get(terms.join());
    if (known) return known;
    const lists = terms.map((term) => this.store.postings.listOf(term)).filter(({ ids }) => ids.length > 0);
    const found = { lists, ids: union(lists.map(({ ids }) => ids)) };
    this.#byTerms.set(terms.join(), found);
    return found;
  }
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
    const index = seek(list.ids, id);
    return list.ids[index] === id ? list.positions(index) : [];
  });
  return each.length === 1 ? (each[0] as number[]) : each.flat().sort((a, b) => a - b);
}
