import { parseIsoTime } from './time.js';

/** A date as it stands in a text, with any weekday before it and any time after it. */
export interface FoundDate {
  /** Null for a date such as 03/04/2026 when nothing says whether the day or the month comes first. */
  readonly time: number | null;
  readonly start: number;
  readonly end: number;
}

export type DateOrder = 'day first' | 'month first';

export interface DateHints {
  readonly order?: DateOrder | null;
  /** In a file name, a date may follow a letter: `log20260301.txt`. */
  readonly isFileName?: boolean;
}

/** A day has no time, and the subscription specification takes noon UTC for it. */
export const NOON = '12:00:00';

/** Only the start of a long text is searched. */
const MAX_SEARCHED_CHARS = 300;

const MONTH = '(?<month>\\p{L}{3,12})\\.?';
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th|er)?';
const YEAR = '(?<year>(?:19|20)\\d\\d)';
const EITHER_ORDER = new RegExp(`(?<![\\d./-])(?<first>\\d\\d?)([-/]|\\. ?)(?<second>\\d\\d?)\\2${YEAR}(?!\\d)`, 'g');
const DATE_FORMS = [
  ...[
    `${YEAR}[-‐‑–/._](?<month>\\d\\d?)[-‐‑–/._](?<day>\\d\\d?)`,
    `${YEAR}\\. (?<month>\\d\\d?)\\. (?<day>\\d\\d?)\\.`,
    `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)(?<joined>)`,
    `${YEAR}[-/_ ]${MONTH}[-/_ ]${DAY}`,
    `${DAY}\\.?[-/_ ]?(?:of |de )?${MONTH},?[-/_ ]?(?:de )?${YEAR}`,
    `(?<!\\p{L})${MONTH}[-_ ]{1,2}${DAY},?[-_ ]${YEAR}`,
    `${YEAR} ?[年년] ?(?<month>\\d\\d?) ?[月월] ?(?<day>\\d\\d?) ?[日일]`,
    // As the `date` command writes it.
    `(?<!\\p{L})${MONTH} {1,2}${DAY}(?<clock> \\d\\d:\\d\\d:\\d\\d(?: [A-Z]{3,4})?) ${YEAR}`,
  ].map((form) => new RegExp(`(?<!\\d)${form}(?!\\d)`, 'giu')),
  EITHER_ORDER,
];

const WEEKDAY_BEFORE = /(?<!\p{L})(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\.?,? $/iu;
/** The word for "year" in Slavic languages, or an East Asian weekday. */
const SUFFIX = /^ ?(?:(?:[грr]\.|года|року)(?!\p{L})|[(（][月火水木金土日월화수목금토일][)）])/u;
const CLOCK = /^(?:T|,? (?:at |[-@] )?|_)(\d\d?):(\d\d)(:\d\d(?:\.\d{1,9})?)?(?: ?([ap])\.?m\b\.?)?/i;
const JOINED_CLOCK = /^[-_T](\d\d)(\d\d)(\d\d)?(?=[-_. ]|$)/;
const ZONE = /^ ?(?:(?:UTC|GMT)([+-])(\d\d?)(?::?(\d\d))?|([+-])(\d\d)(?::?(\d\d))?|([A-Z]{1,4}))(?![\p{L}\d])/u;

/** Hours ahead of UTC. CST is RFC 822's, and IST is left out because three countries use it. */
const ZONES: ReadonlyMap<string, number> = new Map(
  Object.entries({
    'Z UT UTC GMT WET': 0,
    'BST WEST CET MET MEZ WAT': 1,
    'CEST MEST MESZ EET SAST': 2,
    'EEST MSK': 3,
    'ICT WIB': 7,
    'AWST HKT SGT': 8,
    'JST KST': 9,
    ACST: 9.5,
    AEST: 10,
    ACDT: 10.5,
    AEDT: 11,
    NZST: 12,
    NZDT: 13,
    'ADT ART BRT': -3,
    'AST EDT': -4,
    'EST CDT': -5,
    'CST MDT': -6,
    'MST PDT': -7,
    'PST AKDT': -8,
    AKST: -9,
    HST: -10,
  }).flatMap(([names, hours]) => names.split(' ').map((name) => [name, hours] as const)),
);

const ENGLISH_MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const OTHER_LANGUAGES = ['de', 'fr', 'es', 'it', 'pt', 'nl', 'sv', 'pl', 'ru'];
/** Only their whole names count, since many of the short ones are common words. */
const LANGUAGES_IN_FULL = ['cs', 'da', 'el', 'fi', 'id', 'nb', 'ro', 'tr', 'uk'];
let otherMonths: Map<string, number> | undefined;

/** The first date written in a text. */
export function findDate(whole: string, hints: DateHints = {}): FoundDate | null {
  const text = whole.slice(0, MAX_SEARCHED_CHARS);
  if (!hasYear(text)) return null;
  let first: FoundDate | null = null;
  for (const form of DATE_FORMS) {
    const found = firstInForm(form, text, hints);
    if (found && (!first || found.start < first.start)) first = found;
    if (first?.start === 0) break;
  }
  return first;
}

/** A quick look, which rules out most text. */
export function hasYear(text: string): boolean {
  return /(?:19|20)\d\d/.test(text);
}

/** How a page writes dates such as 03/04/2026, as far as those with a day past the 12th show it. */
export function dateOrderOf(texts: readonly string[]): DateOrder | null {
  const orders = new Set<DateOrder | null>();
  for (const text of texts.filter(hasYear)) {
    EITHER_ORDER.lastIndex = 0;
    const groups = EITHER_ORDER.exec(text.slice(0, MAX_SEARCHED_CHARS))?.groups;
    if (groups) orders.add(evidentOrder(groups));
  }
  orders.delete(null);
  return orders.size === 1 ? ([...orders][0] ?? null) : null;
}

/** Reads the time of an entry: RFC 3339 or RFC 822, loosely, or failing those any date within it. */
export function parseFeedTime(written: string): number | null {
  const text = written.trim().slice(0, 100).replace(/\s+/g, ' ');
  return parseIsoTime(text, NOON) ?? findDate(withCentury(text).toUpperCase())?.time ?? null;
}

/** RFC 822 allows a year of two digits. */
function withCentury(text: string): string {
  return text.replace(/(?<=\d [a-z]{3,9} )\d\d(?= \d\d?:)/i, (year) => `${Number(year) < 50 ? 20 : 19}${year}`);
}

function firstInForm(form: RegExp, text: string, { order, isFileName }: DateHints): FoundDate | null {
  form.lastIndex = 0;
  for (let match = form.exec(text); match?.groups; match = form.exec(text)) {
    const { index, groups } = match;
    if (!isFileName && /[a-z]/i.test(text.charAt(index - 1))) continue;
    const knownOrder = groups.first ? (evidentOrder(groups) ?? order ?? dottedOrder(match[0])) : 'day first';
    const day = dayIn(groups, knownOrder ?? 'day first');
    const noon = parseIsoTime(day, NOON);
    if (noon === null) continue;
    const dateEnd = index + match[0].length;
    const end = dateEnd + (SUFFIX.exec(text.slice(dateEnd))?.[0].length ?? 0);
    const clock = clockAt(groups.clock ?? text.slice(end), day, groups.joined !== undefined);
    return {
      time: knownOrder || groups.first === groups.second ? (clock?.time ?? noon) : null,
      start: index - (WEEKDAY_BEFORE.exec(text.slice(Math.max(0, index - 13), index))?.[0].length ?? 0),
      end: groups.clock ? end : end + (clock?.length ?? 0),
    };
  }
  return null;
}

function evidentOrder({ first, second }: Record<string, string>): DateOrder | null {
  return Number(first) > 12 ? 'day first' : Number(second) > 12 ? 'month first' : null;
}

/** Those who write dates with dots put the day first. */
function dottedOrder(date: string): DateOrder | null {
  return date.includes('.') ? 'day first' : null;
}

/** As `2026-03-01`, whether or not there is such a day. */
function dayIn(groups: Record<string, string>, order: DateOrder): string {
  const { year, first = '', second = '' } = groups;
  const { day = order === 'day first' ? first : second, month = order === 'day first' ? second : first } = groups;
  return `${year}-${String(Number(month) || monthNamed(month.toLowerCase())).padStart(2, '0')}-${day.padStart(2, '0')}`;
}

/** 0 if it names no month. */
export function monthNamed(word: string): number {
  const english = ENGLISH_MONTHS.findIndex((name) => name.startsWith(word)) + 1;
  if (english > 0) return english;
  otherMonths ??= new Map([
    ...[...LANGUAGES_IN_FULL, ...OTHER_LANGUAGES].flatMap((language) => monthNamesIn(language, 'long')),
    ...OTHER_LANGUAGES.flatMap((language) => monthNamesIn(language, 'short')),
  ]);
  return otherMonths.get(word) ?? 0;
}

function monthNamesIn(language: string, month: 'long' | 'short'): [string, number][] {
  // With a day, since some languages then inflect the month.
  const format = new Intl.DateTimeFormat(language, { day: 'numeric', month, timeZone: 'UTC' });
  return ENGLISH_MONTHS.map((_, index) => {
    const name = format.formatToParts(Date.UTC(2000, index)).find(({ type }) => type === 'month')?.value ?? '';
    return [name.toLowerCase().replace('.', ''), index + 1];
  });
}

/** The time of day with which a text starts, and how many characters it takes. */
function clockAt(text: string, day: string, mayBeJoined: boolean): { time: number; length: number } | null {
  const [clock, hours = '', minutes, seconds, half] =
    CLOCK.exec(text) ?? ((mayBeJoined && JOINED_CLOCK.exec(text)) || []);
  if (!clock) return null;
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const local = parseIsoTime(`${day}T${String(hour).padStart(2, '0')}:${minutes}:${seconds?.replace(':', '') ?? '00'}`);
  if (local === null) return null;
  const zone = clock.includes(':') ? zoneAt(text.slice(clock.length)) : null;
  return { time: local - (zone?.hours ?? 0) * 3_600_000, length: clock.length + (zone?.length ?? 0) };
}

function zoneAt(text: string): { hours: number; length: number } | null {
  const [zone, ...parts] = ZONE.exec(text) ?? [];
  if (!zone) return null;
  const [signOrName = '', whole, minutes = 0] = parts.filter(Boolean);
  const hours = whole ? Number(`${signOrName}1`) * (Number(whole) + Number(minutes) / 60) : ZONES.get(signOrName);
  return hours === undefined ? null : { hours, length: zone.length };
}
