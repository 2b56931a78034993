import { encodeComponent, utf8Bytes } from '../formats/percent.js';

interface RouteFacts {
  /** What to ask for when no argument was given. A route without it takes none. */
  readonly prompt?: string;
  /** How many more path segments it takes: a page number, or times. */
  readonly maxSegments?: number;
  readonly isOpenToRobots?: boolean;
}

const TABLE = {
  '': { isOpenToRobots: true },
  about: { isOpenToRobots: true },
  'robots.txt': { isOpenToRobots: true },
  stats: { isOpenToRobots: true },
  feeds: { maxSegments: 1 },
  sites: { maxSegments: 1 },
  search: { prompt: 'Words to search for', maxSegments: 1 },
  backlinks: { prompt: 'The URL to find links to', maxSegments: 1 },
  cached: { prompt: 'The URL to see a copy of', maxSegments: 1 },
  raw: { prompt: 'The URL to download a copy of', maxSegments: 1 },
  history: { prompt: 'The URL to see the versions of', maxSegments: 1 },
  diff: { prompt: 'The URL to see the last change to', maxSegments: 2 },
  lint: { prompt: 'The URL of the capsule or hole to check' },
  submit: { prompt: 'The URL of your search-index.gmi.gz' },
  remove: { prompt: 'The URL of your site' },
  job: { maxSegments: 1 },
} as const satisfies Record<string, RouteFacts>;

export type RouteName = keyof typeof TABLE;
export const ROUTES: Readonly<Record<RouteName, RouteFacts>> = TABLE;

/** A page of the portal, whatever the protocol: `/route/segment…`, and what a visitor typed. */
export interface Route {
  readonly route: RouteName;
  readonly segments?: readonly string[];
  readonly argument?: string | null;
}

export type Medium = 'gemini' | 'gopher' | 'web';

export const MAX_ARGUMENT_LENGTH = 2048;

/** `path` is unescaped. Null if there is no such page. */
export function routeAt(path: string, argument: string | null): Route | null {
  const [name = '', ...segments] = path.replace(/^\/|\/$/g, '').split('/');
  if (!Object.hasOwn(ROUTES, name)) return null;
  const route = name as RouteName;
  const { prompt, maxSegments = 0 } = ROUTES[route];
  if (segments.length > maxSegments || !segments.every((segment) => /^[\w:.+-]{1,40}$/.test(segment))) return null;
  return { route, segments, argument: (prompt && argument?.trim()) || null };
}

/** Path and query, or on Gopher the selector. */
export function referenceTo({ route, segments = [], argument }: Route, medium: Medium): string {
  const path = `/${[route, ...segments].join('/')}`;
  return argument ? `${path}?${medium === 'web' ? 'q=' : ''}${encodeComponent(utf8Bytes(argument))}` : path;
}

export function asksForInput({ route, argument }: Route): boolean {
  return ROUTES[route].prompt !== undefined && !argument;
}

const closed = Object.entries(ROUTES).flatMap(([route, { isOpenToRobots }]) => (isOpenToRobots ? [] : route));

export const ROBOTS_TXT: string = `# Results and copies are other people's words. Ask their own servers for them.
User-agent: *
${closed.map((route) => `Disallow: /${route}\n`).join('')}`;

export type JobRoute = 'lint' | 'submit' | 'remove';

/** These make requests to other servers, so they run as jobs. */
export function isJobRoute(route: RouteName): route is JobRoute {
  return route === 'lint' || route === 'submit' || route === 'remove';
}
