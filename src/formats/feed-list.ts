// Lists of subscriptions, as feed readers exchange them.

import { escapeUTF8 } from 'entities/escape';
import { PorchlightError } from '../errors/error.js';
import { cleanBody, withLineFeeds } from './clean-text.js';
import { parseGemtext } from './gemtext.js';
import { parseXml, type XmlElement } from './xml.js';

export interface Subscription {
  readonly url: string;
  /** Where its feed is, if that is somewhere else. */
  readonly feed?: string;
}

export interface FeedList {
  /** Those on Gemini and Gopher, as they are written. */
  readonly urls: readonly string[];
  /** How many entries were left out, for each reason. */
  readonly skipped: { readonly otherProtocol: number; readonly bookmark: number; readonly noUrl: number };
}

/** An entry of a list: a URL of any scheme, a bookmark that is no subscription, or something with no URL. */
type Entry = string | typeof BOOKMARK | null;

const BOOKMARK = Symbol('bookmark');
const TITLE = 'Followed sites';
const BARE_URL = /^([a-z]+:\/\/\S+)|^"([a-z]+:\/\/[^\s"]+)/i;
/** Newsboat fetches what it cannot read itself through a command: "exec:gemget URL --output -". */
const URL_IN_COMMAND = /^"?(?:exec|filter):.*?\b((?:gemini|gopher|https?):\/\/[^\s"'\\|;]+)/i;
/** A list that a person typed has its URLs after a number or a name, in brackets, or in Markdown. */
const URL_IN_LINE = /(?<![a-z])[a-z]{1,10}:\/\/[^\s"<>]*[^\s"'<>).,;]/i;
const LAGRANGE_SECTION = /^[ \t]*\[\d+\][ \t]*$/m;

/**
 * Reads OPML, Lagrange's bookmarks.ini, Amfora's subscriptions.json, Newsboat's urls, the links of gemtext, or one URL
 * to a line. Throws INVALID_REQUEST for broken JSON.
 */
export function parseFeedList(written: string): FeedList {
  const entries = entriesIn(cleanBody(withLineFeeds(written)).trimStart());
  const listed = entries.filter((entry) => typeof entry === 'string');
  const urls = listed.filter((url) => /^(gemini|gopher):/i.test(url));
  const count = (wanted: Entry): number => entries.filter((entry) => entry === wanted).length;
  return {
    urls,
    skipped: { otherProtocol: listed.length - urls.length, bookmark: count(BOOKMARK), noUrl: count(null) },
  };
}

export function formatOpml(subscriptions: readonly Subscription[]): string {
  const outlines = subscriptions.map(({ url, feed = url }) => {
    const site = escapeUTF8(url);
    return `    <outline type="rss" text="${site}" xmlUrl="${escapeUTF8(feed)}" htmlUrl="${site}"/>\n`;
  });
  const head = `<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n  <head><title>${TITLE}</title></head>\n`;
  return `${head}  <body>\n${outlines.join('')}  </body>\n</opml>\n`;
}

export function formatLinkList(subscriptions: readonly Subscription[]): string {
  return `# ${TITLE}\n\n${subscriptions.map(({ url }) => `=> ${url}\n`).join('')}`;
}

function entriesIn(text: string): Entry[] {
  if (/^<[?!a-z]/i.test(text)) return outlinesIn(parseXml(text));
  if (/^\{\s*["}]|"(feeds|pages)": ?\{/.test(text)) return amforaEntries(text);
  if (LAGRANGE_SECTION.test(text) && /^[ \t]*url[ \t]*=/im.test(text)) return lagrangeEntries(text);
  const lines = parseGemtext(text);
  // Beside links, a URL within a line is only mentioned.
  const hasLinks = lines.some(({ type }) => type === 'link');
  return lines.flatMap((line) => {
    if (line.type === 'link') return line.target;
    const content = line.content.trim().replace(/^[*-] +/, '');
    if (content === '' || content.startsWith('#') || line.type === 'fence') return [];
    if (line.type === 'preformatted') return null;
    const match = BARE_URL.exec(content) ?? URL_IN_COMMAND.exec(content);
    if (match || hasLinks || content.startsWith('"query:')) return match?.[1] ?? match?.[2] ?? null;
    return URL_IN_LINE.exec(content)?.[0] ?? null;
  });
}

/** Outlines may be nested in folders, and readers differ on the case of an attribute's name. */
function outlinesIn(element: XmlElement | null): Entry[] {
  if (!element) return [];
  const within = element.children.flatMap(outlinesIn);
  if (element.name.toLowerCase() !== 'outline') return within;
  const values = new Map(Object.entries(element.attributes).map(([name, value]) => [name.toLowerCase(), value.trim()]));
  const [text, feed, site] = ['text', 'xmlurl', 'htmlurl'].map((name) => values.get(name));
  // An outline that is named after its site's URL was written by `formatOpml`, and the site is what was followed.
  const url = (text === site && site) || feed || values.get('url') || site;
  if (url) return [URL_IN_COMMAND.exec(url)?.[1] ?? url, ...within];
  return within.length > 0 ? within : [null];
}

/** Amfora keeps its feeds, and the pages that it watches for changes, as two objects with URLs for keys. */
function amforaEntries(text: string): Entry[] {
  try {
    const { feeds, pages } = JSON.parse(text);
    return [feeds, pages].flatMap((group) => Object.keys(group ?? {}).map((key) => (BARE_URL.test(key) ? key : null)));
  } catch (cause) {
    const nextStep = "If it is Amfora's subscriptions.json, close Amfora and copy the file again.";
    throw new PorchlightError('INVALID_REQUEST', 'The file looks like JSON, but is not valid.', { nextStep, cause });
  }
}

/** Each section is a bookmark, or a folder if it has no URL. Before version 1.10, the tag had no dot. */
function lagrangeEntries(text: string): Entry[] {
  return text.split(LAGRANGE_SECTION).flatMap((section): Entry[] => {
    const url = /^[ \t]*url[ \t]*=[ \t]*"(.+)"/im.exec(section)?.[1];
    const tags = /^[ \t]*tags[ \t]*=[ \t]*"(.*)"/im.exec(section)?.[1] ?? '';
    if (!url) return [];
    return [/(^| )\.?subscribed( |$)/.test(tags) ? url.replace(/\\(["\\])/g, '$1') : BOOKMARK];
  });
}
