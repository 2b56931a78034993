import { shorten } from '../formats/clean-text.js';
import { countCodePoints } from './code-points.js';
import { entriesOf, type PageEntry, type TextOrMenuPage } from './entries.js';
import { wordStartPattern } from './phrase.js';

interface Heading {
  readonly level: number;
  readonly text: string;
  readonly offset: number;
}

/** A heading with its part of the page, which runs to the next heading that is not below it. */
export interface Section extends Heading {
  /** Counted as offsets are. */
  length: number;
}

const MAX_HEADING_CHARS = 200;
/** No real page has so many, and a megabyte of nothing else would hold up the server. */
const MAX_HEADINGS = 50_000;
const HEADING_LINE = /^(?:###|##?(?!#))[^\S\n]*\S/gm;
const RULE = String.raw`[^\S\n]*(?:={3,}|-{3,})[^\S\n]*$`;
const WORD = String.raw`[\p{L}\p{N}]`;
/** A marked line, words above a rule, or a rule below words. */
const MAY_BE_HEADING = new RegExp(
  String.raw`^(?:#{1,3} +[^\s#]|(?=.*\n${RULE})(?=.*?${WORD})|(?=${RULE})(?<=${WORD}.*\n))`,
  'gmu',
);

/** Fitting a window to a budget asks for these many times. They can outweigh their page, so they are not kept longer. */
const outlines = new WeakMap<TextOrMenuPage, WeakRef<Section[]>>();

export function sectionsOf(page: TextOrMenuPage): Section[] {
  const known = outlines.get(page)?.deref();
  if (known) return known;
  const pageEnd = page.kind === 'menu' ? page.menu.length : countCodePoints(page.text);
  const sections: Section[] = [];
  const open: Section[] = [];
  for (const { level, text, offset } of headingsOf(page)) {
    for (let last = open.at(-1); last && last.level >= level; last = open.at(-1)) {
      last.length = offset - last.offset;
      open.pop();
    }
    if (sections.length === MAX_HEADINGS) break;
    const section = { level, text, offset, length: pageEnd - offset };
    sections.push(section);
    open.push(section);
  }
  outlines.set(page, new WeakRef(sections));
  return sections;
}

/** The section with that heading, or else one whose heading has those words. Of several, the first that reaches `from`. */
export function sectionNamed(page: TextOrMenuPage, name: string, from: number): Section | undefined {
  const pattern = wordStartPattern(name.trim().replace(/^#+\s*(?=\S)/, ''));
  const having = sectionsOf(page).filter(({ text }) => pattern.test(text));
  const exact = having.filter(({ text }) => pattern.exec(text)?.[0] === text);
  const named = exact.length > 0 ? exact : having;
  return named.find(({ offset, length }) => offset + length > from) ?? named.at(-1);
}

/** The headings of gemtext; in plain text and menus, lines that are underlined or marked as in Markdown. */
function* headingsOf(page: TextOrMenuPage): Generator<Heading> {
  let previous: PageEntry | undefined;
  for (const entry of entriesOf(page, 0, page.kind === 'gemtext' ? HEADING_LINE : MAY_BE_HEADING)) {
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
