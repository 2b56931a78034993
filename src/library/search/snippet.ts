import { wordsIn } from './clauses.js';
import { formsOf } from './fold.js';
import { languageOf } from './languages.js';
import type { Query } from './query.js';
import type { Hit } from './results.js';
import { type Occurrence, termFinder, wordsOf } from './terms.js';

const LENGTH = 200;
/** How much comes before the first hit. */
const LEAD = 50;
/** How far an edge moves to fall between two words. */
const SLACK = 20;
const MAX_HITS_WEIGHED = 500;
/** Rules, boxes and art: a line with no letter or digit, or one mark four times over. */
const ORNAMENT = /^[^\p{L}\p{N}\n]+$|([^\p{L}\p{N}\s])\1{3,}/gmu;

export interface Snippet {
  readonly snippet: string | null;
  readonly hits: Hit[];
}

interface Found {
  readonly start: number;
  readonly end: number;
  /** Which of the query's words or phrases it is. */
  readonly which: number;
}

/**
 * Makes a function that cuts from a text the passage with the most of the query's words. `lang` is the text's language,
 * whose endings make no difference. The query's groups leave out its small words, so those are not marked. `compounds`
 * are other ways to write its words.
 */
export function snippetMaker(
  { groups }: Query,
  compounds: readonly (readonly string[])[] = [],
): (text: string | null, lang?: string | null) => Snippet {
  const wanted = [...groups.flat().map(wordsIn), ...compounds].filter(({ length }) => length > 0);
  const [phrases, words] = [wanted.map((each) => each.map((word) => formsOf(word).term)), wanted.flat()];
  const findTerms = termFinder(phrases.flat());
  return (text, lang = null) => {
    if (!text) return { snippet: null, hits: [] };
    const forms = otherForms(words, text, lang);
    const find = forms.size > 0 ? termFinder([...phrases.flat(), ...forms.keys()]) : findTerms;
    const hitsIn = (part: string): Iterable<Found> =>
      phrases.length > 0 ? phrasesIn(part, asTyped(find(part), forms), phrases) : [];
    const passage = passageAt(text, bestStart(hitsIn(text), phrases.length));
    return passage === '' ? { snippet: null, hits: [] } : { snippet: passage, hits: merged(hitsIn(passage)) };
  };
}

/** From the term of each word in the text that is another form or spelling of a typed word, to that word's term. */
function otherForms(typed: readonly string[], text: string, lang: string | null): Map<string, string> {
  const [language, forms] = [languageOf(lang), new Map<string, string>()];
  if (!language && ![...typed, text].some((each) => /[äöüåø]/i.test(each))) return forms;
  const wanted = new Map(
    typed.flatMap((word) => formsOf(word, language).terms.map((form) => [form, formsOf(word).term])),
  );
  for (const word of new Set(wordsOf(text))) {
    const { term, terms } = formsOf(word, language);
    const meant = terms.map((form) => wanted.get(form)).find(Boolean);
    if (meant && meant !== term) forms.set(term, meant);
  }
  return forms;
}

function* asTyped(occurrences: Iterable<Occurrence>, forms: ReadonlyMap<string, string>): Generator<Occurrence> {
  for (const each of occurrences) yield { ...each, term: forms.get(each.term) ?? each.term };
}

/** In the order of their ends. */
function* phrasesIn(
  text: string,
  occurrences: Iterable<Occurrence>,
  phrases: readonly (readonly string[])[],
): Generator<Found> {
  let run: Occurrence[] = [];
  for (const occurrence of occurrences) {
    const previous = run.at(-1);
    if (previous && /[\p{L}\p{N}]/u.test(text.slice(previous.end, occurrence.start))) run = [];
    run.push(occurrence);
    for (const [which, terms] of phrases.entries()) {
      const first = run[run.length - terms.length];
      const isHere = first && terms.every((term, index) => run[run.length - terms.length + index]?.term === term);
      if (isHere) yield { start: first.start, end: occurrence.end, which };
    }
  }
}

function bestStart(hits: Iterable<Found>, wanted: number): number {
  let [near, best, most, weighed] = [[] as Found[], 0, 0, 0];
  for (const hit of hits) {
    near = [...near.filter(({ start }) => hit.end - start <= LENGTH - LEAD - SLACK), hit];
    const distinct = new Set(near.map(({ which }) => which)).size;
    if (distinct > most) [best, most] = [Math.min(...near.map(({ start }) => start)), distinct];
    if (most === wanted || ++weighed === MAX_HITS_WEIGHED) break;
  }
  return best;
}

/** One line. It starts where a line of the text does, if one is near. */
function passageAt(text: string, hit: number): string {
  const earliest = hit - LEAD - SLACK;
  const lineStart = earliest <= 0 ? 0 : text.indexOf('\n', earliest) + 1 || Infinity;
  const start = lineStart <= hit ? lineStart : edgeNear(text, hit - LEAD);
  const rest = text
    .slice(start, start + LENGTH * 10)
    .replace(ORNAMENT, ' ')
    .replace(/\s{2,}|[\n\t]/g, ' ')
    .trim();
  const end = rest.length <= LENGTH ? rest.length : edgeNear(rest, LENGTH);
  return `${start === lineStart ? '' : '…'}${rest.slice(0, end)}${end < rest.length ? '…' : ''}`;
}

/** The space just before `place`, or failing that a spot that splits no character. */
function edgeNear(text: string, place: number): number {
  const space = text.slice(place - SLACK, place + 1).lastIndexOf(' ');
  if (space >= 0) return place - SLACK + space;
  return /[\udc00-\udfff]/.test(text.charAt(place)) ? place - 1 : place;
}

function merged(found: Iterable<Found>): Hit[] {
  const hits: Hit[] = [];
  for (const { start, end } of [...found].sort((a, b) => a.start - b.start)) {
    const last = hits.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else hits.push([start, end]);
  }
  return hits;
}
