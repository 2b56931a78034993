// Reads one page for its posts: past its redirects, and to its end if it is a long feed.
import { PorchlightError } from '../../errors/error.js';
import { isPlainLink } from '../../formats/action-link.js';
import { type Feed, newestFirst } from '../../formats/feed.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { MAX_REDIRECTS } from '../../gate/redirects.js';
import type { TextOrMenuPage } from '../../page/entries.js';
import { failureOf } from '../../page/failure.js';
import { feedOf, MAX_MENU_LINES } from '../../page/feed.js';
import { hasContent, type Page, type StatusPage, type TextPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { PROTOCOL_SETTINGS } from '../../settings/table.js';
import { type LabelledLink, linksOn, MAX_LINKS } from '../log-links.js';
import type { Opened } from '../request-info.js';

/** What is needed of a `Reader`, which itself uses this module for its feeds. */
export interface PageOpener {
  readonly core: Core;
  open(
    url: SiteUrl,
    request: { refresh?: boolean; offset?: number; follow_redirects?: boolean },
    signal?: AbortSignal,
    followed?: SiteUrl[],
    options?: { maxBytes?: number },
  ): Promise<Opened>;
}

export interface LogPage {
  /** Where to ask for it next time: past any permanent redirect, and before any temporary one. */
  readonly address: SiteUrl;
  /** Of a large feed, only the start. */
  readonly page: TextOrMenuPage;
  readonly links: readonly LabelledLink[];
  /** Null if the page lists no dated posts. */
  readonly feed: Feed | null;
  /** It is over the usual cap on a reply. */
  readonly isLarge: boolean;
  /** Its end was not read. */
  readonly isCut: boolean;
}

export interface PageRequest {
  readonly signal?: AbortSignal;
  readonly refresh?: boolean;
  /** A later window of a result, which should come from the same downloads. */
  readonly offset?: number;
}

export const MAX_FEED_BYTES = 16 * 2 ** 20;
const PIECE_CHARS = 2 ** 20;

/** Large feeds are read one at a time, so that fifty take no more memory than one. */
let largeReads: Promise<unknown> = Promise.resolve();

/** `wasLarge` saves the request that would find that out. */
export async function readLogPage(
  reader: PageOpener,
  url: SiteUrl,
  request: PageRequest,
  wasLarge = false,
): Promise<LogPage> {
  if (wasLarge) return readLarge(reader, url, request);
  const { address, page } = await openPastRedirects(reader, url, request);
  return logPageOf(reader, page, address, request);
}

/** For a page that is in hand. A feed that was cut at the usual cap is asked for again. */
export async function logPageOf(
  reader: PageOpener,
  page: TextOrMenuPage,
  address: SiteUrl,
  request: PageRequest,
): Promise<LogPage> {
  const feed = feedOf(page);
  const mayReadMore = feedCapFor(reader, page.url) > reader.core.settings[page.url.scheme].maxResponseSize;
  if (feed && page.incomplete === 'size' && mayReadMore)
    return { ...(await readLarge(reader, page.url, request)), address };
  return { address, page, links: linksOn(page), feed, isLarge: false, isCut: lacksEnd(page) };
}

function readLarge(reader: PageOpener, url: SiteUrl, request: PageRequest): Promise<LogPage> {
  const read = largeReads.then(async (): Promise<LogPage> => {
    const { address, page } = await openPastRedirects(reader, url, request, feedCapFor(reader, url));
    // Copied, since a slice would keep the whole text in memory.
    const start = page.kind === 'menu' ? page : { ...page, text: structuredClone(page.text.slice(0, PIECE_CHARS)) };
    const feed = page.kind === 'menu' ? feedOf(page) : feedInPieces(page);
    const isLarge = page.size > reader.core.settings[page.url.scheme].maxResponseSize;
    return { address, page: start, links: feed ? [] : linksOn(start), feed, isLarge, isCut: lacksEnd(page) };
  });
  largeReads = read.then(
    () => {},
    () => {},
  );
  return read;
}

/** An operator who has lowered the cap on a reply is obeyed. */
function feedCapFor({ core }: PageOpener, { scheme }: SiteUrl): number {
  const cap = core.settings[scheme].maxResponseSize;
  return cap < PROTOCOL_SETTINGS.maxResponseSize.default ? cap : Math.max(cap, MAX_FEED_BYTES);
}

function lacksEnd(page: TextOrMenuPage): boolean {
  return isCut(page) || (page.kind === 'menu' && page.menu.length > MAX_MENU_LINES);
}

/** The newest posts of a long text. Parsed at once, it could take a hundred times its size. */
function feedInPieces(page: TextPage): Feed | null {
  const { text } = page;
  const firstEntry = /^\s*</.test(text) ? text.search(/<(?:entry|item)[\s>]/) : -1;
  // Each piece of XML is read under the file's own root.
  const head = text.slice(0, Math.max(0, firstEntry));
  const boundaries = head ? ['<entry', '<item'] : ['\n#', '\n'];
  let feed: Feed | undefined;
  for (let start = head.length; start < text.length; ) {
    const most = text.slice(start, start + PIECE_CHARS);
    const ends = most.length < PIECE_CHARS ? [] : boundaries.map((boundary) => most.lastIndexOf(boundary));
    const piece = most.slice(
      0,
      ends.find((end) => end > 0),
    );
    start += piece.length;
    const found = feedOf({ ...page, text: head + piece });
    if (!found) continue;
    const newest = [...(feed?.entries ?? []), ...found.entries].sort(newestFirst).slice(0, MAX_LINKS);
    feed = structuredClone({ ...(feed ?? found), entries: newest });
  }
  return feed ?? null;
}

async function openPastRedirects(
  reader: PageOpener,
  start: SiteUrl,
  { refresh, offset, signal }: PageRequest,
  maxBytes?: number,
): Promise<Pick<LogPage, 'address' | 'page'>> {
  const asked = new Set<string>();
  for (let [url, address] = [start, start]; ; ) {
    if (asked.has(url.href) || asked.size > MAX_REDIRECTS)
      throw new PorchlightError('INVALID_REDIRECT', 'The redirects go round in a loop, or there are too many.');
    asked.add(url.href);
    const { page, provenance } = await reader.open(url, { refresh, offset }, signal, [], { maxBytes });
    if (page.kind !== 'redirect') return { address, page: readable(page, provenance.heldForMs) };
    const next = await targetOf(reader, page);
    if (page.permanent && address === url) address = next;
    url = next;
  }
}

/** A site may move to another host. It may not send its readers into an action, or to where they are signed in. */
async function targetOf({ core }: PageOpener, { url, target }: StatusPage & { kind: 'redirect' }): Promise<SiteUrl> {
  const next = tryParseUrl(target);
  const isElsewhere = next?.scheme === 'gemini' && originOf(next) !== originOf(url);
  const isSignedIn = isElsewhere && (await core.identities.forUrl(next)) !== null;
  if (next && !isSignedIn && (isPlainLink(next) || next.href === `${url.href}/`)) return next;
  throw new PorchlightError('INVALID_REDIRECT', 'The page redirects to a URL that is not visited unasked.', {
    nextStep: 'If that is where the site now is, give that URL instead.',
    details: { meta: target.replace(/\?.*/, '') },
  });
}

function readable(page: Exclude<Page, { kind: 'redirect' }>, heldForMs: number | undefined): TextOrMenuPage {
  if (page.kind === 'binary') throw new PorchlightError('NOT_A_FEED');
  if (hasContent(page)) return page;
  if (page.kind === 'failure') throw failureOf(page, heldForMs);
  if (page.kind === 'input') throw new PorchlightError('NOT_FOLLOWABLE', 'The page asks a question, and has no posts.');
  throw new PorchlightError('NOT_FOLLOWABLE', 'The page is only shown to an identity that the capsule accepts.', {
    nextStep: 'Fetch the page to see what it asks for.',
    details: { status: page.status },
  });
}
