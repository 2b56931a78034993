import { hasCode } from '../errors/error.js';
import { followLink } from '../formats/resolve-link.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import { crawlDelayOf } from '../gate/consent.js';
import type { Core } from '../gate/core.js';
import type { SendOptions } from '../gate/send.js';
import type { Fetched, VisitOptions } from '../gate/visit.js';
import { linksOf } from '../page/links.js';
import { type Page, readPage } from '../page/page.js';

export interface CrawledReply {
  readonly reply: Fetched;
  /** A redirect that leads nowhere is a `failure` with its 3x status. */
  readonly page: Page;
  /** Every Gemini or Gopher URL that the page links or redirects to, once each. */
  readonly targets: readonly SiteUrl[];
  /** The Crawl-delay that binds the next request. */
  readonly delayMs: number;
}

export type AskOptions = Omit<VisitOptions, 'queueSeconds' | 'onRequest'>;

/** A walk has time: it waits this long for a turn at a host before the wait counts against the deadline. */
export const QUEUE_SECONDS = 120;

/** One request of a walk, through the gate and with no identity. */
export async function ask(
  { gate }: Core,
  url: SiteUrl,
  asking: AskOptions,
  options: Omit<SendOptions, 'identity'> = {},
): Promise<CrawledReply> {
  const visit = gate.begin(url, { ...asking, queueSeconds: QUEUE_SECONDS });
  const reply = await gate.fetch(url, visit, options);
  const delays = [...visit.robots.values()].map((file) => crawlDelayOf(file, url.scheme, asking.roles));
  const page = pageOf(reply);
  return { reply, page, targets: targetsOf(page), delayMs: Math.max(0, ...delays) * 1000 };
}

export function pageOf(reply: Fetched): Page {
  try {
    return readPage(reply);
  } catch (error) {
    if (!hasCode(error, 'INVALID_REDIRECT')) throw error;
    const { url, header } = reply;
    const isToItself = header?.meta && followLink(url, header.meta)?.href === url.href;
    if (isToItself) return { kind: 'redirect', url, target: url.href, permanent: header.status === 31 };
    return { kind: 'failure', url, status: header?.status ?? null, meta: '' };
  }
}

export function targetsOf(page: Page): SiteUrl[] {
  if (page.kind === 'redirect') return [tryParseUrl(page.target) ?? []].flat();
  const targets = new Map<string, SiteUrl>();
  for (const link of linksOf(page)) {
    const url = tryParseUrl(link.url);
    if (url) targets.set(url.href, url);
  }
  return [...targets.values()];
}
