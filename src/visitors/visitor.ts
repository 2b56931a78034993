// What one address did, and what that says about who is behind it.
import { DAY_MS } from '../formats/time.js';
import { Conduct, type Offence, type RateLimit, type RequestSignals } from '../serve/surge-guard.js';
import { DistinctCount } from './counting.js';

/** `unknown` gave no sign of being a robot, and is most likely a person. */
export const VISITOR_KINDS = ['crawler', 'feed-reader', 'other-robot', 'unknown'] as const;
export type VisitorKind = (typeof VISITOR_KINDS)[number];

/** The guard's offences, and two that show only over a whole log. */
export type VisitorOffence = Offence | 'walking-site' | 'ignoring-robots';

/** What a request was for. */
export interface RequestedPage {
  readonly hash: number;
  readonly readsRobots: boolean;
  readonly isFeed: boolean;
  /** Its query looks like an answer to a prompt, such as a search or a move in a game. */
  readonly isTyped: boolean;
  /** By robots.txt, to every robot. */
  readonly isBarred: boolean;
}

export interface Verdict {
  readonly kind: VisitorKind;
  readonly walksSite: boolean;
  readonly offences: VisitorOffence[];
}

/** A server writes a line when its reply ends, so a line may come a little late. */
const LATE_LINE_MS = 20_000;
/** A longer pause ends a visit. */
const VISIT_GAP_MS = 4 * 60_000;
/** Nobody reads page after page in less. */
const READING_MS = 8000;
/** A person may click quickly through a few menus, so quick pauses take more requests to tell than steady ones. */
const MACHINE_PACE = { steadyRequests: 12, quickRequests: 30, share: 0.9 };
/** How many different pages make a walk. */
const WALK = { ofSmallSite: 30, atMachinePace: 50, inOneDay: 150, inOneMonth: 1000 };
const POLLING = { visits: 4, repeats: 4, mostPages: 100, longestGapMs: 2 * DAY_MS };
/** More than this many pages, or barred requests, are no accident. */
const FEW = 10;

export class Visitor {
  /** The first address seen. On IPv6, the visitor is its whole /64. */
  readonly address: string;
  readonly pages: DistinctCount = new DistinctCount();
  isExempt: boolean;
  usesSeveralAddresses = false;
  requests = 0;
  firstSeen = Infinity;
  lastSeen = -Infinity;
  robotsReads = 0;
  /** Requests for barred pages, before and after it first asked for robots.txt. */
  barredUnasked = 0;
  barredKnowingly = 0;
  /** What the guard would have done. */
  guardOffences: readonly Offence[] = [];
  longestBanMs = 0;
  refused = 0;

  #conduct: Conduct;
  /** The guard's clock, at this visitor's latest request. */
  #guardTime = 0;
  #feedRequests = 0;
  #visits = 0;
  #steadyGaps = 0;
  #machineGaps = 0;
  #previousTime = -Infinity;
  #previousGap = 0;
  /** When the current day and month of its visits began, and the new pages that it has asked for in each. */
  #dayStart = -Infinity;
  #monthStart = -Infinity;
  #pagesThisDay = 0;
  #pagesThisMonth = 0;
  #outreadsPeople = false;

  constructor(address: string, isExempt: boolean) {
    this.#conduct = new Conduct(address);
    this.address = address;
    this.isExempt = isExempt;
  }

  note(time: number | null, page: RequestedPage | null): void {
    this.requests++;
    if (time !== null) this.#noteTime(time);
    if (!page) return;
    if (page.readsRobots) this.robotsReads++;
    else this.#notePage(page, time !== null);
    if (page.isFeed) this.#feedRequests++;
    if (page.isBarred && this.robotsReads > 0) this.barredKnowingly++;
    else if (page.isBarred) this.barredUnasked++;
  }

  /** Whether the guard would have refused the request. */
  askGuard(time: number | null, signals: RequestSignals, limit: RateLimit): boolean {
    if (time !== null && time < this.#guardTime - LATE_LINE_MS) {
      // The log has gone back in time, as when older files are piped in after newer. A later ban must not reach back.
      this.#conduct = new Conduct(this.address);
      this.#guardTime = time;
    }
    // With no times, requests are spaced so that none is too fast, and only what they asked for is judged.
    this.#guardTime = time === null ? this.#guardTime + limit.seconds * 1000 : Math.max(time, this.#guardTime);
    const ban = this.#conduct.count(signals, limit, this.#guardTime);
    if (ban && (time !== null || ban.offence !== 'ignoring-ban')) {
      if (!this.guardOffences.includes(ban.offence)) this.guardOffences = [...this.guardOffences, ban.offence];
      if (time !== null) this.longestBanMs = Math.max(this.longestBanMs, ban.lengthMs);
    }
    const isRefused = time !== null && this.#conduct.isBanned(this.#guardTime);
    if (isRefused) this.refused++;
    return isRefused;
  }

  /** `sitePages` is how many different pages anyone asked for. */
  judge(sitePages: number): Verdict {
    const offences: VisitorOffence[] = [...this.guardOffences];
    if (this.#polls()) return { kind: 'feed-reader', walksSite: false, offences };
    const walksSite = this.#walks(sitePages);
    // robots.txt does not bind a person, so barred pages count only against one who is plainly a robot.
    const ignoresRobots = this.barredUnasked > FEW && this.robotsReads === 0 && (walksSite || this.#hasMachinePace());
    if (walksSite && this.robotsReads === 0) offences.push('walking-site');
    if (ignoresRobots) offences.push('ignoring-robots');
    if (!walksSite && offences.length === 0 && this.robotsReads === 0) return { kind: 'unknown', walksSite, offences };
    return { kind: this.pages.size > FEW ? 'crawler' : 'other-robot', walksSite, offences };
  }

  #notePage({ hash, isTyped }: RequestedPage, hasTime: boolean): void {
    const before = this.pages.size;
    this.pages.add(hash);
    if (isTyped) return;
    if (hasTime) this.#pagesThisDay += this.pages.size - before;
    this.#pagesThisMonth += this.pages.size - before;
    this.#outreadsPeople ||= this.#pagesThisDay >= WALK.inOneDay || this.#pagesThisMonth >= WALK.inOneMonth;
  }

  #noteTime(time: number): void {
    const gap = Math.abs(time - this.#previousTime);
    if (gap > VISIT_GAP_MS) this.#visits++;
    const leeway = Math.max(1000, Math.min(gap, this.#previousGap) / 10);
    // A visit every Sunday is a habit.
    const isSteady = gap < DAY_MS / 2 && Math.abs(gap - this.#previousGap) <= leeway;
    if (isSteady) this.#steadyGaps++;
    if (gap <= READING_MS || isSteady) this.#machineGaps++;
    if (Math.abs(time - this.#dayStart) >= DAY_MS) {
      this.#dayStart = time;
      this.#pagesThisDay = 0;
    }
    if (Math.abs(time - this.#monthStart) >= 30 * DAY_MS) {
      this.#monthStart = time;
      this.#pagesThisMonth = 0;
    }
    this.#previousTime = time;
    this.#previousGap = gap;
    this.firstSeen = Math.min(this.firstSeen, time);
    this.lastSeen = Math.max(this.lastSeen, time);
  }

  #hasMachinePace(): boolean {
    // The first two requests have no earlier pause to be compared with.
    const most = MACHINE_PACE.share * (this.requests - 2);
    if (this.requests >= MACHINE_PACE.quickRequests) return this.#machineGaps >= most;
    return this.requests >= MACHINE_PACE.steadyRequests && this.#steadyGaps >= most;
  }

  #walks(sitePages: number): boolean {
    const pages = this.pages.size;
    const isWholeSite = pages >= WALK.ofSmallSite && pages >= 0.8 * sitePages;
    return this.#outreadsPeople || ((isWholeSite || pages >= WALK.atMachinePace) && this.#hasMachinePace());
  }

  /** Whether it asks mostly for feeds, or comes back often for the same few pages, as a subscriber to a gemlog does. */
  #polls(): boolean {
    const [pages, requests] = [this.pages.size, this.requests - this.robotsReads];
    const comesBack =
      this.#visits >= POLLING.visits &&
      requests / this.#visits <= 2 * pages &&
      (this.lastSeen - this.firstSeen) / this.#visits <= POLLING.longestGapMs;
    if (this.#feedRequests > requests / 2) return comesBack || this.guardOffences.length === 0;
    return comesBack && pages <= POLLING.mostPages && requests >= POLLING.repeats * pages;
  }
}
