import type { SiteUrl } from '../formats/url.js';
import type { Identity } from '../store/state/identity-store.js';
import type { Role } from './consent.js';
import type { Deadline } from './deadline.js';
import type { RobotsFile } from './robots-loader.js';
import type { Route } from './route.js';

export interface VisitOptions {
  /** What the fetch is for. The rules for all of them add up. */
  readonly roles: readonly Role[];
  /** Aborting closes the socket, and the fetch rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** In place of the protocol's TIMEOUT_SECONDS. */
  readonly timeoutSeconds?: number;
  /** How long it may wait for its turn without using up its deadline. */
  readonly patienceSeconds?: number;
  /** Called before each request, those for robots.txt too. Throwing stops it. */
  readonly onRequest?: () => void;
}

/** One fetch with all that belongs to it: its robots.txt requests and redirects share a deadline and DNS answers. */
export interface Visit {
  readonly roles: readonly Role[];
  readonly signal: AbortSignal | undefined;
  readonly onRequest?: () => void;
  /** Set on a visit that sends identities: the one that goes with a URL. */
  readonly identityFor?: (url: SiteUrl) => Promise<Identity | null>;
  readonly deadline: Deadline;
  readonly routes: Map<string, Route>;
  readonly robots: Map<string, RobotsFile>;
}

/** The switches that loosen robots.txt and pacing reach the live reader and nothing else. */
export function isLiveReader({ roles }: Pick<Visit, 'roles'>): boolean {
  return roles.length === 1 && roles[0] === 'reader';
}
