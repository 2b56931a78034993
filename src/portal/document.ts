import type { ErrorCode } from '../errors/codes.js';
import type { Hunk } from '../formats/line-diff.js';
import type { Route } from './routes.js';

export interface Link {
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
  /** The readable copy. A web browser cannot open `url`, so there the title leads to this. */
  readonly copy?: Route;
  /** Where the title leads on the web if there is no copy. Unless given, to advice on how to open `url`. */
  readonly landing?: Route;
  /** Set on a finding, whose title is no link. */
  readonly badge?: 'error' | 'warning' | 'advice';
  /** The site's own words. */
  readonly excerpt?: readonly Span[];
  /** The words of a query that it lacks. */
  readonly missing?: readonly string[];
  readonly remark?: string;
  readonly facts?: readonly string[];
  /** A list that a web browser shows folded, such as the other places of a finding. */
  readonly details?: { readonly summary: string; readonly items: readonly string[] };
  readonly actions?: readonly Link[];
}

/** A dated entry of some site's feed. */
export interface ListedPost extends Pick<ListEntry, 'url' | 'title' | 'copy' | 'excerpt'> {
  /** An ISO 8601 time. */
  readonly published: string;
  /** Left out where all the posts are of one site. */
  readonly site?: Link;
}

export interface TimelineEntry {
  readonly kind: 'content' | 'redirect' | 'missing';
  readonly when: string;
  readonly what: string;
  readonly actions: readonly Link[];
}

/** Every string is plain text, and may be a stranger's. Making it safe is the renderers' job alone. */
export type Block =
  | { readonly kind: 'heading'; readonly level: 1 | 2 | 3; readonly text: string }
  | { readonly kind: 'text' | 'quote' | 'aside' | 'notice'; readonly text: string }
  | { readonly kind: 'list'; readonly items: readonly string[] }
  | { readonly kind: 'preformatted'; readonly lines: readonly string[]; readonly alt: string }
  /** Laid out by its author for a fixed width, with prose and drawings mixed. */
  | { readonly kind: 'plain-text'; readonly lines: readonly string[] }
  | ({ readonly kind: 'link'; readonly leavesArchive?: boolean } & Link)
  | { readonly kind: 'address' | 'live-address'; readonly url: string }
  | { readonly kind: 'actions'; readonly links: readonly Link[] }
  /** The count above a list, and other ways to see the list. */
  | { readonly kind: 'tally'; readonly text: string; readonly links: readonly Link[] }
  | { readonly kind: 'cards'; readonly cards: readonly (Link & { readonly about: string })[] }
  | { readonly kind: 'form'; readonly route: Route; readonly button: string }
  | { readonly kind: 'entries'; readonly entries: readonly ListEntry[] }
  | { readonly kind: 'posts'; readonly posts: readonly ListedPost[] }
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
    readonly code?: ErrorCode;
  };
  /** A web browser asks again after this long. */
  readonly refreshSeconds?: number;
}

/** What is sent as it is, on every protocol. */
export interface RawFile {
  readonly mediaType: string;
  readonly body: string | Uint8Array;
  /** The name to save it under. */
  readonly fileName?: string;
}

/** Posts to be written as Atom. */
export interface PostFeed {
  readonly title: string;
  readonly posts: readonly ListedPost[];
}

/** For assistants. It is sent as it is on Gemini, and as a menu on Gopher. */
export interface GemtextAnswer {
  readonly gemtext: string;
}

export type PortalDocument = PortalPage | RawFile | PostFeed | GemtextAnswer;

export const heading = (text: string, level: 1 | 2 | 3 = 2): Block => ({ kind: 'heading', level, text });
export const text = (words: string): Block => ({ kind: 'text', text: words });
/** Small print. */
export const aside = (words: string): Block => ({ kind: 'aside', text: words });
/** What the reader must not miss. */
export const notice = (words: string): Block => ({ kind: 'notice', text: words });
export const list = (...items: string[]): Block => ({ kind: 'list', items });
export const address = (url: string): Block => ({ kind: 'address', url });
/** Sends the reader on to the real page. */
export const liveAddress = (url: string): Block => ({ kind: 'live-address', url });
export const actions = (...links: Link[]): Block => ({ kind: 'actions', links });
export const form = (route: Route, button: string): Block => ({ kind: 'form', route, button });
export const json = (value: object): RawFile => ({ mediaType: 'application/json', body: `${JSON.stringify(value)}\n` });

/** A page whose heading is its title. */
export function titled(title: string, blocks: readonly Block[]): PortalPage {
  return { title, blocks: [heading(title, 1), ...blocks] };
}

/** A page about somebody's own page or site, which it leads the reader on to. */
export function pageAbout(url: string, title: string, headline: string, blocks: readonly Block[]): PortalPage {
  return { title, blocks: [heading(headline, 1), liveAddress(url), ...blocks] };
}
