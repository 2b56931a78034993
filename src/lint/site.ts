import type { FolderEntry } from '../crawl/folder.js';
import type { Trap } from '../crawl/traps/trap.js';
import type { PorchlightError } from '../errors/error.js';
import { type Scheme, type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { FolderRules } from '../gate/consent.js';
import { MAX_REDIRECTS } from '../gate/redirects.js';
import type { Fetched } from '../gate/visit.js';
import type { Destination } from './destination.js';
import type { LintDocument, LintLink } from './document.js';
import type { FolderTree } from './folder/tree.js';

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

/** A line of a gophermap that includes something other than a plain file of the folder. */
export interface UnmetInclude {
  readonly at: string;
  readonly line: number;
  readonly written: string;
  /** What is there instead, if anything. */
  readonly entry: FolderEntry | undefined;
}

export type WellKnown = 'security.txt' | 'old security.txt' | 'caps.txt';

/** All that a run has gathered about one capsule or hole. */
export class Site {
  /** In a folder, `gopher` if it has gophermaps and no gemtext. */
  scheme: Scheme;
  /** The site's own first, then those of users' folders. */
  readonly robots: Robots[] = [];
  /** Why not even robots.txt could be read. */
  robotsError: PorchlightError | null = null;
  readonly targets = new Map<string, Target>();
  /** Files that are known by their place: null where one was looked for and is not there. */
  readonly wellKnown = new Map<WellKnown, LintDocument | null>();
  readonly selfIndexes: LintDocument[] = [];
  readonly traps: Trap[] = [];
  /** The reply to each request that tested the server, by its name. Null if the server hung up or said nothing. */
  readonly conformance = new Map<string, Fetched | null>();
  /** The IP version for which the host has an address, and the server refuses connections. */
  refusedFamily: 4 | 6 | null = null;
  /** The replies with status 44, which the walker keeps to itself. */
  readonly slowDowns: { readonly at: string; readonly meta: string }[] = [];
  readonly unreadable: { readonly location: string; readonly error: PorchlightError }[] = [];
  /** Hidden files that hold a private key. */
  readonly hiddenKeys: string[] = [];
  readonly unmetIncludes: UnmetInclude[] = [];
  readonly badMetaLines: { readonly at: string; readonly line: number; readonly content: string }[] = [];

  constructor(
    readonly root: SiteUrl,
    /** The URL or the folder that was given. */
    readonly at: string,
    readonly now: number,
    /** Null in a live run. */
    readonly folder: FolderTree | null = null,
  ) {
    this.scheme = root.scheme;
  }
}

/** The first reply of a live run, which tells of the server's TLS. */
export function firstReply({ robots }: Site): Fetched | null {
  return robots[0]?.reply ?? null;
}

export function ownTargets({ targets }: Site): Target[] {
  return [...targets.values()].filter(({ isOwn }) => isOwn);
}

/** Where a target's redirects end. Null if they loop, or are more than a client follows. */
export function endOfRedirects({ targets }: Site, start: Target): Target | null {
  let target = start;
  for (let hops = 0; target.destination.kind === 'redirect'; hops++) {
    if (hops === MAX_REDIRECTS) return null;
    const next = targets.get(tryParseUrl(target.destination.to)?.href ?? '');
    if (!next) break;
    target = next;
  }
  return target;
}

/** Whether a target is one that a link or the user named, and not only a step of a redirect. */
export function isLinkedOrRoot({ root }: Site, { links, url }: Target): boolean {
  return links.length > 0 || url.href === root.href;
}
