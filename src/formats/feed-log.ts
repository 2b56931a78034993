// Finds the posts on a page that a person wrote by hand. Of the ways to date them, the one that finds most is taken.
import { type FeedEntry, mayBePost } from './feed.js';
import { type DateOrder, dateOrderOf, hasYear, NOON } from './feed-dates.js';
import { isNameOf, readLabel, readPath, splitListing, tidy } from './feed-post.js';
import { decodeToText } from './percent.js';
import { barePath, isIndexFile } from './site.js';
import { parseIsoTime } from './time.js';

/** A line of gemtext or of a menu. */
export interface LogLine {
  readonly type: 'link' | 'heading' | 'text';
  readonly text: string;
  /** Of a link, as it was written. */
  readonly target?: string;
  readonly isOnSite?: boolean;
  /** Of a heading. */
  readonly level?: number;
}

export interface LogPost extends Pick<FeedEntry, 'title' | 'updated'> {
  /** The index of its link, or of its heading if it is on the page itself. */
  readonly at: number;
  /** Its label starts with the date. */
  readonly startsWithDate?: boolean;
}

export interface LogReading {
  readonly posts: readonly LogPost[];
  /** `specification` is the one for subscribing to Gemini pages. In a `listing`, most files have no date of their own. */
  readonly by: 'specification' | 'links' | 'sections' | 'listing';
}

/** A line, and its index. */
type Numbered = readonly [LogLine, number];

interface Link extends Pick<LogLine, 'text' | 'isOnSite'> {
  readonly at: number;
  readonly path: string;
  /** Without the columns of a folder listing. */
  readonly label: string;
  /** The label is missing, or only repeats the file's name or address. */
  readonly isBare: boolean;
  /** When a folder listing says that the file last changed. */
  readonly changed: number | null;
}

/** A date, or a date and a time, with nothing joined to it but punctuation. */
const SUBSCRIPTION_LABEL = /^\d{4}-\d\d-\d\d(?:T[\d:.+-]*Z?)?[^\s\p{L}\d]*(?:\s|$)/u;
const DATED_ADDRESS = /\b[a-z]{2,10}:\/\/\S{0,200}?\d{4}\S*/g;
const NUMBERED_ADDRESS = /^\[?\d{1,3}[\]:.)] ?(?:[a-z]{2,10}:\/)?\/\S*$/;
const YEAR_LINE = /^\W{0,40}(?:\p{L}+ )?((?:19|20)\d\d)\W{0,40}$/u;
const MONTH_AND_DAY = /^[[(]?(?:(\d\d[-/]\d\d)|(\p{L}+\.? \d\d?|\d\d? \p{L}+))\b[\])]?(.*)/u;
/** Room for "Posted on" or "updated" beside a date. */
const MAX_DATE_LINE_WORDS = 2;
/** Room for a summary between a link and its date. */
const MAX_LINES_TO_LINK = 8;
/** A dated section often cites a dated page or two. */
const LINKS_PER_SECTION = 3;

/** Neither the subscription specification nor dated headings apply to a menu. */
export function readLog(lines: readonly LogLine[], isGemtext: boolean): LogReading {
  // Most lines hold no year, and most pages have no such line.
  const dated = linesWhere(lines, ({ text, target = '' }) => /\d{4}/.test(text) || hasYear(target));
  if (dated.length === 0) return { posts: [], by: 'links' };
  const order = dateOrderOf(dated.map(([{ text }]) => text));
  const links = dated.flatMap(linkOf);
  const labelled = links.flatMap((link) => byLabel(link, order, isGemtext));
  const named = links.flatMap((link) => byFileName(link, order));
  const leading = labelled.filter(({ startsWithDate }) => startsWithDate);
  const specified = isGemtext ? leading.filter(({ at }) => SUBSCRIPTION_LABEL.test(lines[at]?.text ?? '')) : [];
  // On a page that follows the specification, a date within a label is seldom that of a post.
  const labels = specified.length > 0 && specified.length * 2 >= labelled.length ? leading : labelled;
  const best = [labels, named, byLinesNearby(lines, dated, order), byYears(lines)].reduce((a, b) =>
    b.length > a.length ? b : a,
  );

  const sections = byHeadings(lines, dated, order);
  if (sections.length > labels.length && sections.length * LINKS_PER_SECTION >= best.length)
    return { posts: sections, by: lines[sections[0]?.at ?? 0]?.type === 'link' ? 'links' : 'sections' };

  // Authors change their habits, so a link among the posts may be dated in another way.
  const isAmong = ({ at }: LogPost): boolean => at > (best[0]?.at ?? at) && at < (best.at(-1)?.at ?? at);
  const others = [...leading, ...labelled.filter(isAmong), ...(best === leading ? named.filter(isAmong) : named)];
  const posts = oncePerLine(best === named ? others : [...best, ...others]);
  const labelledLinks = posts.length > 0 ? linesWhere(lines, ({ text, target }) => Boolean(text && target)) : dated;
  const isLonger = labelledLinks.length > 2 * posts.length;
  const files = isLonger
    ? labelledLinks.flatMap(linkOf).filter(({ changed }) => posts.length > 0 || changed !== null)
    : [];
  const withListed = files.length > 0 ? oncePerLine([...posts, ...files.flatMap(byListing)]) : posts;
  if (withListed.length > 2 * posts.length) return { posts: withListed, by: 'listing' };
  return { posts, by: best === leading ? 'specification' : 'links' };
}

/** Keeps the first reading of each line, in the order of the page. */
function oncePerLine(posts: readonly LogPost[]): LogPost[] {
  return [...new Map(posts.toReversed().map((post) => [post.at, post])).values()].sort((a, b) => a.at - b.at);
}

function linesWhere(lines: readonly LogLine[], isWanted: (line: LogLine) => boolean): Numbered[] {
  const found: Numbered[] = [];
  for (const [at, line] of lines.entries()) if (isWanted(line)) found.push([line, at]);
  return found;
}

function linkOf([{ text, target, isOnSite }, at]: Numbered): Link | [] {
  if (!target || NUMBERED_ADDRESS.test(text)) return [];
  const path = pathOfLink(target);
  const fileName = decodeToText(path.slice(path.lastIndexOf('/', path.length - 2) + 1).replace(/\/$/, ''));
  const listing = splitListing(text, fileName);
  const label = listing?.name ?? text;
  const isBare = label === '' || label === target || isNameOf(fileName, label);
  return { text, isOnSite, at, path, label: isBare ? fileName : label, isBare, changed: listing?.changed ?? null };
}

/** The path or selector in a link, whether it is absolute or not. */
export function pathOfLink(target: string): string {
  return target.replace(/^gopher:\/\/[^/]*\/.|^\w+:\/\/[^/]*/, '').replace(/[?#].*/s, '');
}

function byLabel({ at, text, label, path, isBare }: Link, order: DateOrder | null, isGemtext: boolean): LogPost | [] {
  if (isBare) return [];
  const isSpecified = SUBSCRIPTION_LABEL.test(text);
  const title = isSpecified ? tidy(label.replace(/^\S+/, '')) : null;
  const updated = isSpecified && isGemtext ? parseIsoTime(text.slice(0, 10), NOON) : null;
  if (updated !== null) return { at, title, updated, startsWithDate: true };
  const read = readLabel(label.replace(DATED_ADDRESS, ''), order);
  if (read) return { at, ...read };
  // The label starts with an impossible date, such as 2918-08-18, and the file's name may have the right one.
  const inName = isSpecified ? readPath(path, null) : null;
  return inName ? { at, title, updated: inName.updated } : [];
}

/** Links to other sites are left out: a date in those belongs to a page that the author cites. */
function byFileName({ at, isOnSite, path, label, isBare }: Link, order: DateOrder | null): LogPost | [] {
  const read = isOnSite && mayBePost(path) ? readPath(path, order) : null;
  return read ? { at, title: isBare ? read.title : tidy(label), updated: read.updated } : [];
}

function byListing({ at, text, label, isBare, isOnSite, changed }: Link): LogPost | [] {
  const isListed = changed !== null || (isBare && isOnSite && text !== '');
  const isPost = isListed && !/^(\.*|robots\.txt)$/.test(label) && !isIndexFile(label);
  return isPost ? { at, title: tidy(label), updated: changed } : [];
}

/** A tinylog or a journal: each dated heading begins a post, which is on the page itself. */
function byHeadings(lines: readonly LogLine[], dated: readonly Numbered[], order: DateOrder | null): LogPost[] {
  const all = dated.flatMap(([{ type, text, level }, at]) => {
    const read = type === 'heading' ? readLabel(text, order) : null;
    return read ? { ...read, at, level } : [];
  });
  // A lone top heading is the page's title, and a lone date within a heading says when the page was updated.
  const hasTitle = all[0]?.level === 1 && all[1]?.level !== 1;
  const headings = all.slice(Number(hasTitle));
  if (headings.length === 1 && !headings[0]?.startsWithDate) return [];
  const sections = headings.map((heading, nth) => {
    const below = lines.slice(heading.at + 1, headings[nth + 1]?.at);
    const body = below.flatMap((line, n) => (line.text || line.target ? { ...line, at: heading.at + 1 + n } : []));
    const end = body.findIndex(({ type }) => type === 'heading');
    return { ...heading, body: end > 0 ? body.slice(0, end) : body };
  });
  const onlyGroupsLinks = sections.every(({ title, body }) => !title && body.every(({ type }) => type === 'link'));
  return sections.flatMap(({ at, title, updated, body }): LogPost[] => {
    if (!onlyGroupsLinks || body.length === 0) return [{ at, title: title ?? tidy(body[0]?.text ?? ''), updated }];
    return body.map((link) => ({ at: link.at, title: readLabel(link.text, order)?.title ?? tidy(link.text), updated }));
  });
}

/** Each link has its date on a line of its own, either all above or all below. */
function byLinesNearby(lines: readonly LogLine[], dated: readonly Numbered[], order: DateOrder | null): LogPost[] {
  const all = dated.flatMap(([{ type, text }, at]) => {
    const read = type === 'text' ? readLabel(text, order) : null;
    const words = read?.startsWithDate ? '' : (read?.title ?? '');
    return read && words.split(' ').length <= MAX_DATE_LINE_WORDS ? { at, words, updated: read.updated } : [];
  });
  // A first or last date that is worded like no other says when the page was updated.
  const isOdd = (date: (typeof all)[number]): boolean =>
    all.every((other) => other === date || other.words !== date.words);
  const dates = all.filter((date, n) => !(date.words && (n === 0 || n === all.length - 1) && isOdd(date)));
  const dateLines = new Set(all.map(({ at }) => at));
  const pairedBy = (step: 1 | -1): { posts: LogPost[]; fit: number } => {
    const [posts, folders]: [LogPost[], Set<string>] = [[], new Set()];
    let closeness = 0;
    for (const { at, updated } of dates) {
      const link = linkBeside(lines, at, step, dateLines);
      if (!link) continue;
      posts.push({ at: link.at, title: tidy(link.text), updated });
      folders.add(barePath(link.target).replace(/[^/]+$/, ''));
      closeness += link.closeness;
    }
    // Where nothing else tells the two apart, the wrong one takes in a link that leads elsewhere.
    return { posts, fit: closeness - folders.size / (posts.length + 1) };
  };
  const [below, above] = [pairedBy(1), pairedBy(-1)];
  const { posts } = above.fit > below.fit ? above : below;
  // One pair may be a post's own date, beside any link.
  return posts.length > 1 ? posts : [];
}

/** The nearest link on one side of a date. A blank line parts them, unless the date has no link in its paragraph. */
function linkBeside(
  lines: readonly LogLine[],
  from: number,
  step: 1 | -1,
  dateLines: ReadonlySet<number>,
): { at: number; text: string; target: string; closeness: number } | null {
  let isParted = false;
  for (let at = from + step, distance = 1; distance <= MAX_LINES_TO_LINK; at += step, distance++) {
    const { type = 'heading', text = '', target } = lines[at] ?? {};
    const isWayUp = target !== undefined && /^[./]*$/.test(barePath(pathOfLink(target))) && !target.includes('?');
    if (target) return isWayUp ? null : { at, text, target, closeness: (isParted ? 0.1 : 1) / distance };
    if (type === 'heading' || dateLines.has(at) || (isParted && text)) return null;
    isParted ||= text === '';
    if (isParted && lines[from - step]?.type === 'link') return null;
  }
  return null;
}

/** A line gives the year, and the labels beneath it start with a month and a day. */
function byYears(lines: readonly LogLine[]): LogPost[] {
  let year: string | undefined;
  const mayMatter = ({ type, text }: LogLine): boolean =>
    type === 'link' ? /\d/.test(text.slice(0, 15)) : YEAR_LINE.test(text);
  return linesWhere(lines, mayMatter).flatMap(([{ type, text }, at]) => {
    if (type !== 'link') year = YEAR_LINE.exec(text)?.[1];
    if (type !== 'link' || !year) return [];
    const [, numeric, worded, rest = ''] = MONTH_AND_DAY.exec(text) ?? [];
    const read = (numeric ?? worded) && readLabel(numeric ? `${year}-${numeric}` : `${worded} ${year}`, null);
    return read ? { at, title: tidy(rest), updated: read.updated, startsWithDate: true } : [];
  });
}
