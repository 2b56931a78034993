// Finds the posts on a page that a person wrote by hand. Each way of dating them is tried in turn, the surest first.
import { type Feed, type FeedEntry, mayBePost, withoutRepeats } from './feed.js';
import { type DateOrder, dateOrderOf, hasYear, NOON } from './feed-dates.js';
import { type DatedTitle, isNameOf, readLabel, readPath, splitListing, tidy } from './feed-post.js';
import { decodeToText } from './percent.js';
import { isIndexFile } from './site.js';
import { parseIsoTime } from './time.js';

/** A line of gemtext or of a menu that is not blank. */
export type LogLine =
  | LinkLine
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'heading'; readonly text: string; readonly level: number };

interface LinkLine {
  readonly type: 'link';
  readonly text: string;
  /** As it was written. */
  readonly target: string;
  readonly isOnSite: boolean;
  /** Worked out only for the links that turn out to be posts. */
  url(): string;
}

interface Link {
  readonly line: LinkLine;
  readonly path: string;
  /** Without the columns of a folder listing. */
  readonly label: string;
  /** The label is missing, or only repeats the file's name. */
  readonly isBare: boolean;
  /** When a folder listing says that the file last changed. */
  readonly changed: number | null;
}

/** A date, or a date and a time, with nothing joined to it but punctuation. */
const SUBSCRIPTION_LABEL = /^\d{4}-\d\d-\d\d(?:T[\d:.+-]*Z?)?[^\s\p{L}\d]*(?:\s|$)/u;
const YEAR_LINE = /^\W{0,40}(?:\p{L}+ )?((?:19|20)\d\d)\W{0,40}$/u;
const MONTH_AND_DAY = /^[[(]?(?:(\d\d[-/]\d\d)|(\p{L}+\.? \d\d?|\d\d? \p{L}+))\b[\])]?(.*)/u;
/** Room for "Posted on" or "updated" beside a date. */
const MAX_DATE_LINE_WORDS = 2;

/** `gemtext` is null for a menu, to which neither the subscription specification nor dated headings apply. */
export function entriesIn(
  lines: readonly LogLine[],
  gemtext: { readonly pageUrl: string } | null,
): Pick<Feed, 'entries' | 'isListing'> {
  const order = dateOrderOf(lines.map(({ text }) => text));
  const links = lines
    .filter((line) => line.type === 'link')
    .filter(({ text, target }) => hasYear(text) || hasYear(target) || SUBSCRIPTION_LABEL.test(text))
    .map(linkOf);
  const labelled = byLabels(links, order, gemtext !== null);
  const journal = gemtext ? byHeadings(lines, order, gemtext.pageUrl) : [];
  if (journal.length > labelled.length) return { entries: journal };

  let entries = labelled;
  for (const find of [() => byFileNames(links, order), () => byLinesNearby(lines, order), () => byYears(lines)]) {
    if (entries.length === 0) entries = distinct(find());
  }
  const listed = byListing(links, entries);
  if (listed.length <= entries.length) return { entries };
  return { entries: [...entries, ...listed], ...(entries.length === 0 && { isListing: true }) };
}

function linkOf(line: LinkLine): Link {
  const path = line.target.replace(/^gopher:\/\/[^/]*\/.|^\w+:\/\/[^/]*/, '').replace(/[?#].*/s, '');
  const inFolder = path.endsWith('/') ? path.slice(0, -1) : path;
  const written = inFolder.slice(inFolder.lastIndexOf('/') + 1);
  const fileName = written.includes('%') ? decodeToText(written) : written;
  const listing = splitListing(line.text, fileName);
  const label = listing?.name ?? line.text;
  const isBare = label === '' || isNameOf(fileName, label);
  return { line, path, label: isBare ? fileName : label, isBare, changed: listing?.changed ?? null };
}

function byLabels(links: readonly Link[], order: DateOrder | null, isGemtext: boolean): FeedEntry[] {
  const dated = links.flatMap((link) => {
    const specified = isGemtext ? bySpecification(link.line.text, link) : null;
    const read = specified ?? (link.isBare ? null : (readLabel(link.label, order) ?? mistyped(link)));
    return read ? { link, read, isSpecified: specified !== null } : [];
  });
  if (dated.length === 0) return [];
  if (!dated.some(({ isSpecified }) => isSpecified)) {
    const bare = links.filter(({ isBare, line }) => isBare && line.text !== '');
    return distinct([...dated.map(({ link, read }) => entryOf(link.line, read)), ...byFileNames(bare, order)]);
  }
  // On a page that follows the specification, a date within a label is no post, and a URL stands for one post.
  const entries = dated.filter(({ read }) => read.startsWithDate).map(({ link, read }) => entryOf(link.line, read));
  return withoutRepeats(entries, () => '');
}

function bySpecification(text: string, { label }: Link): DatedTitle | null {
  const updated = SUBSCRIPTION_LABEL.test(text) ? parseIsoTime(text.slice(0, 10), NOON) : null;
  if (updated === null) return null;
  return { title: tidy(label.replace(/^\S+/, '')), updated, startsWithDate: true };
}

/** A label that starts with an impossible date, such as 2918-08-18, where the file's name has the right one. */
function mistyped({ label, path }: Link): DatedTitle | null {
  const inName = SUBSCRIPTION_LABEL.test(label) ? readPath(path, null) : null;
  return inName && { title: tidy(label.replace(/^\S+/, '')), updated: inName.updated, startsWithDate: false };
}

/** Links to other sites are left out: a date in those belongs to a page that the author cites. */
function byFileNames(links: readonly Link[], order: DateOrder | null): FeedEntry[] {
  return links.flatMap(({ line, path, label, isBare }) => {
    const read = line.isOnSite && mayBePost(path) ? readPath(path, order) : null;
    return read ? entryOf(line, isBare ? read : { ...read, title: tidy(label) }) : [];
  });
}

/** A tinylog or a journal: each dated heading begins a post, which is on the page itself. */
function byHeadings(lines: readonly LogLine[], order: DateOrder | null, pageUrl: string): FeedEntry[] {
  const headings = lines.flatMap((line, index) => {
    const read = line.type === 'heading' ? readLabel(line.text, order) : null;
    return read && line.type === 'heading' ? { read, index, level: line.level } : [];
  });
  // One heading with a date is more often the title of a single post, or says when a page was updated.
  const [only] = headings;
  if (headings.length === 1 && only && (only.level === 1 || !only.read.startsWithDate)) return [];
  const sections = headings.map(({ read, index }, nth) => {
    const body = lines.slice(index + 1, headings[nth + 1]?.index);
    const end = body.findIndex(({ type }) => type === 'heading');
    return { read, body: end > 0 ? body.slice(0, end) : body };
  });
  const onlyGroupsLinks = sections.every(({ read, body }) => !read.title && body.every(({ type }) => type === 'link'));
  return sections.flatMap(({ read: { title, updated }, body }): FeedEntry[] => {
    const links = onlyGroupsLinks ? body.filter((line) => line.type === 'link') : [];
    if (links.length > 0) return links.map((link) => entryOf(link, { title: titleOf(link, order), updated }));
    return [{ title: title ?? tidy(body[0]?.text ?? ''), url: pageUrl, updated }];
  });
}

/** Each link has its date on a line of its own, either all above or all below. */
function byLinesNearby(lines: readonly LogLine[], order: DateOrder | null): FeedEntry[] {
  const dateLines = lines.flatMap((line, index) => {
    const isBesideLink = lines[index - 1]?.type === 'link' || lines[index + 1]?.type === 'link';
    const read = line.type === 'text' && isBesideLink ? readLabel(line.text, order) : null;
    const isDateLine = read?.startsWithDate || (read?.title?.split(' ').length ?? Infinity) <= MAX_DATE_LINE_WORDS;
    return read && isDateLine ? { index, updated: read.updated } : [];
  });
  const pairedAt = (step: number): FeedEntry[] =>
    dateLines.flatMap(({ index, updated }) => {
      const link = lines[index + step];
      return link?.type === 'link' ? entryOf(link, { title: tidy(link.text), updated }) : [];
    });
  const [below, above] = [pairedAt(1), pairedAt(-1)];
  const entries = above.length > below.length ? above : below;
  // One pair may be a footer that says when the page was updated.
  return entries.length > 1 ? entries : [];
}

/** A line gives the year, and the labels beneath it start with a month and a day. */
function byYears(lines: readonly LogLine[]): FeedEntry[] {
  const entries: FeedEntry[] = [];
  let year: string | undefined;
  for (const line of lines) {
    if (line.type !== 'link') year = YEAR_LINE.exec(line.text)?.[1] ?? year;
    if (line.type !== 'link' || !year) continue;
    const [, numeric, worded, rest = ''] = MONTH_AND_DAY.exec(line.text) ?? [];
    const read = (numeric ?? worded) && readLabel(numeric ? `${year}-${numeric}` : `${worded} ${year}`, null);
    if (read) entries.push(entryOf(line, { title: tidy(rest), updated: read.updated }));
  }
  return entries;
}

/** The files of a folder listing that are not among `found`, by the day that they last changed. */
function byListing(links: readonly Link[], found: readonly FeedEntry[]): FeedEntry[] {
  const listed = links.filter(
    ({ label, changed }) => changed !== null && !/^\.*$/.test(label) && !isIndexFile(label) && label !== 'robots.txt',
  );
  const known = new Set(listed.length > 0 ? found.map(({ url }) => url) : []);
  return listed
    .map(({ line, label, changed }) => entryOf(line, { title: tidy(label), updated: changed }))
    .filter(({ url }) => !known.has(url));
}

function titleOf({ text }: LinkLine, order: DateOrder | null): string | null {
  return readLabel(text, order)?.title ?? tidy(text);
}

function entryOf(link: LinkLine, { title, updated }: Pick<FeedEntry, 'title' | 'updated'>): FeedEntry {
  return { title, url: link.url(), updated };
}

/** Posts of different days may share a link, as when they are all in one file. */
function distinct(entries: readonly FeedEntry[]): FeedEntry[] {
  return withoutRepeats(entries, ({ updated }) => updated);
}
