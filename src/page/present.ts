import { essenceOf, type MediaType } from '../formats/media-type.js';
import { schemeOf } from '../formats/resolve-link.js';
import { formatTime } from '../formats/time.js';
import { tryParseUrl } from '../formats/url.js';
import { countCodePoints } from './code-points.js';
import type { TextOrMenuPage } from './entries.js';
import { failureOf } from './failure.js';
import { type BinaryPage, hasContent, type Page, type StatusPage } from './page.js';
import type { CacheFields, RequestInfo } from './results/common.js';
import { toErrorResult } from './results/error.js';
import type { FetchResult, StatusResult } from './results/fetch.js';
import { waysToSayHello } from './say-hello.js';
import { type ViewOptions, viewOf } from './views.js';

/** How a page came to hand. */
export interface Provenance {
  readonly info: RequestInfo;
  /** Null if it was fetched for this very call. */
  readonly cached: { readonly at: number; readonly ageMs: number } | null;
  /** The hold that a 44 brought. */
  readonly heldForMs?: number;
}

const BINARY_NOTE = 'Binary content is not returned. A person can save it with `porchlight fetch URL --output FILE`.';

const IDENTITY_ADVICE: Readonly<Record<number, string>> = {
  61: 'The identity that was sent is not allowed here. Do not retry with it; tell the person.',
  62: 'The capsule finds the identity invalid, perhaps expired. If the person agrees, remove it and create a new one.',
};
const IDENTITY_NEEDED =
  'This page needs an identity, by which the capsule will recognise later visits. Ask the person, and what name to ' +
  'go by. Only if they agree, call gemini_client_cert_update and fetch again: with "use" if they have an identity ' +
  'on this capsule already, and else with "create".';

/** Fitting a window to a budget presents one page many times. */
const lengths = new WeakMap<TextOrMenuPage, number>();

/** A page as a tool returns it. */
export function present(page: Page, options: ViewOptions, provenance: Provenance): FetchResult {
  if (!hasContent(page)) return presentStatus(page, provenance);
  const { info, cached } = provenance;
  const isLean = options.find !== null || (options.view !== 'lines' && options.view !== 'full');
  return {
    ...(page.kind === 'binary' ? describeBinary(page) : showWindow(page, options)),
    ...(page.incomplete && { incomplete: page.incomplete }),
    ...cacheFieldsOf(cached),
    request_info: isLean ? { url: info.url, ...(info.search_ignored && { search_ignored: true }) } : info,
  };
}

export function cacheFieldsOf(cached: Provenance['cached']): CacheFields {
  const cache_age_seconds = cached && Math.round(cached.ageMs / 100) / 10;
  return { cached: cached !== null, cached_at: cached && formatTime(cached.at), cache_age_seconds };
}

type ResultBody<Result = FetchResult> = Result extends { cached: boolean }
  ? Omit<Result, keyof CacheFields | 'request_info'>
  : never;

function showWindow(page: TextOrMenuPage, options: ViewOptions): ResultBody {
  const { fields, nextOffset, isPartial = false } = viewOf(page, options);
  const ways = waysToSayHello(page);
  const shown = {
    ...fields,
    ...(ways.length > 0 && { say_hello: ways }),
    truncated: nextOffset !== null,
    next_offset: nextOffset,
  };
  if (page.kind === 'menu') return { kind: 'menu', ...shown, total_items: page.menu.length };
  const { charset, size, mediaType } = page;
  const total_chars = lengths.get(page) ?? countCodePoints(page.text);
  lengths.set(page, total_chars);
  if (page.url.scheme === 'gopher') return { kind: 'text', ...shown, total_chars, charset, bytes: size };
  if (page.kind === 'text')
    return { kind: 'success', ...shown, total_chars, mime_type: { ...mediaType, charset }, size };
  return { kind: 'gemtext', ...shown, total_chars, partial_line: isPartial, charset, lang: mediaType.lang, size };
}

function describeBinary({ url, mediaType, size }: BinaryPage): ResultBody {
  const note = BINARY_NOTE;
  if (url.scheme === 'gopher')
    return { kind: 'binary', mime_type: mediaType && essenceOf(mediaType), bytes: size, note };
  const known: MediaType = mediaType ?? { type: 'application', subtype: 'octet-stream', charset: null, lang: null };
  return { kind: 'binary', mime_type: { ...known, charset: known.charset ?? 'utf-8' }, size, note };
}

export function presentStatus(page: StatusPage, { info, heldForMs }: Provenance): StatusResult {
  switch (page.kind) {
    case 'input':
      return { kind: 'input', prompt: page.prompt, sensitive: page.sensitive, request_info: info };
    case 'redirect': {
      const host = tryParseUrl(page.target)?.host ?? (URL.canParse(page.target) ? new URL(page.target).hostname : '');
      const where = { cross_host: host ? host !== page.url.host : null, scheme: schemeOf(page.target) };
      return { kind: 'redirect', new_url: page.target, permanent: page.permanent, ...where, request_info: info };
    }
    case 'certificate': {
      const { status, meta: message } = page;
      const advice = IDENTITY_ADVICE[status];
      return {
        kind: 'certificate',
        message,
        status,
        required: !advice,
        next_step: advice ?? IDENTITY_NEEDED,
        request_info: info,
      };
    }
    case 'failure':
      return toErrorResult(failureOf(page, heldForMs), info);
  }
}
