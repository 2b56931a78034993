import { cleanLine, splitLines } from './clean-text.js';
import { type Feed, type FeedEntry, withoutRepeats } from './feed.js';
import { kindOfPage } from './feed-article.js';
import { NOON } from './feed-dates.js';
import { type LogLine, readLog } from './feed-log.js';
import { parseGemtext } from './gemtext.js';
import type { MenuItem } from './gopher-menu.js';
import { resolveLink, schemeOf } from './resolve-link.js';
import { parseIsoTime } from './time.js';
import { originOf, type SiteUrl } from './url.js';

const BLANK: LogLine = { type: 'text', text: '' };

/** Reads a gemlog, a tinylog or a folder listing. Its title is the one that the subscription specification gives it. */
export function parseGemtextFeed(text: string, page: SiteUrl): Feed {
  const origin = `${originOf(page)}/`;
  const lines = parseGemtext(text).map((line): LogLine => {
    if (line.content === '') return BLANK;
    if (line.type === 'heading') return line;
    if (line.type !== 'link')
      return { type: 'text', text: 'text' in line ? line.text : line.type === 'text' ? line.content.trim() : '' };
    const { label, target } = line;
    const isOnSite = target.startsWith(origin) || (schemeOf(target) === null && !target.startsWith('//'));
    return { type: 'link', text: label ?? '', target, isOnSite };
  });
  const title = lines.find(({ level }) => level === 1)?.text ?? null;
  return { format: 'gemtext', title, ...entriesIn(lines, 'gemtext', page, (target) => resolveLink(page, target)) };
}

/** Reads a phlog's menu, or a server's listing of a folder. The menu's URL helps to tell whether it is a log. */
export function parseMenuFeed(items: readonly MenuItem[], page?: SiteUrl): Feed {
  const lines = items.map(({ type, title, url }): LogLine => {
    if (!url || type === '7') return { type: 'text', text: title.trim() };
    return { type: 'link', text: title.trim(), target: url, isOnSite: url.startsWith('gopher:') };
  });
  const title = items.find(({ type, selector }) => type === 'i' && selector === 'TITLE')?.title.trim() ?? null;
  return { format: 'menu', title, ...entriesIn(lines, 'menu', page, (target) => target) };
}

function entriesIn(
  lines: readonly LogLine[],
  format: 'gemtext' | 'menu',
  page: SiteUrl | undefined,
  resolve: (target: string) => string,
): Omit<Feed, 'format' | 'title'> {
  const reading = readLog(lines, format === 'gemtext');
  const { posts, by } = reading;
  const kind = posts.length > 0 ? kindOfPage(lines, reading, page) : 'article';
  if (kind === 'article') return { entries: [] };
  const entries = posts.map(({ at, title, updated }) => ({ title, url: resolve(lines[at]?.target ?? ''), updated }));
  return {
    // Posts of different days may be in one file, though not by the specification.
    entries: by === 'sections' ? entries : withoutRepeats(entries, ({ updated }) => by === 'specification' || updated),
    ...(by === 'listing' && { isListing: true }),
    ...(kind === 'unsure' && { isUnsure: true }),
  };
}

/** Reads twtxt, where a post is a time, a tab and its text. Null if the text is mostly something else. */
export function parseTwtxt(text: string, base: SiteUrl): Feed | null {
  const nick = /^# ?nick *= *(\S+)/m.exec(text)?.[1] ?? null;
  if (!nick && !/^\d{4}-\d\d/m.test(text)) return null;
  const lines = splitLines(text).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  const entries = lines.flatMap((line): FeedEntry | [] => {
    const [start, stamp = ''] = /^([^\t]{1,40}(?=\t)|\d{4}-\S+)\s+/.exec(line) ?? [];
    if (!start) return [];
    const title = cleanLine(line.slice(start.length)).trim() || null;
    return { title, url: base.href, updated: parseIsoTime(stamp, NOON) };
  });
  const dated = entries.filter(({ updated }) => updated !== null).length;
  if (!nick && (dated === 0 || dated * 2 < lines.length)) return null;
  // With no tab after its dates, it may be any table.
  return { format: 'twtxt', title: nick, entries, ...(!nick && !text.includes('\t') && { isUnsure: true }) };
}
