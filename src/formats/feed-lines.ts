import { cleanLine, splitLines } from './clean-text.js';
import type { Feed, FeedEntry } from './feed.js';
import { NOON } from './feed-dates.js';
import { entriesIn, type LogLine } from './feed-log.js';
import { type GemtextLine, parseGemtext } from './gemtext.js';
import type { MenuItem } from './gopher-menu.js';
import { resolveLink, schemeOf } from './resolve-link.js';
import { parseIsoTime } from './time.js';
import { originOf, type SiteUrl } from './url.js';

const SERVER_CREDIT =
  /^\W*(?:gophered|served|powered|generated|hosted) (?:by|with|using)\b|\b(?:gophernicus|bucktooth|pygopherd|geomyidae|motsognir)[/ ]v?\d/i;

/** Reads a gemlog, a tinylog or a folder listing. A page that follows the subscription specification is read by it. */
export function parseGemtextFeed(text: string, page: SiteUrl): Feed {
  const lines = parseGemtext(text);
  const [base, origin] = [resolveLink(page, ''), `${originOf(page)}/`];
  const toLogLine = (line: GemtextLine): LogLine => {
    if (line.type === 'link') {
      const { label, target } = line;
      const isOnSite = target.startsWith(origin) || (schemeOf(target) === null && !target.startsWith('//'));
      return { type: 'link', text: label ?? '', target, isOnSite, url: () => resolveLink(page, target) };
    }
    if (line.type === 'heading') return { type: 'heading', text: line.text, level: line.level };
    const words = 'text' in line ? line.text : line.type === 'text' ? line.content.trim() : '';
    return { type: 'text', text: words };
  };
  const logLines = lines.map(toLogLine).filter(isNotBlank);
  const title = logLines.find((line) => line.type === 'heading' && line.level === 1)?.text ?? null;
  return { format: 'gemtext', title, ...entriesIn(logLines, { pageUrl: base }) };
}

/** Reads a phlog's menu, or a server's listing of a folder. */
export function parseMenuFeed(items: readonly MenuItem[]): Feed {
  const lines = items.map(({ type, title, url }): LogLine => {
    const text = title.trim();
    if (!url || type === '7') return { type: 'text', text };
    return { type: 'link', text, target: url, isOnSite: url.startsWith('gopher:'), url: () => url };
  });
  const found = entriesIn(lines.filter(isNotBlank), null);
  const firstPost = items.findIndex(({ url }) => url === found.entries[0]?.url);
  const title =
    items
      .slice(0, firstPost < 0 ? undefined : firstPost)
      .find(mayBeTitle)
      ?.title.trim() ?? null;
  return { format: 'menu', title, ...found };
}

/** Reads twtxt, where a post is a time, a tab and its text. Null if the text is mostly something else. */
export function parseTwtxt(text: string, base: SiteUrl): Feed | null {
  const lines = splitLines(text).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  const entries = lines.flatMap((line): FeedEntry | [] => {
    const [start, stamp = ''] = /^([^\t]{1,40}(?=\t)|\d{4}-\S+)\s+/.exec(line) ?? [];
    if (!start) return [];
    const title = cleanLine(line.slice(start.length)).trim() || null;
    return { title, url: base.href, updated: parseIsoTime(stamp, NOON) };
  });
  const nick = /^# ?nick *= *(\S+)/m.exec(text)?.[1] ?? null;
  const dated = entries.filter(({ updated }) => updated !== null).length;
  return (dated > 0 && dated * 2 >= lines.length) || nick ? { format: 'twtxt', title: nick, entries } : null;
}

function isNotBlank({ type, text }: LogLine): boolean {
  return type !== 'text' || text !== '';
}

/** Words, as against ASCII art or the server's name. */
function mayBeTitle({ type, title }: MenuItem): boolean {
  if (type !== 'i' || !/\p{L}{3}/u.test(title) || SERVER_CREDIT.test(title)) return false;
  return !/(\p{L})\1{3}/u.test(title);
}
