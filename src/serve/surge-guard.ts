import { LRUCache } from 'lru-cache';
import { AddressList, pseudonyms } from './addresses.js';

/** What a request says about who sent it. */
export interface RequestSignals {
  readonly readsRobots?: boolean;
  /** Asked only about visitors who have read robots.txt. */
  breaksRobots?(): boolean;
  readonly machineOnly?: boolean;
  /** A sign of a person, such as a search typed into a form. It wipes out the marks against them so far. */
  readonly byHand?: boolean;
}

interface Visitor {
  /** When the latest requests came, oldest first. */
  times: number[];
  /** One bit for each of the latest requests. */
  machineViews: number;
  breaches: number;
  hasReadRobots: boolean;
  bannedUntil: number;
  /** The length of the latest ban; 0 once its probation is over. */
  banMs: number;
  retries: number;
  forgetAt: number;
}

const HOUR_MS = 3_600_000;

export const SURGE_LIMITS = {
  requests: 20,
  windowMs: 20_000,
  firstBanMs: 60_000,
  longestBanMs: 28 * 24 * HOUR_MS,
  shortestProbationMs: HOUR_MS,
  forgivenRetries: 10,
  /** How long a visitor who has done no wrong is remembered after their last request. */
  memoryMs: HOUR_MS,
  /** Of each kind: those who have done no wrong, and those banned or on probation. */
  visitorsHeld: 15_000,
} as const;

const LATEST = 2 ** SURGE_LIMITS.requests - 1;

/** Decides who must wait. One guard serves every protocol of a server, so a ban on one is a ban on all. */
export class SurgeGuard {
  readonly #exempt: AddressList;
  readonly #now: () => number;
  readonly #nameOf = pseudonyms();
  // Kept apart, so that a crowd of new addresses cannot push a ban out of memory.
  readonly #guests = new LRUCache<string, Visitor>({ max: SURGE_LIMITS.visitorsHeld });
  readonly #offenders = new LRUCache<string, Visitor>({ max: SURGE_LIMITS.visitorsHeld });

  constructor(exempt: readonly string[] = [], now: () => number = Date.now) {
    this.#exempt = new AddressList(exempt);
    this.#now = now;
  }

  /** How many visitors are remembered. */
  get size(): number {
    return this.#guests.size + this.#offenders.size;
  }

  /** The salted hash under which an address is held, or null if it is exempt. */
  identify(address: string): string | null {
    return this.#exempt.has(address) ? null : this.#nameOf(address);
  }

  isBanned(name: string): boolean {
    return (this.#offenders.peek(name)?.bannedUntil ?? 0) > this.#now();
  }

  /** Counts one request. Gives the seconds that its sender must wait, or 0 if it may be answered. */
  admit(name: string | null, signals: RequestSignals = {}): number {
    if (name === null) return 0;
    const now = this.#now();
    const visitor = this.#recall(name, now);
    const offends =
      now < visitor.bannedUntil ? ++visitor.retries > SURGE_LIMITS.forgivenRetries : record(visitor, signals, now);
    if (offends) {
      ban(visitor, now);
      this.#guests.delete(name);
      this.#offenders.set(name, visitor);
    }
    return Math.max(0, Math.ceil((visitor.bannedUntil - now) / 1000));
  }

  /** Forgets those whose time is up, even if they never come back. */
  sweep(): void {
    const now = this.#now();
    for (const table of [this.#guests, this.#offenders]) {
      const lapsed: string[] = [];
      table.forEach(({ forgetAt }, name) => void (forgetAt <= now && lapsed.push(name)));
      for (const name of lapsed) table.delete(name);
    }
  }

  #recall(name: string, now: number): Visitor {
    const known = this.#offenders.get(name) ?? this.#guests.get(name);
    if (known && now < known.forgetAt) return known;
    const visitor = newcomer();
    this.#offenders.delete(name);
    this.#guests.set(name, visitor);
    return visitor;
  }
}

function newcomer(): Visitor {
  const marks = { machineViews: 0, breaches: 0 };
  return { times: [], hasReadRobots: false, bannedUntil: 0, banMs: 0, retries: 0, forgetAt: 0, ...marks };
}

/** Notes a request, and says whether it is one too many. */
function record(visitor: Visitor, signals: RequestSignals, now: number): boolean {
  const { requests, windowMs, memoryMs } = SURGE_LIMITS;
  if (visitor.banMs === 0) visitor.forgetAt = now + memoryMs;
  // An array that is built anew has no spare room, which a pushed one has.
  visitor.times = visitor.times.filter((time) => time > now - windowMs && time <= now).concat(now);
  const mark = (bits: number, isMarked = false): number => (signals.byHand ? 0 : ((bits << 1) | +isMarked) & LATEST);
  visitor.machineViews = mark(visitor.machineViews, signals.machineOnly);
  visitor.breaches = mark(visitor.breaches, visitor.hasReadRobots && signals.breaksRobots?.());
  visitor.hasReadRobots ||= signals.readsRobots === true;
  return visitor.times.length > requests || isMostOf(visitor.machineViews) || isMostOf(visitor.breaches);
}

function isMostOf(bits: number): boolean {
  return bits !== 0 && bits.toString(2).replaceAll('0', '').length > SURGE_LIMITS.requests / 2;
}

function ban(visitor: Visitor, now: number): void {
  const { firstBanMs, longestBanMs, shortestProbationMs } = SURGE_LIMITS;
  const banMs = Math.min(longestBanMs, visitor.banMs * 2 || firstBanMs);
  const bannedUntil = now + banMs;
  const forgetAt = bannedUntil + Math.max(banMs, shortestProbationMs);
  Object.assign(visitor, newcomer(), { hasReadRobots: visitor.hasReadRobots, banMs, bannedUntil, forgetAt });
}
