import { shorten } from '../formats/clean-text.js';
import { entriesOf, type PageEntry, type TextOrMenuPage } from './entries.js';

export interface Heading {
  readonly level: number;
  readonly text: string;
  readonly offset: number;
}

const MAX_HEADING_CHARS = 200;
const HEADING_LINE = /^(?:###|##?(?!#))[^\S\n]*\S/gm;
const RULE = String.raw`[^\S\n]*(?:={3,}|-{3,})[^\S\n]*$`;
const WORD = String.raw`[\p{L}\p{N}]`;
/** A marked line, words above a rule, or a rule below words. */
const MAY_BE_HEADING = new RegExp(
  String.raw`^(?:#{1,3} +[^\s#]|(?=.*\n${RULE})(?=.*?${WORD})|(?=${RULE})(?<=${WORD}.*\n))`,
  'gmu',
);

/** The headings of gemtext; in plain text and menus, lines that are underlined or marked as in Markdown. */
export function* headingsOf(page: TextOrMenuPage, from: number): Generator<Heading> {
  let previous: PageEntry | undefined;
  for (const entry of entriesOf(page, from, page.kind === 'gemtext' ? HEADING_LINE : MAY_BE_HEADING)) {
    const above = previous && previous.index + previous.text.length + 1 === entry.index ? previous : undefined;
    const found =
      page.kind === 'gemtext'
        ? entry.heading && { level: entry.heading.level, text: entry.heading.text, offset: entry.offset }
        : customaryHeading(entry, above);
    if (found?.text) yield { level: found.level, text: shorten(found.text, MAX_HEADING_CHARS), offset: found.offset };
    previous = found ? undefined : entry;
  }
}

function customaryHeading({ text, offset }: PageEntry, above: PageEntry | undefined): Heading | undefined {
  const marks = /^#{1,3}(?= +[^\s#])/.exec(text)?.[0];
  if (marks) return { level: marks.length, text: text.slice(marks.length).trim(), offset };
  const rule = text.trim();
  if (!above || !/^(={3,}|-{3,})$/.test(rule) || !/[\p{L}\p{N}]/u.test(above.text)) return undefined;
  // A rule of quite another length parts two sections, and the line above it is only the end of the first.
  const title = above.text.trim();
  return Math.abs(rule.length - title.length) <= 4
    ? { level: rule[0] === '=' ? 1 : 2, text: title, offset: above.offset }
    : undefined;
}
