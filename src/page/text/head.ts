// What the top of a page says about it: its title, its date, and the lines that are only labels.
import { findDate } from '../../formats/feed-dates.js';
import { isFrontPage } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import { type PageLine, withoutMarkup } from './lines.js';
import { cutAtWord, type OwnTitle, wordsOfName } from './title.js';
import { isGeneric, wordsOn } from './wording.js';

export interface PageHead extends OwnTitle {
  /** The line that holds the title and nothing else. */
  readonly titleLine: PageLine | null;
  /** What would be the title if the page began below that line. */
  readonly subtitle: string | null;
  /** Such as "Author: Ash", a date alone, or the words in a drawing above the heading. */
  readonly labelLines: ReadonlySet<PageLine>;
  readonly published: number | null;
}

/** A line with words on it. */
interface HeadRow {
  readonly line: PageLine;
  readonly words: string;
  /** An empty line, a rule or the end of the page comes next. */
  readonly endsParagraph: boolean;
}

type TitleCandidate = OwnTitle & Pick<PageHead, 'titleLine'>;

/** A banner can take many lines before the first word. */
const TOP_LINES = 80;
/** A heading below more lines of text than this is that of a section. */
const MAX_LINES_ABOVE_TITLE = 3;
const MAX_LINKS_ABOVE_TITLE = 10;
const MAX_LINE_TITLE = 80;
const MAX_OPENING_TITLE = 70;
const MAX_ROW_LENGTH = 1000;

const TITLE_FIELD = /^(?:title|subject|titel|titre|t[ií]tulo|titolo|betreff) ?:(?: (.*))?$/i;
const OTHER_FIELD =
  /^(?:authors?|autor|auteur|by|from|to|cc|sender|date|datum|fecha|time|published|posted|created|written|(?:last[ -])?(?:updated?|modified|edited)|tags?|categor(?:y|ies)|keywords|version|lang(?:uage)?|status|mood|music|received|newsgroups|organization|[a-z]+(?:-[a-z]+){0,3}-(?:id|to|from|path|date|type|version)|x-[a-z-]+) ?:(?: |$)/i;
const BYLINE = /^\(?(?:(?:[Ww]ritten |[Pp]osted )?[Bb]y [\p{Lu}~@]|WRITTEN BY |[Cc]opyright\b|©|\([Cc]\))/u;
const BEFORE_DATE =
  /^(?:(?:date|datum|fecha|(?:first |originally )?(?:published|posted|written|created)|veröffentlicht|publié|publicado)(?: by .{1,40}?)?(?: (?:on|at|am|le|el))?|by .{1,40}?)?$/i;
const AFTER_DATE = /^(?:(?:by|in|tags?) .{1,60}|\d+ min.{0,12}|[a-z]{3,4})?$/i;
/** A URL, a path or a printer's dot command. */
const FOR_MACHINES = /^(?:\[?(?:[a-z]+:\/)?\/\S*$|=>|\.\.?[a-z@]|\{[{%]|<[!?])/i;
const SERVER_CREDIT =
  /^\W*(?:gophered|served|powered|generated|hosted) (?:by|with|using)\b|\b(?:gophernicus|bucktooth|pygopherd|geomyidae|motsognir)[/ ]v?\d/i;
/** In a folder's listing. The date beside it is not the page's. */
const PARENT_FOLDER = /^\.\.\/?\s/;
const OPEN_END = /(?:[,:&-]| (?:a|an|and|for|in|my|of|on|or|our|the|to|with))$/i;
/** A sentence that stops at one of these is unfinished, in German, French, Italian, Spanish or Portuguese. */
const OPEN_END_ABROAD =
  / (?:auf|bei|de[lmnrs]?|dell[aeo]|d[aiou]|im|vo[mn]|zu[mr]?|à|a[lou]|chez|dans|sur?|l[ae]|el|en)$/;
const MIN_BANNER_LINES = 3;
const READS_AS_PROSE = /[.,;:]$|\p{Ll}\. \p{Lu}\p{Ll}/u;
/** An initial or "Dr." does not end it. */
const FIRST_SENTENCE = /^.{8,}?(?:(?<! \p{Lu}\p{Ll}?)[.!?](?= |$)|。)/u;
const SECTION_NAME =
  /^(?:(?:my|latest|recent) )?(?:about(?: me)?|articles|blog|contact|downloads|(?:gem|ph)log|links|news|notes|posts|projects|software|writings?)\W*$/i;
const NAMES_A_SITE = /\b(?:welcome to|capsule|gopher ?(?:hole|space))\b|['’]s /i;
const NO_TITLE: TitleCandidate = { title: null, titleConfidence: 'guess', titleLine: null };

export function readHead(lines: readonly PageLine[], url: SiteUrl): PageHead {
  const rows = rowsOf(lines.slice(0, TOP_LINES));
  const labels = labelsAmong(rows);
  const isLeftOut = (row: HeadRow | undefined): boolean =>
    !row || labels.includes(row) || FOR_MACHINES.test(row.words) || (row === rows[0] && endsInBanner(row, lines, url));
  const content = rows.flatMap((row, at) =>
    isLeftOut(row) ? [] : { ...row, endsParagraph: row.endsParagraph || isLeftOut(rows[at + 1]) },
  );
  const heading = fromHeading(content, wordsOfName(url) ?? '');
  const isSection = heading && isFrontPage(url) && headsSection(heading, lines);
  const found = fromField(labels, rows) ?? (isSection ? null : heading) ?? fromFirstLine(content) ?? NO_TITLE;
  const signature = rowsOf(lines.slice(-8)).filter(({ line }) => line.kind === 'text');
  const ownLabels = [...labels, ...signature.slice(-3)].filter(({ line }) => !PARENT_FOLDER.test(line.text));
  const dated = ownLabels.map(({ words }) => dateAlone(words)).find(Boolean);
  // Each entry of a journal has its date, and none is that of the page.
  const isJournal = rows.filter(({ line, words }) => line.kind === 'heading' && findDate(words)).length > 1;
  const published = isJournal ? null : (dated ?? (found.titleLine && dateInTitle(found.title ?? '')));
  const aboveTitle = found.titleLine ? lines.slice(0, lines.indexOf(found.titleLine)) : [];
  const banner = aboveTitle.filter(({ kind }) => kind === 'preformatted');
  const below = content.filter(({ line }) => line !== found.titleLine && !aboveTitle.includes(line));
  const subtitle = found.titleLine && !isJournal ? subtitleAmong(below) : null;
  return { ...found, subtitle, labelLines: new Set([...banner, ...labels.map(({ line }) => line)]), published };
}

/** As "Welcome to the den of" does on a front page, where the name itself is drawn below it. */
function endsInBanner({ line, words }: HeadRow, lines: readonly PageLine[], url: SiteUrl): boolean {
  const start = words.replace(/[:.…]{1,3}$/, '');
  if (!OPEN_END.test(start) && !OPEN_END_ABROAD.test(start)) return false;
  const below = lines
    .slice(lines.indexOf(line) + 1, TOP_LINES)
    .filter(({ kind, text }) => kind !== 'alt' && text.trim());
  const banner = below.slice(0, MIN_BANNER_LINES);
  return isFrontPage(url) && banner.length === MIN_BANNER_LINES && rowsOf(banner).length === 0;
}

/** Where a front page draws its name as a banner, or opens with no name, its first heading is one of several sections. */
function headsSection({ title, titleLine }: TitleCandidate, lines: readonly PageLine[]): boolean {
  if (!title || !titleLine || NAMES_A_SITE.test(title)) return false;
  const at = lines.indexOf(titleLine);
  const above = lines.slice(0, at).filter(({ kind, text }) => kind !== 'link' && text.trim() !== '');
  const hasSibling = lines.some(({ level }, index) => index > at && level === titleLine.level);
  const hasIntroduction = above.some(({ kind, text }) => kind === 'text' && wordsOn(text).includes(' '));
  return SECTION_NAME.test(title) ? hasSibling || above.length > 0 : hasSibling && hasIntroduction;
}

/** A site's name may have a motto and links beneath it, but a heading below a paragraph is that of a section. */
function subtitleAmong(rows: readonly HeadRow[]): string | null {
  const top = rows.filter(({ line }) => line.kind !== 'link').slice(0, MAX_LINES_ABOVE_TITLE);
  const next = top.find(({ line, words }) => line.kind === 'heading' || words.length > MAX_LINE_TITLE);
  if (next?.line.kind === 'heading') return isGeneric(next.words) ? null : next.words;
  const line = fromFirstLine(top);
  return line?.titleConfidence === 'likely' && !/^\p{Ll}/u.test(line.title ?? '') ? line.title : null;
}

function rowsOf(lines: readonly PageLine[]): HeadRow[] {
  const words = lines.map(({ kind, text }) =>
    kind === 'alt' ? '' : wordsOn(withoutMarkup(text.slice(0, MAX_ROW_LENGTH))),
  );
  return lines.flatMap((line, at) => (words[at] ? { line, words: words[at], endsParagraph: !words[at + 1] } : []));
}

/** Fields, bylines, dates and a server's name, down to where the text has plainly begun. */
function labelsAmong(rows: readonly HeadRow[]): HeadRow[] {
  const labels: HeadRow[] = [];
  let others = 0;
  for (const [at, row] of rows.entries()) {
    if (row.line.kind === 'link') continue;
    const above = rows[at - 1];
    if (isLabel(row) || (above && above === labels.at(-1) && continuesField(above, row))) labels.push(row);
    else if (++others > MAX_LINES_ABOVE_TITLE) break;
  }
  return labels;
}

function isLabel({ line, words }: HeadRow): boolean {
  const isByline = words.length < MAX_LINE_TITLE && BYLINE.test(words);
  const isCredit = line.kind === 'text' && SERVER_CREDIT.test(words);
  return TITLE_FIELD.test(words) || OTHER_FIELD.test(words) || isByline || isCredit || dateAlone(words) !== null;
}

/** As in the header of a mail, where a long field goes on in indented lines. */
function continuesField(field: HeadRow, { line }: HeadRow): boolean {
  return !field.endsParagraph && OTHER_FIELD.test(field.line.text) && /^\s/.test(line.text);
}

function fromField(labels: readonly HeadRow[], rows: readonly HeadRow[]): TitleCandidate | null {
  const field = labels.find(({ words }) => TITLE_FIELD.test(words));
  // Under a heading, it is the title of something that the page is about, such as a book.
  if (!field || rows.slice(0, rows.indexOf(field)).some(({ line }) => line.kind === 'heading')) return null;
  const value = TITLE_FIELD.exec(field.words)?.[1];
  const row = value ? field : rows[rows.indexOf(field) + 1];
  if (!row || (!value && labels.includes(row))) return null;
  return { title: (value ?? row.words).replace(/^"([^"]*)"$/, '$1'), titleConfidence: 'stated', titleLine: row.line };
}

function fromHeading(rows: readonly HeadRow[], name: string): TitleCandidate | null {
  const at = rows.findIndex(({ line }) => line.kind === 'heading');
  const [first, second] = rows.slice(at).filter(({ line }) => line.kind !== 'link');
  if (at < 0 || !first) return null;
  const heading = second?.line.kind === 'heading' && outranks(second, first, name) ? second : first;
  const above = rows.slice(0, at).map(({ line }) => line.kind);
  const count = (...kinds: PageLine['kind'][]): number => above.filter((kind) => kinds.includes(kind)).length;
  const isTopLevel = heading.line.level === 1;
  const isAtTop =
    count('text', 'listed') <= (isTopLevel ? MAX_LINES_ABOVE_TITLE : 0) && count('link') <= MAX_LINKS_ABOVE_TITLE;
  if (!isAtTop) return null;
  const title = heading.words;
  const titleConfidence = isGeneric(title) ? 'guess' : isTopLevel || at === 0 ? 'stated' : 'likely';
  return { title, titleConfidence, titleLine: heading.line };
}

/** Many sites head every page with their own name. The file name shows which of two headings is the page's. */
function outranks(second: HeadRow, first: HeadRow, name: string): boolean {
  if (second.line.level === 1 && first.line.level !== 1) return true;
  const named = name.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
  const shared = ({ words }: HeadRow): number => named.filter((word) => words.toLowerCase().includes(word)).length;
  return shared(first) === 0 && shared(second) > named.length / 2;
}

/** With no heading, a title is a short line that stands apart. Failing that, the first sentence has to do. */
function fromFirstLine(all: readonly HeadRow[]): TitleCandidate | null {
  const start = all.findIndex(
    (row) => row.line.kind !== 'link' && /\p{L}{2}/u.test(row.words) && !isTableRow(row) && !isGeneric(row.words),
  );
  const first = all[start];
  if (!first || first.line.kind === 'heading' || isGarbled(first.words)) return null;
  // What follows a table or a list of links is about a part of the page. One such line may be a running head.
  const above = all.slice(0, start).filter(({ words }) => /\p{L}{2}/u.test(words) && !isGeneric(words));
  if (above.length > 1 || (above[0] && !above[0].endsParagraph && /^\p{Ll}/u.test(first.words))) return null;
  const paragraph = paragraphAt(all, start);
  const second = paragraph[1];
  const isWrapped = second && (OPEN_END.test(first.words) || /^\p{Ll}/u.test(second.words) || first.words.length > 60);
  const title = isWrapped ? `${first.words} ${second.words}` : first.words;
  const standsApart = paragraph.length <= 2 || (!isWrapped && isCentred(first));
  const isSure = standsApart && first.line.kind !== 'listed' && above[0]?.line.kind !== 'link';
  if (isSure && title.length <= MAX_LINE_TITLE && !READS_AS_PROSE.test(title)) {
    return { title, titleConfidence: 'likely', titleLine: isWrapped ? null : first.line };
  }
  return { ...NO_TITLE, title: isWrapped || first.words.length > 30 ? firstSentence(paragraph) : first.words };
}

function paragraphAt(rows: readonly HeadRow[], start: number): HeadRow[] {
  const isApart = (next: HeadRow | undefined): boolean => !next || next.line.kind === 'link' || isTableRow(next);
  const end = rows.findIndex((row, at) => at >= start && (row.endsParagraph || isApart(rows[at + 1])));
  return rows.slice(start, end + 1);
}

function firstSentence(paragraph: readonly HeadRow[]): string {
  const text = paragraph.map(({ words }) => words).join(' ');
  return cutAtWord(FIRST_SENTENCE.exec(text.slice(0, 2 * MAX_OPENING_TITLE))?.[0] ?? text, MAX_OPENING_TITLE);
}

/** A binary file that was served as text. */
function isGarbled(words: string): boolean {
  return (words.match(/[\ufffd¡-¿×÷ƒ†‡‰]/g)?.length ?? 0) > Math.max(2, words.length / 20);
}

function isTableRow({ line }: HeadRow): boolean {
  const text = line.text.slice(0, MAX_ROW_LENGTH).trim();
  const cells = text.split(/ {3,}|\t+/).filter((cell) => /[\p{L}\p{N}]/u.test(cell));
  const isFileName = /^[\w$-]{1,30}\.[A-Z\d$]{1,3}(?: {2}|\t|$)/.test(text);
  return (
    isFileName ||
    (cells.length > 1 && cells.every((cell) => /^\P{Ll}.{0,13}$/u.test(cell))) ||
    (cells.length > 2 && cells.some((cell) => /^\d/.test(cell)))
  );
}

function isCentred({ line }: HeadRow): boolean {
  return /^(?: {9}|\t\t|\t {2})/.test(line.text);
}

/** The date on a line that says no more than when, and by whom. */
function dateAlone(words: string): number | null {
  const date = words.length < 120 ? findDate(words) : null;
  if (!date) return null;
  const bare = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
  return BEFORE_DATE.test(bare(words.slice(0, date.start))) && AFTER_DATE.test(bare(words.slice(date.end)))
    ? date.time
    : null;
}

/** A date within a title is more likely that of an event than of the post. */
function dateInTitle(title: string): number | null {
  const date = findDate(title);
  const isAtEdge =
    date && (date.start <= 1 || (date.end >= title.length - 1 && /[-–—|([] ?$/.test(title.slice(0, date.start))));
  return isAtEdge ? date.time : null;
}
