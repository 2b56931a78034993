import type { Hunk } from '../formats/line-diff.js';
import type { Route } from './routes.js';

export interface PageLinkTarget {
  /** A page of the portal, or an absolute URL. */
  readonly to: Route | string;
  readonly label: string;
  /** The Gopher item type, where it leads to a file of the portal's. */
  readonly itemType?: string;
}

export interface Span {
  readonly text: string;
  readonly isHit: boolean;
}

/** One of a list of things: a search result, a site, a finding. */
export interface ListEntry {
  /** Its own gemini:// or gopher:// address, which is always shown. */
  readonly url: string;
  readonly title: string;
  readonly badge?: 'error' | 'warning' | 'advice';
  /** The site's own words. */
  readonly excerpt?: readonly Span[];
  readonly remark?: string;
  readonly facts?: readonly string[];
  readonly actions?: readonly PageLinkTarget[];
}

export interface TimelineEntry {
  readonly kind: 'content' | 'redirect' | 'missing';
  readonly when: string;
  readonly what: string;
  readonly actions: readonly PageLinkTarget[];
}

/** Every string is plain text, and may be a stranger's. Making it safe is the renderers' job alone. */
export type Block =
  | { readonly kind: 'heading'; readonly level: 1 | 2 | 3; readonly text: string }
  | { readonly kind: 'text' | 'quote' | 'aside' | 'notice'; readonly text: string }
  | { readonly kind: 'list'; readonly items: readonly string[] }
  | { readonly kind: 'preformatted'; readonly lines: readonly string[]; readonly alt: string }
  | ({ readonly kind: 'link' } & PageLinkTarget)
  | { readonly kind: 'address'; readonly url: string }
  | { readonly kind: 'actions'; readonly links: readonly PageLinkTarget[] }
  | { readonly kind: 'doors'; readonly doors: readonly (PageLinkTarget & { readonly about: string })[] }
  | { readonly kind: 'form'; readonly place: Route; readonly button: string }
  | { readonly kind: 'entries'; readonly entries: readonly ListEntry[] }
  | { readonly kind: 'table'; readonly head: readonly string[]; readonly rows: readonly (readonly string[])[] }
  | { readonly kind: 'timeline'; readonly moments: readonly TimelineEntry[] }
  | { readonly kind: 'diff'; readonly hunks: readonly Hunk[] }
  | { readonly kind: 'copy'; readonly blocks: readonly Block[]; readonly lang: string | null };

export type Status = 'ok' | 'bad-request' | 'barred' | 'not-found' | 'too-soon' | 'unavailable';

/** A page, written once and rendered for Gemini, Gopher and the web. */
export interface PortalPage {
  readonly title: string;
  readonly blocks: readonly Block[];
  /** Set on a refusal. Gemini has room for its message only. */
  readonly failure?: {
    readonly status: Exclude<Status, 'ok'>;
    readonly message: string;
    readonly waitSeconds?: number;
  };
  /** A web browser asks again after this long. */
  readonly refreshSeconds?: number;
}

/** What is sent as it is, on every protocol. */
export interface RawFile {
  readonly mediaType: string;
  readonly body: string | Uint8Array;
}

export const heading = (text: string, level: 1 | 2 | 3 = 2): Block => ({ kind: 'heading', level, text });
export const text = (words: string): Block => ({ kind: 'text', text: words });
/** Small print. */
export const aside = (words: string): Block => ({ kind: 'aside', text: words });
/** What the reader must not miss. */
export const notice = (words: string): Block => ({ kind: 'notice', text: words });
export const list = (...items: string[]): Block => ({ kind: 'list', items });
export const address = (url: string): Block => ({ kind: 'address', url });
export const actions = (...links: PageLinkTarget[]): Block => ({ kind: 'actions', links });
export const form = (place: Route, button: string): Block => ({ kind: 'form', place, button });
