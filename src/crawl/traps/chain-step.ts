import { splitHref } from './trap.js';

/** A link between two URLs that are alike but for one value, which either counts or means nothing to a reader. */
export interface ChainStep {
  readonly kind: 'count' | 'cursor';
  /** The URL with a mark in place of the value. */
  readonly shape: string;
  readonly before: string;
  readonly after: string;
  /** The values were unwrapped from base64. */
  readonly isEncoded: boolean;
  /** The URL with another value. */
  hrefWith(value: string): string;
}

/** Where two texts start to differ, and what each has from there to their common end. */
export interface Change {
  readonly at: number;
  readonly removed: string;
  readonly added: string;
}

/** In any base, counting changes only a few digits of most numbers. */
const FEW_DIGITS = 3;
/** A small base needs more digits for a step of this size. */
const LONG_STEP = 10_000;
/** On Gopher a query is part of the selector, so its URL has the `?` escaped, and escapes escaped again. */
const BEFORE_VALUE = /^.*(?:[/?&;=]|%3F)/s;
const PADDING = /=|%(?:25)?3D/gi;

export function chainStep(from: string, to: string): ChainStep | null {
  const { at, added } = changeBetween(from, to);
  if (from === to || at < splitHref(to)[0].length) return null;
  const start = BEFORE_VALUE.exec(to.slice(0, at))?.[0].length ?? 0;
  const [head, tail] = [to.slice(0, start), to.slice(at + added.length).replace(/^[^/?&;.]*/, '')];
  const [before = '', after = ''] = [from, to].map((href) => href.slice(start, href.length - tail.length));
  const shape = `${head}#${tail}`;

  const [plainBefore, plainAfter] = [fromBase64(before), fromBase64(after)];
  if (plainBefore && plainAfter && counts(plainBefore, plainAfter)) {
    const hrefWith = (value: string): string => head + toBase64(value, before + after) + tail;
    return { kind: 'count', shape, before: plainBefore, after: plainAfter, isEncoded: true, hrefWith };
  }
  const kind = counts(before, after) ? 'count' : isOpaque(before, after) && 'cursor';
  return kind ? { kind, shape, before, after, isEncoded: false, hrefWith: (value) => head + value + tail } : null;
}

export function changeBetween(before: string, after: string): Change {
  const shorter = Math.min(before.length, after.length);
  let [at, tail] = [0, 0];
  while (at < shorter && before[at] === after[at]) at++;
  while (at + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { at, removed: before.slice(at, before.length - tail), added: after.slice(at, after.length - tail) };
}

export function countsUp({ kind, before, after }: ChainStep): boolean {
  return kind === 'count' && (after.length === before.length ? after > before : after.length > before.length);
}

function counts(before: string, after: string): boolean {
  const { removed, added } = changeBetween(before, after);
  const most = mostDigitsChanged(before + after);
  return (
    before !== '' && after !== '' && [removed, added].every((part) => part.length <= most && /^[\w-]*$/.test(part))
  );
}

function mostDigitsChanged(digits: string): number {
  if (!/^[0-7]+$/.test(digits)) return FEW_DIGITS;
  const base = Math.max(2, [...'01234567'].findLastIndex((digit) => digits.includes(digit)) + 1);
  return Math.ceil(Math.log(LONG_STEP) / Math.log(base));
}

function isOpaque(before: string, after: string): boolean {
  if (before.replace(/\d+/g, '0') === after.replace(/\d+/g, '0')) {
    // Neighbouring times and serial numbers start alike. Random numbers do not.
    const [one = [], other = []] = [before, after].map((value) => value.match(/\d{6,}/g) ?? []);
    return one.some((number, index) => number.slice(0, 2) !== other[index]?.slice(0, 2));
  }
  const isOneWidth = before.length === after.length && /^(?:[a-z\d]{8,}|(?=.*[A-Z])[\w-]{8,})$/.test(before + after);
  const isRandomLetters =
    /^[a-z]{5,} [a-z]{5,}$/i.test(`${before} ${after}`) && [before, after].some(isUnpronounceable);
  return isOneWidth || isRandomLetters || (isScrambled(before) && isScrambled(after));
}

/** Whether it has a long word in which digits or capitals keep turning up, as they do not in a title. */
function isScrambled(value: string): boolean {
  const words = value.replace(/%../g, ' ').match(/[a-z\d]{6,}/gi) ?? [];
  return words.some((word) => /\d[a-z]/i.test(word) || /[a-z][A-Z]{2}|[A-Z][a-z][A-Z]/.test(word));
}

function isUnpronounceable(word: string): boolean {
  return /[^aeiouy]{4}/i.test(word);
}

/** The text with a number in it that a value wraps, as `b2Zmc2V0PTIw` wraps `offset=20`; or null. */
function fromBase64(value: string): string | null {
  const bare = value.replace(PADDING, '');
  const bytes = Buffer.from(bare, 'base64');
  const text = bytes.toString('latin1');
  return bytes.toString('base64url') === bare && /^[ -~]+$/.test(text) && /\d/.test(text) ? text : null;
}

/** Padded as `like` is. */
function toBase64(text: string, like: string): string {
  const bare = Buffer.from(text, 'latin1').toString('base64url');
  return bare + (like.match(PADDING)?.[0] ?? '').repeat(-bare.length & 3);
}
