import type { FolderEntry } from '../crawl/folder.js';
import type { Trap } from '../crawl/traps/trap.js';
import type { PorchlightError } from '../errors/error.js';
import type { Scheme, SiteUrl } from '../formats/url.js';
import type { FolderRules } from '../gate/consent.js';
import type { Fetched } from '../gate/visit.js';
import type { LintDocument, LintLink } from './document.js';

/** What is at the other end of a link. */
export type Destination =
  | { readonly kind: 'page'; readonly mediaType?: string }
  | { readonly kind: 'unreadable'; readonly entry: FolderEntry }
  | { readonly kind: 'prompt' | 'sign-in' | 'unchecked' }
  | { readonly kind: 'folder'; readonly hasIndex: boolean }
  | { readonly kind: 'redirect'; readonly to: string; readonly permanent: boolean }
  | { readonly kind: 'refused'; readonly status: number | null }
  | { readonly kind: 'failed'; readonly error: PorchlightError }
  | { readonly kind: 'no-file'; readonly isHidden: boolean };

/** A Gemini or Gopher URL that the site mentions. */
export interface Target {
  readonly url: SiteUrl;
  /** Whether it is on the site that is being checked. */
  readonly isOwn: boolean;
  readonly links: LintLink[];
  destination: Destination;
  /** From connecting to the last byte of a small reply. */
  elapsedMs?: number;
}

/** A robots.txt, or the answer that came in its place. */
export interface Robots extends FolderRules {
  readonly at: string;
  /** Empty where there is no file. */
  readonly text: string;
  readonly body: Buffer | null;
  /** Null in a folder. */
  readonly reply: Fetched | null;
}

/** A folder as a server would show it. A path is relative to it, and is not escaped. */
export interface SiteFolder {
  readonly entries: readonly FolderEntry[];
  urlOf(path: string): SiteUrl | null;
  pathOf(url: SiteUrl): string | null;
  entryAt(path: string): FolderEntry | undefined;
  /** A folder is found with or without its last slash. */
  has(path: string): boolean;
  destinationOf(path: string): Destination;
  /** Whether a link leads to the file, or to a folder that shows it. */
  isLinked(path: string): boolean;
}

/** A line of a gophermap that includes something other than a plain file of the folder. */
export interface UnmetInclude {
  readonly at: string;
  readonly line: number;
  readonly written: string;
  /** What is there instead, if anything. */
  readonly entry: FolderEntry | undefined;
}

/** How the server took a request that was made to test it. A null reply means that it hung up or said nothing. */
export interface ConformanceResult {
  readonly name: ConformanceCase;
  readonly reply: Fetched | null;
}

/** All that a run has gathered about one capsule or hole. */
export interface Site {
  readonly root: SiteUrl;
  /** The URL or the folder that was given. */
  readonly at: string;
  /** In a folder, `gopher` if it has gophermaps and no gemtext. */
  scheme: Scheme;
  readonly now: number;
  /** Null in a live run. */
  folder: SiteFolder | null;
  /** The site's own first, then those of users' folders. */
  readonly robots: Robots[];
  /** Why not even robots.txt could be read. */
  robotsError: PorchlightError | null;
  readonly targets: Map<string, Target>;
  /** Files that are known by their place: null where one was looked for and is not there. */
  readonly wellKnown: Map<WellKnown, LintDocument | null>;
  readonly selfIndexes: LintDocument[];
  readonly traps: Trap[];
  readonly conformance: ConformanceResult[];
  /** The replies with status 44, which the walker keeps to itself. */
  readonly slowDowns: { readonly at: string; readonly meta: string }[];
  readonly unreadable: { readonly location: string; readonly error: PorchlightError }[];
  /** Hidden files that hold a private key. */
  readonly hiddenKeys: string[];
  readonly unmetIncludes: UnmetInclude[];
  readonly badMetaLines: { readonly at: string; readonly line: number; readonly content: string }[];
}

export type ConformanceCase =
  | 'no-slash'
  | 'explicit-port'
  | 'longest-url'
  | 'too-long-url'
  | 'foreign-host'
  | 'foreign-port'
  | 'foreign-scheme'
  | 'empty'
  | 'relative'
  | 'not-a-url'
  | 'bad-utf8'
  | 'no-cr'
  | 'escape'
  | 'plaintext'
  | 'concurrent'
  | 'ipv4'
  | 'ipv6';

export type WellKnown = 'security.txt' | 'old security.txt' | 'caps.txt';

export function emptySite(root: SiteUrl, at: string, now: number): Site {
  const gathered = {
    robots: [],
    targets: new Map(),
    wellKnown: new Map(),
    selfIndexes: [],
    traps: [],
    conformance: [],
    slowDowns: [],
    unreadable: [],
    hiddenKeys: [],
    unmetIncludes: [],
    badMetaLines: [],
  };
  return { root, at, scheme: root.scheme, now, folder: null, robotsError: null, ...gathered };
}

/** The first reply of a live run, which tells of the server's TLS. */
export function firstReply({ robots }: Site): Fetched | null {
  return robots[0]?.reply ?? null;
}

export function ownTargets({ targets }: Site): Target[] {
  return [...targets.values()].filter(({ isOwn }) => isOwn);
}
