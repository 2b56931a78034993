import type { Weights } from './entry-row.js';

/*
 * BM25F, worked out as far as it can be when a page is stored. A term's weight in a page is its count in each field,
 * scaled by the field's importance and length. Its grade is that weight on a log scale, in two digits and best first,
 * so that FTS5, which sorts `quince:31` before `quince:57`, keeps each term's pages in order of merit.
 */

const SATURATION = 1.2;
const TITLE_WEIGHT = 8;
/** Headings are in the body too, so they count once more than this. */
const HEADING_WEIGHT = 1.5;
/** Fixed lengths stand for the averages, so that no grade changes as the library grows. */
const USUAL_BODY_LENGTH = 400;
const USUAL_TITLE_LENGTH = 4;
const LENGTH_EFFECT = 0.6;

const GRADES_PER_DOUBLING = 8;
/** The grade of one mention in a page of the usual length. */
export const ORDINARY_GRADE = 72;
const [BEST_GRADE, WORST_GRADE] = [18, 99];
/** A term is graded if it comes more than once, or if the page is so short that once weighs more than this. */
const MOST_PLAIN_WEIGHT = 1.5;
export const BEST_PLAIN_GRADE: number = gradeOf(MOST_PLAIN_WEIGHT);
/** Links from this many other sites give the whole lift, which doubles a weight. */
export const MOST_LINKING_SITES = 15;

export interface PageTerms {
  readonly title: readonly string[];
  readonly headings?: readonly string[];
  readonly body?: readonly string[];
  /** For a body whose terms are not given, because each counts once. */
  readonly bodyLength?: number;
}

export function weightsOf({ title, headings = [], body = [], bodyLength = body.length }: PageTerms): Weights {
  const mention = 1 / lengthFactor(bodyLength, USUAL_BODY_LENGTH);
  const weights = new Map<string, number>();
  const count = (terms: readonly string[], weight: number): void => {
    for (const term of terms) weights.set(term, (weights.get(term) ?? 0) + weight);
  };
  count(body, mention);
  count(headings, mention * HEADING_WEIGHT);
  count([...new Set(title)], TITLE_WEIGHT / lengthFactor(title.length, USUAL_TITLE_LENGTH));

  const least = Math.min(mention, MOST_PLAIN_WEIGHT);
  const graded: [string, number][] = [];
  weights.forEach((weight, term) => {
    if (weight > least) graded.push([term, gradeOf(weight)]);
  });
  return { graded, plainGrade: gradeOf(mention) };
}

export function linkBoostFor(linkingSites: number): number {
  return Math.round((GRADES_PER_DOUBLING * Math.log2(1 + linkingSites)) / Math.log2(1 + MOST_LINKING_SITES));
}

const SHARES = Array.from({ length: WORST_GRADE + 1 }, (_, grade) => {
  const weight = 2 ** ((ORDINARY_GRADE - grade) / GRADES_PER_DOUBLING);
  return weight / (weight + SATURATION);
});

/** How much of a term's rarity a page earns with this grade, from 0 to 1. */
export function shareOf(grade: number): number {
  return SHARES[grade] ?? 0;
}

export function rarityOf(pagesWithTerm: number, pages: number): number {
  return Math.log(1 + (Math.max(0, pages - pagesWithTerm) + 0.5) / (pagesWithTerm + 0.5));
}

function gradeOf(weight: number): number {
  const grade = ORDINARY_GRADE - Math.round(GRADES_PER_DOUBLING * Math.log2(weight));
  return Math.min(WORST_GRADE, Math.max(BEST_GRADE, grade));
}

function lengthFactor(length: number, usual: number): number {
  return 1 - LENGTH_EFFECT + (LENGTH_EFFECT * length) / usual;
}
