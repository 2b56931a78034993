// Tells a log from an article that has dated footnotes, comments, or links to the posts before and after it.
import { isNamedAsLog } from './feed.js';
import type { LogLine, LogPost, LogReading } from './feed-log.js';
import { findPostDate } from './feed-post.js';
import { isFrontPage, pageNameOf } from './site.js';
import type { SiteUrl } from './url.js';

const STEP = /^[←«]|[→»]$|^\W{0,4}(?:prev(?:ious)?|next|older|newer)(?: (?:post|entry|article)\b|\s?[:→>»–—-])/i;
const FOOTNOTE = /^\[\d{1,3}\]/;
const COMMENTS = /^\W*(?:\d+ )?(?:comments?|replies|responses|kommentare|commentaires|comentarios|commenti)\b/i;

/** Many dates are no accident, so the other text that a log may have is this times the square of their number. */
const CHARS_PER_POST = 60;
/** What a page's name counts for, in posts. */
const NAME_WEIGHT = 4;
/** A long thread of comments is no more of a log than a short one. */
const MAX_SECTIONS_COUNTED = 6;
/** Fewer files in a log's folder are as likely its scripts, or its years. */
const MIN_LISTED_POSTS = 4;
const MAX_SUMMARY_CHARS = 400;
const MAX_LINES_PER_POST = 4;
const CHARS_PER_OTHER_LINK = 10;
const MIN_ARTICLE_CHARS = 1000;

/** Weighs the posts that were found against the rest of the page. */
export function kindOfPage(
  lines: readonly LogLine[],
  reading: LogReading,
  page?: SiteUrl,
): 'log' | 'unsure' | 'article' {
  const { posts, by } = reading;
  const isNamed = isNamedAsLog(page?.path ?? '');
  if (by === 'listing') return isNamed && posts.length >= MIN_LISTED_POSTS ? 'log' : 'unsure';
  if (!isNamed && by === 'sections' && isUnderComments(lines, posts)) return 'article';
  const weight = by === 'sections' ? weightOfSections(posts) : sum(posts.map((post) => weightOfLink(post, lines)));
  if (weight === 0 && by !== 'sections') return 'article';

  const isWhereLogsAre = isNamed || (page !== undefined && isFrontPage(page) && weight >= 1);
  const isDatedItself = findPostDate(pageNameOf(page?.path ?? '')) !== null;
  const evidence = isDatedItself ? 0 : weight + (isWhereLogsAre ? NAME_WEIGHT : 0);
  const rest = charsBeside(lines, reading);
  if (rest < CHARS_PER_POST * evidence ** 2) return 'log';
  const mayBeLog = rest < MIN_ARTICLE_CHARS || by === 'specification' || (weight >= 2 && isList(reading));
  return mayBeLog ? 'unsure' : 'article';
}

function isUnderComments(lines: readonly LogLine[], posts: readonly LogPost[]): boolean {
  return COMMENTS.test(lines.slice(0, posts[0]?.at).findLast(({ type }) => type === 'heading')?.text ?? '');
}

/** A list of posts may stand under an article, or under a log's long introduction. */
function isList({ posts, by }: LogReading): boolean {
  return by === 'links' && (posts.at(-1)?.at ?? 0) - (posts[0]?.at ?? 0) < MAX_LINES_PER_POST * posts.length;
}

function weightOfLink({ at, startsWithDate }: LogPost, lines: readonly LogLine[]): number {
  const { text = '', isOnSite } = lines[at] ?? {};
  if (STEP.test(text)) return 0;
  if (startsWithDate) return 1;
  return isOnSite && !FOOTNOTE.test(text) ? 0.75 : 0.25;
}

/** A journal mostly has its newest entry first, and comments their oldest. */
function weightOfSections(posts: readonly LogPost[]): number {
  const isNewestFirst = (posts[0]?.updated ?? 0) > (posts.at(-1)?.updated ?? 0);
  return Math.min(MAX_SECTIONS_COUNTED, isNewestFirst ? posts.length : Math.max(0, posts.length - 3) / 2);
}

/** How much of the page is neither a post nor its summary. */
function charsBeside(lines: readonly LogLine[], { posts, by }: LogReading): number {
  const charsIn = (from: number, to?: number): number =>
    sum(lines.slice(from, to).map(({ type, text }) => (type !== 'link' && /\p{L}{3}/u.test(text) ? text.length : 0)));
  const [first, last] = [posts[0]?.at ?? 0, posts.at(-1)?.at ?? 0];
  if (by === 'sections') return charsIn(0, first);
  const otherLinks = lines.filter(({ type }) => type === 'link').length - posts.length;
  const between = Math.max(0, charsIn(first, last) - MAX_SUMMARY_CHARS * (posts.length - 1));
  return charsIn(0, first) + between + charsIn(last) + CHARS_PER_OTHER_LINK * otherLinks;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
