import { SaxesParser } from 'saxes';
import { lineNumberAt } from '../formats/clean-text.js';
import { parseFeedTime } from '../formats/feed-dates.js';
import { DAY_MS, formatTime, parseRfc3339 } from '../formats/time.js';
import { childrenNamed, type XmlElement } from '../formats/xml.js';
import { advice, type Fault, type FindingDetails, warning } from './rule.js';

/** Reports a fault at an element of the feed that is being read. */
export type ElementReport = (fault: Fault, element: XmlElement, details?: FindingDetails) => void;

const ATOM = 'http://www.w3.org/2005/Atom';
const NAMESPACE = warning(
  'The feed is not in the Atom 1.0 namespace, so strict readers refuse it.',
  `Write xmlns="${ATOM}".`,
);
const NO_AUTHOR = advice(
  'Atom asks for an author, on the feed or on every entry.',
  'Add <author><name>…</name></author>.',
);
const NO_LINK = warning('This entry has neither a link nor content.', 'Add <link href="…"/>.');
const SAME_ID = warning(
  'This id is used twice, so readers show only one of the entries.',
  'Give each entry an id of its own.',
);
const ATOM_DATE = warning('This is not an RFC 3339 time.', 'Write it like 2026-03-04T05:06:07Z.');
const RSS_DATE = warning('This is not an RFC 822 time.', 'Write it like "Wed, 04 Mar 2026 05:06:07 GMT".');
const FUTURE = warning('This time is in the future, which keeps the entry at the top of every reader.', 'Correct it.');
const EMPTY_ITEM = warning('This item has neither a title nor a description.', 'Add a <title>.');
const RFC_822 = /^(\w{3}, )?\d\d? \w{3} \d{2,4} \d\d:\d\d(:\d\d)? ([+-]\d{4}|[A-Z]{1,3})$/;
const SECTION_OR_STRAY_AMPERSAND =
  /<!\[CDATA\[.*?(?:\]\]>|$)|<!--.*?(?:-->|$)|&(?!#\d{1,7};|#x[\da-fA-F]{1,6};|\w{1,32};)/gs;

/** What stops a strict parser, or null for well-formed XML. The message may quote the document. */
export function firstXmlFault(source: string): { line: number; message: string } | null {
  // The parser would take all up to the next semicolon for an entity's name, and report the fault far from its place.
  for (const { 0: found, index } of source.matchAll(SECTION_OR_STRAY_AMPERSAND))
    if (found === '&') return { line: lineNumberAt(source, index), message: 'an ampersand is not written as &amp;.' };
  const parser = new SaxesParser();
  try {
    parser.write(source).close();
    return null;
  } catch (error) {
    return { line: parser.line, message: (error as Error).message.replace(/^\d+:\d+: /, '') };
  }
}

export function checkAtom(feed: XmlElement, now: number, reportAt: ElementReport): void {
  const prefix = feed.name.includes(':') ? `:${feed.name.split(':')[0]}` : '';
  const namespace = feed.attributes[`xmlns${prefix}`];
  if (namespace !== ATOM) reportAt(NAMESPACE, feed, { evidence: namespace });
  const entries = childrenNamed(feed, 'entry');
  for (const element of [feed, ...entries]) {
    demand(element, element === feed ? 'The feed' : 'This entry', ['id', 'title', 'updated'], reportAt);
    for (const date of [...childrenNamed(element, 'updated'), ...childrenNamed(element, 'published')])
      checkAtomDate(date, now, reportAt);
  }
  for (const entry of entries) if (!has(entry, 'link') && !has(entry, 'content')) reportAt(NO_LINK, entry);
  if (!has(feed, 'author') && entries.some((entry) => !has(entry, 'author'))) reportAt(NO_AUTHOR, feed);
  checkUnique(entries, 'id', reportAt);
}

function checkAtomDate(date: XmlElement, now: number, reportAt: ElementReport): void {
  const [time, meant] = [parseRfc3339(date.text.trim()), parseFeedTime(date.text)];
  if (time !== null) checkPast(date, time, now, reportAt);
  else reportAt(ATOM_DATE, date, { evidence: date.text, replacement: meant ? formatTime(meant) : undefined });
}

export function checkRss(rss: XmlElement, now: number, reportAt: ElementReport): void {
  demand(rss, 'The feed', ['channel'], reportAt);
  const [channel] = childrenNamed(rss, 'channel');
  if (!channel) return;
  demand(channel, 'The channel', ['title', 'link', 'description'], reportAt);
  const items = childrenNamed(channel, 'item');
  for (const item of items) {
    if (!has(item, 'title') && !has(item, 'description')) reportAt(EMPTY_ITEM, item);
    for (const date of childrenNamed(item, 'pubDate')) {
      const time = RFC_822.test(date.text.trim()) ? parseFeedTime(date.text) : null;
      if (time === null) reportAt(RSS_DATE, date, { evidence: date.text });
      else checkPast(date, time, now, reportAt);
    }
  }
  checkUnique(items, 'guid', reportAt);
}

function has(parent: XmlElement, name: string): boolean {
  return childrenNamed(parent, name).length > 0;
}

function demand(parent: XmlElement, subject: string, names: readonly string[], reportAt: ElementReport): void {
  for (const name of names)
    if (!has(parent, name)) reportAt(warning(`${subject} has no <${name}>.`, `Add a <${name}> element.`), parent);
}

/** A day's grace, since an owner's local date may be ahead of UTC. */
function checkPast(date: XmlElement, time: number, now: number, reportAt: ElementReport): void {
  if (time > now + DAY_MS) reportAt(FUTURE, date, { evidence: date.text });
}

function checkUnique(entries: readonly XmlElement[], name: string, reportAt: ElementReport): void {
  const seen = new Set<string>();
  for (const id of entries.flatMap((entry) => childrenNamed(entry, name))) {
    if (seen.has(id.text.trim())) reportAt(SAME_ID, id, { evidence: id.text });
    seen.add(id.text.trim());
  }
}
