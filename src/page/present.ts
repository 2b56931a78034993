import { PorchlightError } from '../errors/error.js';
import { essenceOf, type MediaType } from '../formats/media-type.js';
import { schemeOf } from '../formats/resolve-link.js';
import { formatTime } from '../formats/time.js';
import { tryParseUrl } from '../formats/url.js';
import { countCodePoints } from './code-points.js';
import { type TextOrMenuPage, textOf } from './entries.js';
import { failureOf } from './failure.js';
import { type BinaryPage, hasContent, type MenuPage, type Page, type StatusPage, withMenu } from './page.js';
import { isTooRepetitive } from './phrase.js';
import type { CacheFields, RequestInfo } from './results/common.js';
import { toErrorResult } from './results/error.js';
import type { ContentResult, FetchResult, StatusResult } from './results/fetch.js';
import { waysToSayHello } from './say-hello.js';
import { type Viewed, type ViewOptions, viewOf } from './views.js';

/** How a page came to hand. */
export interface Provenance {
  readonly info: RequestInfo;
  /** Null if it was fetched for this very call. */
  readonly cached: { readonly at: number; readonly ageMs: number } | null;
  /** The hold that a 44 brought. */
  readonly heldForMs?: number;
  readonly sentIdentity?: boolean;
}

const BINARY_NOTE = 'Binary content is not returned. A person can save it with `porchlight fetch URL --output FILE`.';

const SECRET_ADVICE =
  'Do not ask the person for this secret. They can run `porchlight fetch URL` with request_info.url, which asks for it ' +
  'at the terminal and keeps it from the model.';

const IDENTITY_ADVICE: Readonly<Record<number, string>> = {
  61: 'The identity that was sent is not allowed here. Do not retry with it; tell the person.',
  62: 'The capsule finds the identity invalid, perhaps expired. If the person agrees, remove it and create a new one.',
};
/** Status 60 in answer to an identity. To create one, as for any other 60, would fail because there is one. */
const IDENTITY_UNKNOWN =
  'An identity was sent, and the capsule still asks for one. Tell the person: they may have to register it there.';
const IDENTITY_NEEDED =
  'This page needs an identity, by which the capsule will recognise later visits. Ask the person, and what name to ' +
  'go by. Only if they agree, call gemini_client_cert_update and fetch again: with "use" if they have an identity ' +
  'on this capsule already, and else with "create".';

/** What a lean view leaves out whatever its value, and what `find` leaves out besides. */
const NOT_IN_LEAN_VIEWS = ['size', 'bytes', 'cached_at'];
const NOT_WITH_MATCHES = [...NOT_IN_LEAN_VIEWS, 'total_chars', 'total_items', 'mime_type'];

/** Fitting a window to a budget presents one page many times. */
const lengths = new WeakMap<TextOrMenuPage, number>();
const wrappedMenus = new WeakMap<MenuPage, MenuPage>();

/** A page as a tool returns it. */
export function present(page: Page, options: ViewOptions, provenance: Provenance): FetchResult {
  const isLean = options.find !== null || (options.view !== 'lines' && options.view !== 'full');
  const info = isLean ? leanInfo(provenance.info) : provenance.info;
  if (!hasContent(page)) return presentStatus(page, { ...provenance, info });
  const origin = {
    ...(page.incomplete && { incomplete: page.incomplete }),
    ...cacheFieldsOf(provenance.cached),
    request_info: info,
  };
  if (page.kind === 'binary') {
    const result = { ...describeBinary(page), ...origin };
    return isLean ? lean(result, ['cached_at']) : result;
  }
  const shown = page.kind === 'menu' ? withLongLinesWrapped(page) : page;
  const phrases = [options.find, options.section];
  if (phrases.some((phrase) => phrase && isTooRepetitive(phrase, textOf(shown).length)))
    return toErrorResult(tooRepetitive(), info);
  const viewed = viewOf(shown, options);
  if (!viewed) return toErrorResult(noSuchSection(), info);
  const result = { ...describeWindow(shown, viewed), ...origin };
  return isLean ? lean(result, options.find === null ? NOT_IN_LEAN_VIEWS : NOT_WITH_MATCHES) : result;
}

function withLongLinesWrapped(page: MenuPage): MenuPage {
  const known = wrappedMenus.get(page);
  if (known) return known;
  const menu = page.menu.wrapped();
  const wrapped = menu ? withMenu(page, menu) : page;
  wrappedMenus.set(page, wrapped);
  return wrapped;
}

/** The URL, and what the reader should be warned of. */
function leanInfo({ url, search_ignored, tofu_warning, client_cert_warning }: RequestInfo): RequestInfo {
  return lean({ url, search_ignored, tofu_warning, client_cert_warning });
}

/** Without the fields that say nothing. `next_offset` stays, since its null is how a reader knows to stop. */
function lean<Fields extends object>(fields: Fields, unwanted: readonly string[] = []): Fields {
  const saysNothing = (name: string, value: unknown): boolean =>
    value == null || value === false || (name === 'charset' && value === 'utf-8') || unwanted.includes(name);
  const kept = Object.entries(fields)
    .filter(([name, value]) => name === 'next_offset' || !saysNothing(name, value))
    .map(([name, value]) => [name, name === 'mime_type' && typeof value === 'object' ? lean(value) : value]);
  return Object.fromEntries(kept);
}

function tooRepetitive(): PorchlightError {
  const message = 'That phrase repeats itself too often to be looked for in so long a page.';
  return new PorchlightError('INVALID_REQUEST', message, { nextStep: 'Look for a shorter part of it.' });
}

function noSuchSection(): PorchlightError {
  const nextStep = 'Ask for the outline view, which lists the headings.';
  return new PorchlightError('INVALID_REQUEST', 'No heading of the page has that name.', { nextStep });
}

export function cacheFieldsOf(cached: Provenance['cached']): CacheFields {
  const cache_age_seconds = cached && Math.round(cached.ageMs / 100) / 10;
  return { cached: cached !== null, cached_at: cached && formatTime(cached.at), cache_age_seconds };
}

type ResultBody<Result = ContentResult> = Result extends unknown
  ? Omit<Result, keyof CacheFields | 'request_info'>
  : never;

function describeWindow(page: TextOrMenuPage, { fields, nextOffset, isPartial = false }: Viewed): ResultBody {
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

export function presentStatus(page: StatusPage, { info, heldForMs, sentIdentity }: Provenance): StatusResult {
  switch (page.kind) {
    case 'input': {
      const { prompt, sensitive } = page;
      return { kind: 'input', prompt, sensitive, ...(sensitive && { next_step: SECRET_ADVICE }), request_info: info };
    }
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
        next_step: advice ?? (sentIdentity ? IDENTITY_UNKNOWN : IDENTITY_NEEDED),
        request_info: info,
      };
    }
    case 'failure':
      return toErrorResult(failureOf(page, heldForMs), info);
  }
}
