import { chainStep } from './chain-step.js';
import { direction, firstDifference, invented, patternOf, type UrlPattern, withValue, yearIndex } from './pattern.js';

/** A member that no finite series would have. */
export interface ProbeUrl {
  readonly shape: 'counter' | 'calendar' | 'tokens';
  readonly href: string;
  /** Whether a URL that was found there belongs to that far-off place, and is no link back to the known part. */
  isFar(pattern: UrlPattern): boolean;
}

const COUNTER_STEPS = 1_000_000n;
/** Whole cycles of leap years, so that the day exists. A calendar may stop at 2100, but an archive stops at today. */
const YEARS_AHEAD = 56;
const YEARS_BACK = 400;
/** A number such as 2026 on its own may as well be a post in a long series. */
const BARE_YEARS_AHEAD = 7000;

/** What to ask for, to learn whether the step from one member to the next can be taken for ever. */
export function probeUrls(from: string, to: string): ProbeUrl[] {
  const [before, after] = [patternOf(from), patternOf(to)];
  const changed = after.values.filter(({ text }, index) => text !== before.values[index]?.text);
  const token = changed.find(({ kind }) => kind === 'token');
  // A long number in hex looks like a token. The ChainDetector knows it for a counter.
  if (token && chainStep(from, to)?.kind === 'count') return [];
  if (token) return [{ shape: 'tokens', href: withValue(to, token, invented(token.text)), isFar: hasToken }];
  return [...farDate(to, before, after), ...farCount(to, before, after)];
}

function farDate(href: string, before: UrlPattern, after: UrlPattern): ProbeUrl[] {
  const index = yearIndex(after);
  const value = after.values[index];
  if (!value) return [];
  const isBare = after.values.length === 1 && value.text.length === 4;
  const shift = direction(before, after) > 0 ? (isBare ? BARE_YEARS_AHEAD : YEARS_AHEAD) : -YEARS_BACK;
  const year = Number(value.text.slice(0, 4)) + shift;
  // Going back from post 2026, post 1626 is there too; and an archive that began in 1960 has reached 2016.
  if (shift < 0 ? isBare : year < 2060) return [];
  const isFar = ({ values }: UrlPattern): boolean =>
    values.some(({ text }) => Math.abs(Number(text.slice(0, 4)) - year) <= 1);
  return [{ shape: 'calendar', href: withValue(href, value, year + value.text.slice(4)), isFar }];
}

function farCount(href: string, before: UrlPattern, after: UrlPattern): ProbeUrl[] {
  const index = firstDifference(before, after);
  const value = after.values[index];
  const step = (value?.number ?? 0n) - (before.values[index]?.number ?? 0n);
  if (!value || step === 0n || isPartOfDate(after, index)) return [];
  const isRandom = value.text.length >= 6 && (step > COUNTER_STEPS / 10n || step < -1000n);
  if (isRandom) return [{ shape: 'tokens', href: withValue(href, value, invented(value.text)), isFar: hasToken }];
  // Counting down ends at zero.
  if (step < 0n) return [];
  let far = value.number + step * COUNTER_STEPS;
  // A server that counts in base 2 or 3 would take such digits for a small number.
  while (/^[0-2]+$/.test(String(far))) far += step * COUNTER_STEPS;
  const isFar = ({ values }: UrlPattern): boolean => values.some(({ number }) => number > far / 2n);
  return [{ shape: 'counter', href: withValue(href, value, String(far).padStart(value.text.length, '0')), isFar }];
}

/** A millionth month is no far-off member, and a script that makes a date of it may crash. */
function isPartOfDate(pattern: UrlPattern, index: number): boolean {
  const year = yearIndex(pattern);
  const { text = '', number = 0n } = pattern.values[index] ?? {};
  if (index === year) return text.length > 4 || pattern.values.length > 1;
  return year >= 0 && Math.abs(index - year) <= 2 && number <= 31n;
}

function hasToken({ values }: UrlPattern): boolean {
  return values.some(({ text }) => text.length >= 6);
}
