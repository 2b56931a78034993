import { splitHref } from './trap.js';

/** A URL taken apart into what stays the same along a series and what changes. */
export interface UrlPattern {
  /** The URL with a mark in place of each value. Members of one series share it. */
  readonly family: string;
  readonly values: readonly UrlValue[];
}

export interface UrlValue {
  readonly kind: 'number' | 'token';
  readonly text: string;
  /** Its place in the URL. */
  readonly at: number;
  /** A month's name counts as its number. 0 for a token. */
  readonly number: bigint;
}

const MONTHS = new Map(
  'january february march april may june july august september october november december'
    .split(' ')
    .flatMap((name, index) => [name, name.slice(0, 3)].map((each) => [each, BigInt(index + 1)] as const)),
);
const DIGITS = /\d+/g;
const WORD = /%[\dA-F]{2}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]+/gi;

export function patternOf(href: string): UrlPattern {
  const [origin, rest] = splitHref(href);
  const values: UrlValue[] = [];
  for (const { 0: word, index } of rest.matchAll(WORD)) addValues(values, word, origin.length + index);
  let [family, end] = ['', 0];
  for (const { text, at } of values) {
    family += `${href.slice(end, at)}#`;
    end = at + text.length;
  }
  return { family: family + href.slice(end), values };
}

export function withValue(href: string, { at, text }: UrlValue, replacement: string): string {
  return href.slice(0, at) + replacement + href.slice(at + text.length);
}

/** The first place at which two members of a family differ, or -1. */
export function firstDifference(a: UrlPattern, b: UrlPattern): number {
  return a.values.findIndex(({ text }, index) => text !== b.values[index]?.text);
}

/** Whether `b` comes after `a` (1), before it (-1), or neither (0). A year outranks a month that is written first. */
export function direction(a: UrlPattern, b: UrlPattern): number {
  const year = yearIndex(a);
  const index = year >= 0 && a.values[year]?.text !== b.values[year]?.text ? year : firstDifference(a, b);
  return Math.sign(Number((b.values[index]?.number ?? 0n) - (a.values[index]?.number ?? 0n)));
}

/** Which value starts with a year: 2026, 202612 or 20261225. -1 if none does. */
export function yearIndex({ values }: UrlPattern): number {
  return values.findIndex(({ text }) => /^(1[5-9]|2[01])\d\d((0[1-9]|1[0-2])([0-3]\d)?)?$/.test(text));
}

/** A word of the same length and alphabet that no server has handed out. */
export function invented(word: string): string {
  const next = (character: string): string =>
    ({ 9: '0', f: 'a', z: 'g', F: 'A', Z: 'G' })[character] ?? String.fromCharCode(character.charCodeAt(0) + 1);
  return word.replace(/[a-z\d]/gi, next);
}

function addValues(values: UrlValue[], word: string, at: number): void {
  if (word.startsWith('%')) return;
  const month = MONTHS.get(word.toLowerCase());
  if (month) values.push({ kind: 'number', text: word, at, number: month });
  else if (isToken(word)) values.push({ kind: 'token', text: word, at, number: 0n });
  else {
    for (let digits = DIGITS.exec(word); digits; digits = DIGITS.exec(word))
      values.push({ kind: 'number', text: digits[0], at: at + digits.index, number: BigInt(digits[0]) });
  }
}

/** Letters and digits well mixed, as in a hash or a session's key and not in "chapter12". */
function isToken(word: string): boolean {
  if (word.length < 6 || !/[a-z]/i.test(word) || !/\d/.test(word)) return false;
  return /^[\da-f-]+$/i.test(word) || /\d[a-z]/i.test(word);
}
