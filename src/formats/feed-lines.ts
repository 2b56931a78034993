import { cleanLine, splitLines } from './clean-text.js';
import { type Feed, type FeedEntry, withoutRepeats } from './feed.js';
import { findDate, NOON } from './feed-dates.js';
import { parseGemtext } from './gemtext.js';
import type { MenuItem } from './gopher-menu.js';
import { resolveLink } from './resolve-link.js';
import { parseIsoTime } from './time.js';
import type { SiteUrl } from './url.js';

/** Reads a gemtext page as the subscription specification does: an entry is a link whose label starts with a date. */
export function parseGemtextFeed(text: string, base: SiteUrl): Feed {
  const lines = parseGemtext(text);
  const entries = lines.flatMap((line): FeedEntry[] => {
    if (line.type !== 'link' || !line.label) return [];
    const updated = parseIsoTime(line.label.slice(0, 10), NOON);
    return updated === null
      ? []
      : [{ title: tidy(line.label.replace(/^\S+/, '')), url: resolveLink(base, line.target), updated }];
  });
  const [title = null] = lines.flatMap((line) => (line.type === 'heading' && line.level === 1 ? line.text : []));
  return { format: 'gemtext', title, entries: withoutRepeats(entries) };
}

/** Reads a phlog's menu: an entry is a link with a date anywhere in its title. */
export function parseMenuFeed(items: readonly MenuItem[]): Feed {
  const entries = items.flatMap(({ title, url }): FeedEntry[] => {
    const date = url ? findDate(title) : null;
    if (!date) return [];
    const before = title.slice(0, date.start).replace(/[[(]$/, '');
    // A server's own listing follows the date with a time and a size.
    const after = title.slice(date.end).replace(/^( \d\d:\d\d(:\d\d)?( +([\d.]+ ?[KMG]?B|-+)$)?)?[\])]?/, '');
    return [{ title: tidy(`${tidy(before) ?? ''} ${tidy(after) ?? ''}`), url, updated: date.time }];
  });
  const title = items.find((item) => item.type === 'i' && /\p{L}{3}/u.test(item.title))?.title.trim() ?? null;
  return { format: 'menu', title, entries: withoutRepeats(entries) };
}

/** Reads twtxt, where a post is a time, a tab and its text. Null if the text is mostly something else. */
export function parseTwtxt(text: string, base: SiteUrl): Feed | null {
  const lines = splitLines(text).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  const entries = lines.flatMap((line): FeedEntry[] => {
    const [start, stamp = ''] = /^([^\t]{1,40}(?=\t)|\d{4}-\S+)\s+/.exec(line) ?? [];
    return start
      ? [
          {
            title: cleanLine(line.slice(start.length)).trim() || null,
            url: base.href,
            updated: parseIsoTime(stamp, NOON),
          },
        ]
      : [];
  });
  const nick = /^# ?nick *= *(\S+)/m.exec(text)?.[1] ?? null;
  const dated = entries.filter(({ updated }) => updated !== null).length;
  return (dated > 0 && dated * 2 >= lines.length) || nick ? { format: 'twtxt', title: nick, entries } : null;
}

/** Drops the separator that was left between a date and its title. */
function tidy(text: string): string | null {
  return (
    cleanLine(text)
      .trim()
      .replace(/^(?:[-–—:|·]{1,2})(?:\s+|$)/, '')
      .replace(/ [-–—:|·]{1,2}$/, '')
      .trim() || null
  );
}
