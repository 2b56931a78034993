import { smallWordsIn } from '../../src/library/search/languages.js';
import { pick, seededRandom } from '../support/random.js';
import type { Corpus, CorpusPage } from './corpus.js';

const SURVEYED_PAGES = 4000;
const COMMONEST = 200;
const OPENINGS = ['what is the', 'how do i', 'where can i', 'why does a', 'is there any', 'which'];
const JOINS = ['', '', '', 'of the', 'with', 'in a', 'for', 'and'];

export interface KnownPage {
  readonly query: string;
  readonly url: string;
}

/** A third each of rare words, common words and pairs. No query comes twice. */
export function queryMix(corpus: Corpus): Map<string, string[]> {
  const random = seededRandom(1);
  const pages = Array.from({ length: SURVEYED_PAGES }, (_, number) => [...new Set(textWords(corpus.page(number)))]);
  const pagesWith = new Map<string, number>();
  for (const word of pages.flat()) pagesWith.set(word, (pagesWith.get(word) ?? 0) + 1);
  const byFrequency = [...pagesWith].sort((a, b) => b[1] - a[1]);
  const common = byFrequency.slice(0, COMMONEST).map(([word]) => word);
  const rare = byFrequency.filter(([, count]) => count <= SURVEYED_PAGES / 1000).map(([word]) => word);
  const distinct = (count: number, make: () => string): string[] => {
    const queries = new Set<string>();
    while (queries.size < count) queries.add(make());
    return [...queries];
  };
  return new Map([
    ['a rare word', distinct(120, () => pick(rare, random))],
    ['a common word', distinct(120, () => pick(common, random))],
    ['two words of one page', distinct(80, () => drawn(pick(pages, random), 2, random))],
    ['two common words', distinct(40, () => drawn(common, 2, random))],
  ]);
}

/** Each has two to six words of one page among its small words. */
export function questions(corpus: Corpus, count: number): string[] {
  const random = seededRandom(3);
  return Array.from({ length: count }, () => {
    const words = textWords(corpus.page(Math.floor(random() * SURVEYED_PAGES)));
    const chosen = drawn(
      words.filter((word) => !smallWordsIn(null).has(word)),
      2 + Math.floor(random() * 5),
      random,
    );
    return `${pick(OPENINGS, random)} ${chosen.replace(/ /g, () => ` ${pick(JOINS, random)} `)}?`.replace(/ +/g, ' ');
  });
}

/** Queries that someone who half remembers a page might type. */
export function knownPages(corpus: Corpus, size: number, count: number): Map<string, KnownPage[]> {
  const random = seededRandom(2);
  const by = (recall: (page: CorpusPage) => string): KnownPage[] =>
    Array.from({ length: count }, () => {
      const page = corpus.page(Math.floor(random() * size));
      return { query: recall(page), url: page.url };
    });
  const inARow = (words: readonly string[]): string => {
    const start = Math.floor(random() * Math.max(1, words.length - 3));
    return words.slice(start, start + 4).join(' ');
  };
  return new Map([
    ['two words of its title', by(({ title }) => drawn(wordsOf(title), 2, random))],
    ['three words of its text', by((page) => drawn(textWords(page), 3, random))],
    ['four words in a row', by((page) => inARow(textWords(page)))],
  ]);
}

function drawn(words: readonly string[], count: number, random: () => number): string {
  const left = [...new Set(words)];
  return Array.from({ length: count }, () => left.splice(Math.floor(random() * left.length), 1))
    .flat()
    .join(' ');
}

function textWords({ sections }: CorpusPage): string[] {
  return sections.flatMap(({ text }) => wordsOf(text));
}

/** Only what both engines take for one whole word. */
function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/(?<![\w'&.])[a-z]+(?![\w'&]|\.\w)/g) ?? [];
}
