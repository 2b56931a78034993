import { encodeComponent, encodePath, utf8Bytes } from '../formats/percent.js';
import { siteOf } from '../formats/site.js';
import { parseUrl, type SiteUrl, withDefaultScheme } from '../formats/url.js';

interface RouteFacts {
  /** What to ask for when no argument was given. A route without it takes none. */
  readonly prompt?: string;
  /** How many more path segments it takes, such as a page number or times. */
  readonly maxSegments?: number;
  /** Which robots may read it. None, unless given. A route for assistants exists only where they are admitted. */
  readonly openTo?: 'all' | 'feed-readers' | 'assistants';
  /** A person asks for it many times in a row: from a list, in tabs, or through a browser that asks by itself. */
  readonly comesInBursts?: boolean;
  /** It answers in JSON, and on the web only. */
  readonly isForPrograms?: boolean;
}

const TABLE = {
  '': { openTo: 'all' },
  about: { openTo: 'all' },
  tips: { openTo: 'all' },
  stats: { openTo: 'all' },
  'robots.txt': { openTo: 'all' },
  'favicon.ico': { openTo: 'all', comesInBursts: true },
  latest: { maxSegments: 1, openTo: 'feed-readers' },
  feeds: { maxSegments: 1 },
  sites: { maxSegments: 1 },
  site: { prompt: 'The URL of a site', maxSegments: 1, comesInBursts: true },
  pages: { prompt: 'The URL of a site', maxSegments: 1 },
  search: { prompt: 'Words to search for', maxSegments: 1 },
  'search-in': { prompt: 'Words to search this site for', maxSegments: 6 },
  backlinks: { prompt: 'The URL to find links to', maxSegments: 1, comesInBursts: true },
  open: { prompt: 'The URL to open', comesInBursts: true },
  cached: { prompt: 'The URL to see a copy of', maxSegments: 1, comesInBursts: true },
  raw: { prompt: 'The URL to download a copy of', maxSegments: 2 },
  history: { prompt: 'The URL to see the versions of', maxSegments: 1, comesInBursts: true },
  compare: { prompt: 'The URL to compare the versions of', maxSegments: 2 },
  diff: { prompt: 'The URL to see the last change to', maxSegments: 2, comesInBursts: true },
  lint: { prompt: 'The URL of the capsule or hole to check' },
  submit: { prompt: 'The URL of your site, or of its search-index.gmi.gz' },
  remove: { prompt: 'The URL of your site, or of one page' },
  job: { maxSegments: 1, comesInBursts: true },
  'assistant/search': { prompt: 'Words to search for', maxSegments: 1, openTo: 'assistants' },
  'assistant/cached': { prompt: 'The URL to see a copy of', maxSegments: 2, openTo: 'assistants', comesInBursts: true },
  api: { maxSegments: 1, isForPrograms: true },
  health: { openTo: 'all', isForPrograms: true },
} as const satisfies Record<string, RouteFacts>;

export type RouteName = keyof typeof TABLE;
export const ROUTES: Readonly<Record<RouteName, RouteFacts>> = TABLE;

/** A page of the portal, whatever the protocol: `/route/segment…`, and what a visitor typed. */
export interface Route {
  readonly route: RouteName;
  readonly segments?: readonly string[];
  readonly argument?: string | null;
  /** The query's fields, on a route for programs. */
  readonly parameters?: Readonly<Record<string, string>>;
}

export type Medium = 'gemini' | 'gopher' | 'web';

export const MAX_ARGUMENT_LENGTH = 2048;
export const ATOM_FEED = { route: 'latest', segments: ['atom.xml'] } as const satisfies Route;

/** `path` is unescaped. Null if there is no such page. */
export function routeAt(path: string, typed: string | null): Route | null {
  const parts = path.replace(/^\/|\/$/g, '').split('/');
  const segments = parts.splice(parts[0] === 'assistant' ? 2 : 1);
  const name = parts.join('/');
  if (!Object.hasOwn(ROUTES, name)) return null;
  const route = name as RouteName;
  const { prompt, maxSegments = 0 } = ROUTES[route];
  if (segments.length > maxSegments || !segments.every((segment) => /^\P{Cc}{1,300}$/u.test(segment))) return null;
  if (route === 'search-in' && segments.length < 2) return null;
  return { route, segments, argument: (prompt && typed?.trim()) || null };
}

/** A prompt carries nothing but its answer, so the site goes in the path. A page number may follow it. */
export function searchIn({ scheme, href }: SiteUrl): Route {
  return { route: 'search-in', segments: [scheme, ...href.split('/').slice(2).filter(Boolean)] };
}

/** The site that a `search-in` route names. */
export function siteIn(route: Route): SiteUrl {
  const [scheme, ...address] = promptFor(route).segments ?? [];
  return siteOf(parseUrl(`${scheme}://${address.join('/').replaceAll(' ', '%20')}/`));
}

/** The route that asks for this one's argument. */
export function promptFor({ route, segments = [] }: Route): Route {
  if (route !== 'search-in') return { route };
  const endsInPageNumber = segments.length > 2 && /^\d+$/.test(segments.at(-1) ?? '') && segments.at(-2) !== 'users';
  return { route, segments: endsInPageNumber ? segments.slice(0, -1) : segments };
}

/** Every other argument is words to search for. */
export function takesUrl({ route }: Route): boolean {
  return ROUTES[route].prompt !== undefined && !route.includes('search');
}

/** Path and query, or on Gopher the selector. */
export function referenceTo({ route, segments = [], argument }: Route, medium: Medium): string {
  const path = encodePath(utf8Bytes(`/${[route, ...segments].join('/')}`));
  return argument ? `${path}?${medium === 'web' ? 'q=' : ''}${encodeComponent(utf8Bytes(argument))}` : path;
}

export function asksForInput({ route, argument }: Route): boolean {
  return ROUTES[route].prompt !== undefined && !argument;
}

export function isForPrograms(route: Route | null): boolean {
  return route !== null && ROUTES[route.route].isForPrograms === true;
}

export function isForAssistants({ route }: Route): boolean {
  return ROUTES[route].openTo === 'assistants';
}

/** The route's argument as a URL. */
export function urlIn({ argument }: Route): SiteUrl {
  return parseUrl(withDefaultScheme(argument ?? ''));
}

export function protocolOf(url: string): 'Gemini' | 'Gopher' {
  return url.startsWith('gopher:') ? 'Gopher' : 'Gemini';
}

export type JobRoute = 'lint' | 'submit' | 'remove';

/** These make requests to other servers, so they run as jobs. */
export function isJobRoute(route: RouteName): route is JobRoute {
  return route === 'lint' || route === 'submit' || route === 'remove';
}
