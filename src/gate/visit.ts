import type { Certificate } from '../formats/certificate.js';
import type { SiteUrl } from '../formats/url.js';
import type { Identity } from '../store/state/identity-store.js';
import type { WireReply } from '../wire/exchange.js';
import type { FolderRules, Role } from './consent.js';
import type { Deadline } from './deadline.js';

export interface VisitOptions {
  /** What the fetch is for. The rules for all of them add up. */
  readonly roles: readonly Role[];
  /** Aborting closes the socket, and the fetch rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** In place of the protocol's TIMEOUT_SECONDS. */
  readonly timeoutSeconds?: number;
  /** How long it may wait for its turn without using up its deadline. */
  readonly queueSeconds?: number;
  /** Called before each request, those for robots.txt too. Throwing stops it. */
  readonly onRequest?: () => void;
  /** Is given each robots.txt as it arrives, in place of the gate's own listener. */
  readonly onRobotsRead?: RobotsListener;
}

export type RobotsListener = (file: RobotsFile) => void | Promise<void>;

/** One fetch with all that belongs to it: its robots.txt requests and redirects share a deadline and DNS answers. */
export interface Visit extends Omit<VisitOptions, 'timeoutSeconds' | 'queueSeconds'> {
  /** Set on a visit that sends identities: the one that goes with a URL. */
  readonly identityFor?: (url: SiteUrl) => Promise<Identity | null>;
  readonly deadline: Deadline;
  readonly routes: Map<string, ResolvedHost>;
  readonly robots: Map<string, RobotsFile>;
}

/** The switches that loosen robots.txt and pacing reach the live reader and nothing else. */
export function isLiveReader({ roles }: Pick<Visit, 'roles'>): boolean {
  return roles.length === 1 && roles[0] === 'reader';
}

/** A reply, with how it came. */
export interface Fetched extends WireReply {
  readonly fetchedAt: number;
  /** From connecting to the last byte, without the wait for a turn. */
  readonly elapsedMs: number;
  readonly certificate: Certificate | null;
  readonly certificateWarning: string | null;
  /** How long the host is now held, if this was a 44; else 0. */
  readonly heldForMs: number;
}

/** What a site or a user's folder answered when asked for its robots.txt. A missing file has no groups. */
export interface RobotsFile extends FolderRules {
  /** Where it was asked for. `reply.url` differs after a redirect. */
  readonly url: SiteUrl;
  /** Decoded; empty where there is no file. */
  readonly text: string;
  readonly reply: Fetched;
  /** How many requests it took. */
  readonly requests: number;
}

/** The checked addresses of a host. A connection goes to one of these and never to the name. */
export interface ResolvedHost {
  readonly addresses: readonly string[];
  readonly isLoopback: boolean;
}
