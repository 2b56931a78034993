import { parseIsoTime } from './time.js';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MONTH = `(?<month>${MONTHS.join('|')})[a-z]{0,6}\\.?`;
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
const YEAR = '(?<year>(?:19|20)\\d\\d)';

/** Only forms that cannot be misread: 03/04/2026 is March to some and April to others. */
const DATE_FORMS = [
  `${YEAR}[-/.](?<month>\\d\\d?)[-/.]${DAY}`,
  `${YEAR}[- ]${MONTH}[- ]${DAY}`,
  `${DAY}[- ]${MONTH},?[- ]${YEAR}`,
  `${MONTH} ${DAY},? ${YEAR}`,
  `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)`,
].map((form) => new RegExp(`(?<![a-z\\d])${form}(?!\\d)`, 'i'));

const MAIL_DATE = /^(?:[a-z]{3,9},? )?\d\d? [a-z]{3,9} \d{2,4} \d\d?:\d\d(?::\d\d)?( ?(?:[+-]\d{4}|[a-z]{1,3}))?$/i;

/** A day has no time, and the subscription specification takes noon UTC for it. */
export const NOON = '12:00:00';

/** The first date written in a text, and where it stands. */
export function findDate(text: string): { time: number; start: number; end: number } | null {
  const found = DATE_FORMS.flatMap((form) => {
    const match = form.exec(text);
    const { year, month = '', day = '' } = match?.groups ?? {};
    const monthNumber = String(MONTHS.indexOf(month.toLowerCase()) + 1 || month);
    const time = parseIsoTime(`${year}-${monthNumber.padStart(2, '0')}-${day.padStart(2, '0')}`, NOON);
    return match && time !== null ? { time, start: match.index, end: match.index + match[0].length } : [];
  });
  return found.sort((a, b) => a.start - b.start)[0] ?? null;
}

/** Reads the time of an entry: RFC 3339 or RFC 822, loosely, or failing those any date within it. */
export function parseFeedTime(written: string): number | null {
  const text = written.trim().slice(0, 100).replace(/\s+/g, ' ');
  const mail = MAIL_DATE.exec(text);
  const mailTime = mail && Date.parse(mail[1] ? text : `${text} GMT`);
  return parseIsoTime(text, NOON) ?? (mailTime || findDate(text)?.time) ?? null;
}
