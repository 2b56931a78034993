// Chooses what a page or a site is called. It reads no page, so it can be asked again whenever the links change.
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { inWords, PAGE_EXTENSION, readLabel, readPath } from '../../formats/feed-post.js';
import { decodeToText } from '../../formats/percent.js';
import { barePath, isFrontPage, pageNameOf, withoutIndexFile } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import { isGeneric, wordsOn } from './wording.js';

/**
 * `stated`: the page names itself, in front matter or a heading at its top. `likely`: a line is set apart as titles
 * are. `guess`: it is only the first line that could be one.
 */
export type TitleConfidence = 'stated' | 'likely' | 'guess';

/** What a page offers as its title. Both values are meant to be stored. */
export interface OwnTitle {
  readonly title: string | null;
  readonly titleConfidence: TitleConfidence;
}

/** One of a site's pages that have the same title. */
export interface Namesake {
  readonly url: SiteUrl;
  /** What it is called if that title turns out to be the site's name. */
  readonly subtitle: string | null;
}

export interface TitleSources extends OwnTitle, Namesake {
  /** Of its own site's links to it, as written and one for each link. They are asked for only where they matter. */
  labels(): readonly string[];
  /** A few of its site's pages with the same title and other words. If the front page is one, it is among them. */
  readonly namesakes: readonly Namesake[];
}

export const MAX_NAMESAKES = 8;
const MANY_PAGES = 3;
const MAX_TITLE_LENGTH = 120;
const MAX_SITE_NAME_LENGTH = 60;
const MAX_LABELS = 50;
const MAX_LABEL_LENGTH = 300;

/** The size and date that a folder's listing gives after a name. */
const LISTING_COLUMNS =
  /^(?: (?:<DIR>|-+|\d[\d.,]*(?: ?(?:[KMGT]i?B?|B|bytes))?|\d{2,4}-\w{2,3}-\d{2,4}|\d\d:\d\d(?::\d\d)?|[a-z]{3} \d\d? \d{4})(?= |$))+/i;
const STEP = /^(?:next|prev(?:ious)?|older|newer|up|read(?: more)?)(?: (?:post|page|entry))?: /i;
const GREETING =
  /^(?:(?:hello|hi)[,!]? (?:and )?)?(?:welcome to|willkommen (?:auf|bei|in)|bienvenue (?:sur|à|dans)|bienvenid[oa]s? a) (?:my |our )?/i;
const ANY_SITE =
  /^(?:(?:the|this|my|our) )?(?:(?:little|personal|gemini|gopher) ?){0,3}(?:capsule|hole|space|site|server|page)?$/i;

/** The best of a page's own title, the labels of the links to it, and its file name. */
export function chooseTitle(sources: TitleSources): string {
  return titleFromText(sources) ?? wordsOfName(sources.url) ?? pathEnd(sources.url);
}

/** As `chooseTitle`, but null where the page and its links offer no more than its URL does. */
export function titleFromText(sources: TitleSources): string | null {
  if (!hasSharedTitle(sources)) return bestTitle(sources);
  const { subtitle, namesakes, url } = sources;
  const own = namesakes.some((other) => other.subtitle === subtitle) ? null : subtitle;
  return bestTitle({ ...sources, title: own, titleConfidence: 'likely' }) ?? wordsOfName(url) ?? bestTitle(sources);
}

/** A title that many pages have is the name of their site or section, and belongs only to the page above them. */
function hasSharedTitle({ url, title, namesakes }: TitleSources): boolean {
  const folder = `${barePath(url.path)}/`;
  if (namesakes.every((other) => other.url.path.startsWith(folder)) || isFrontPage(url)) return false;
  // Unless the page's file name says the same.
  const named =
    wordsOfName(url)
      ?.toLowerCase()
      .match(/\p{L}{3,}/gu) ?? [];
  if (named.length > 1 && named.every((word) => title?.toLowerCase().includes(word))) return false;
  return namesakes.length + 1 >= MANY_PAGES || namesakes.some((other) => isFrontPage(other.url));
}

function bestTitle({ url, title, titleConfidence, labels }: TitleSources): string | null {
  const own = tidy(title ?? '').replace(/^[;#] ?(?=\p{Lu})| ?:$/gu, '');
  if (own && titleConfidence === 'stated') return own;
  const label = bestLabel(labels(), url);
  // A line that a link does not bear out may be the site's name, or a motto.
  if (own && titleConfidence === 'likely') return label?.includes(' ') && !shareWord(label, own) ? label : own;
  if (label || !own) return label;
  // One word says less than a whole sentence, but more than a broken one.
  const name = wordsOfName(url);
  return name && (name.includes(' ') || /(?:…|\.\.\.)$/.test(own) || isGeneric(own)) ? null : own;
}

/** A site's name, from its front page, the titles of a sample of its pages, or the links to it. Null if they give none. */
export function chooseSiteName(front: TitleSources, titles: () => readonly string[]): string | null {
  const { url, title, titleConfidence, labels } = front;
  const own = title ?? '';
  // A self-index states whatever title it has, even a first sentence.
  const isSentence = titleConfidence === 'guess' || /…$| is .*\.$/.test(own.slice(0, MAX_LABEL_LENGTH));
  // Of a sentence, only a greeting or "Orchard is a…" gives a name.
  const stated = !isSentence || GREETING.test(own) ? own : /^(.{3,40}?) is (?:an?|the) /.exec(own)?.[1];
  return asSiteName(stated ?? '') ?? asSiteName(titleOfMost(titles())) ?? asSiteName(bestLabel(labels(), url) ?? '');
}

function titleOfMost(titles: readonly string[]): string {
  const least = Math.max(MANY_PAGES, titles.length / 2);
  return titles.find((title) => titles.filter((other) => other === title).length >= least) ?? '';
}

/** A page's file name as words, or null if it is a code or a name that any page could have. */
export function wordsOfName({ path }: SiteUrl): string | null {
  const name = pageNameOf(path);
  // Short names in capitals come from systems that allowed no others.
  if (/^[^a-z]{1,12}$/.test(name) && /[A-Z]/.test(name)) return null;
  const undated = readPath(name, null);
  const words = tidy(undated ? (undated.title ?? '') : inWords(name));
  if (!/(?<![\p{L}\d])\p{L}{3,}(?![\p{L}\d])/u.test(words) || isGeneric(words)) return null;
  return words.replace(/^\p{Ll}(?!\S*\.)/u, (letter) => letter.toUpperCase());
}

export function cutAtWord(text: string, limit: number): string {
  const space = text.length > limit ? text.lastIndexOf(' ', limit - 1) : -1;
  return space > limit / 2 ? `${text.slice(0, space).replace(/[,;:.]$/, '')}…` : shorten(text, limit);
}

/** The label that most links agree on, and of equals the first. */
function bestLabel(labels: readonly string[], url: SiteUrl): string | null {
  const name = pageNameOf(url.path) || url.host;
  const [links, votes] = [new Map<string, number>(), new Map<string, number>()];
  for (const label of labels) links.set(label, (links.get(label) ?? 0) + 1);
  for (const [label, count] of [...links].slice(0, MAX_LABELS)) {
    const title = titleInLabel(tidy(label, MAX_LABEL_LENGTH), name);
    if (title) votes.set(title, (votes.get(title) ?? 0) + count);
  }
  const [best] = [...votes].sort(([, a], [, b]) => b - a);
  return best ? cutAtWord(best[0], MAX_TITLE_LENGTH) : null;
}

function titleInLabel(label: string, fileName: string): string | null {
  const afterName = label.startsWith(fileName) ? label.slice(fileName.length).replace(/^\//, '') : null;
  if (afterName === '' || (afterName && LISTING_COLUMNS.test(afterName))) {
    const description = wordsOn(afterName.replace(LISTING_COLUMNS, ''));
    return describes(description) ? `${fileName}: ${description}` : null;
  }
  const dated = readLabel(label, null);
  const title = (dated?.startsWithDate ? (dated.title ?? '') : label).replace(STEP, '');
  return describes(title) && dated?.title !== null ? title : null;
}

function shareWord(a: string, b: string): boolean {
  const words = a.toLowerCase().match(/[\p{L}\d]{4,}/gu) ?? [a.toLowerCase()];
  return words.some((word) => b.toLowerCase().includes(word));
}

function describes(text: string): boolean {
  const isAddress = /^\S*(?::\/\/|^\.{0,2}\/)\S*$/.test(text) || (!text.includes(' ') && PAGE_EXTENSION.test(text));
  return /\p{L}{2}/u.test(text) && !isAddress && !isGeneric(text);
}

function asSiteName(title: string): string | null {
  const parts = tidy(title)
    .replace(GREETING, '')
    .replace(/[!.]{1,9}$/, '')
    .split(/( [-–—|:·] |: |[.!] )/);
  const [first = ''] = parts.filter((part, at) => at % 2 === 0 && !isGeneric(part));
  const whole = parts.join('');
  // "Home" and a long motto are no part of the name.
  const name = whole.length <= MAX_SITE_NAME_LENGTH / 2 && !parts.some(isGeneric) ? whole : first;
  return ANY_SITE.test(name) || /^(?:it|here|there|index of\b.*)$/i.test(name)
    ? null
    : cutAtWord(name, MAX_SITE_NAME_LENGTH);
}

/** With its folder, since a name that is no word is seldom the only one of its kind. */
function pathEnd({ path, host }: SiteUrl): string {
  const segments = withoutIndexFile(path).split('/').filter(Boolean);
  return shorten(cleanLine(decodeToText(segments.slice(-2).join('/'))).trim(), MAX_TITLE_LENGTH) || host;
}

function tidy(text: string, limit = MAX_TITLE_LENGTH): string {
  return cutAtWord(wordsOn(cleanLine(text.trimStart().slice(0, limit * 4))), limit);
}
