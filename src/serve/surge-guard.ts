import { LRUCache } from 'lru-cache';
import { counted } from '../formats/quantities.js';
import { AddressList, pseudonyms } from './addresses.js';

/** What a request says about who sent it. One with no signals counts toward the rate, and toward nothing else. */
export interface RequestSignals {
  readonly readsRobots?: boolean;
  /** Asked only about visitors who have read robots.txt. */
  breaksRobots?(): boolean;
  readonly machineOnly?: boolean;
  /** A sign of a person, such as a search typed into a form. It wipes out the marks against them so far. */
  readonly byHand?: boolean;
  /** Of a kind that a person sends in bursts, as when opening a list in tabs. Several count as one toward the rate. */
  readonly isLight?: boolean;
}

export interface RateLimit {
  readonly requests: number;
  readonly seconds: number;
}

export type Offence = 'too-fast' | 'machine-only-views' | 'breaking-robots' | 'ignoring-ban';

export interface Ban {
  /** The salted hash of the address. */
  readonly name: string;
  readonly offence: Offence;
  readonly lengthMs: number;
  readonly endsAt: number;
  readonly probationEndsAt: number;
}

/** What a banned visitor is told. */
export interface BanNotice {
  readonly seconds: number;
  /** The offence, in words that can follow "Slow down:". */
  readonly reason: string;
}

export interface SurgeGuardOptions {
  /** Addresses and ranges that are left alone. */
  readonly exempt?: readonly string[];
  /** The most that one address may ask for. The default is 20 requests in 20 seconds. */
  readonly limit?: RateLimit;
  readonly now?: () => number;
  /** The salt and the bans of an earlier run. Without them, the salt is new. */
  readonly kept?: { readonly salt: string; readonly bans: readonly Ban[] };
  readonly onBan?: (ban: Ban) => void;
}

const HOUR_MS = 3_600_000;

export const SURGE_LIMITS = {
  rate: { requests: 20, seconds: 20 },
  /** How many light requests count as one. */
  lightRequests: 4,
  /** How many of the latest requests are judged for what they asked for. */
  judgedRequests: 20,
  firstBanMs: 60_000,
  longestBanMs: 28 * 24 * HOUR_MS,
  /** The shortest probation for an offence that a slow crawler takes minutes to repeat. */
  slowProbationMs: HOUR_MS,
  /** Requests this soon after a ban begins are the rest of the burst that earned it, and no new offence. */
  burstMs: 60_000,
  forgivenRetries: 10,
  /** How long a visitor is remembered after their last request, or for as long as a probation lasts. */
  memoryMs: HOUR_MS,
  /** Of each kind: those who have done no wrong, and those banned or on probation. */
  visitorsHeld: 15_000,
} as const;

const LATEST = 2 ** SURGE_LIMITS.judgedRequests - 1;

/** Decides who must wait. One guard serves every protocol of a server, so a ban on one is a ban on all. */
export class SurgeGuard {
  readonly #exempt: AddressList;
  readonly #limit: RateLimit;
  readonly #reasons: Readonly<Record<Offence, string>>;
  readonly #now: () => number;
  readonly #onBan: SurgeGuardOptions['onBan'];
  readonly #nameOf: (address: string) => string;
  // Kept apart, so that a crowd of new addresses cannot push a ban out of memory.
  readonly #guests = new LRUCache<string, Conduct>({ max: SURGE_LIMITS.visitorsHeld });
  readonly #offenders = new LRUCache<string, Conduct>({ max: SURGE_LIMITS.visitorsHeld });

  constructor({ exempt, limit = SURGE_LIMITS.rate, now = Date.now, kept, onBan }: SurgeGuardOptions = {}) {
    this.#exempt = new AddressList(exempt);
    this.#limit = limit;
    this.#reasons = {
      'too-fast': `more than ${counted(limit.requests, 'request')} in ${counted(limit.seconds, 'second')}`,
      'machine-only-views': 'too many requests for pages that only machines ask for',
      'breaking-robots': 'too many requests for pages that robots.txt bars',
      'ignoring-ban': 'too many requests during a ban',
    };
    this.#now = now;
    this.#onBan = onBan;
    this.#nameOf = pseudonyms(kept?.salt);
    for (const ban of kept?.bans ?? []) this.#offenders.set(ban.name, new Conduct(ban.name, ban));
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
    return this.#offenders.peek(name)?.isBanned(this.#now()) ?? false;
  }

  /** Counts one request. Gives what its sender must be told, or null if it may be answered. */
  admit(name: string | null, signals: RequestSignals = {}): BanNotice | null {
    if (name === null) return null;
    const now = this.#now();
    const conduct = this.#offenders.get(name) ?? this.#guests.get(name) ?? new Conduct(name);
    const newBan = conduct.count(signals, this.#limit, now);
    this.#hold(conduct);
    if (newBan) this.#onBan?.(newBan);
    const { ban } = conduct;
    if (!ban || ban.endsAt <= now) return null;
    return { seconds: Math.ceil((ban.endsAt - now) / 1000), reason: this.#reasons[ban.offence] };
  }

  /** The bans that are in force, and those whose probation is. */
  bans(): Ban[] {
    this.sweep();
    return [...this.#offenders.values()].flatMap(({ ban }) => ban ?? []);
  }

  /** Ends the ban and the probation of one address, or of all. Gives the bans that were ended. */
  lift(address?: string): Ban[] {
    const only = address && this.#nameOf(address);
    const lifted = this.bans().filter(({ name }) => only === undefined || name === only);
    for (const { name } of lifted) this.#offenders.delete(name);
    return lifted;
  }

  /** Forgets those whose time is up, even if they never come back. */
  sweep(): void {
    const now = this.#now();
    for (const table of [this.#guests, this.#offenders]) {
      const lapsed: string[] = [];
      table.forEach(({ forgetAt }, name) => void (forgetAt <= now && lapsed.push(name)));
      for (const name of lapsed) table.delete(name);
    }
    for (const conduct of [...this.#offenders.values()]) {
      conduct.endProbationIfOver(now);
      if (!conduct.ban) this.#hold(conduct);
    }
  }

  #hold(conduct: Conduct): void {
    (conduct.ban ? this.#guests : this.#offenders).delete(conduct.name);
    (conduct.ban ? this.#offenders : this.#guests).set(conduct.name, conduct);
  }
}

/** What one visitor has done lately, judged by the guard's rules. */
export class Conduct {
  readonly name: string;
  /** The latest ban, until its probation is over. */
  ban: Ban | null;
  forgetAt: number;
  #hasReadRobots = false;
  /** When the latest requests came, oldest first. */
  #times = [-Infinity];
  /** Light requests since the last one that was counted. */
  #uncounted = 0;
  /** One bit for each of the latest requests. */
  #machineViews = 0;
  #breaches = 0;
  #retries = 0;

  constructor(name: string, ban: Ban | null = null) {
    this.name = name;
    this.ban = ban;
    this.forgetAt = ban?.probationEndsAt ?? 0;
  }

  isBanned(now: number): boolean {
    return this.ban !== null && now < this.ban.endsAt;
  }

  /** Counts one request, and gives the ban that it earns, if any. */
  count(signals: RequestSignals, limit: RateLimit, now: number): Ban | null {
    this.endProbationIfOver(now);
    if (now >= this.forgetAt) {
      this.#hasReadRobots = false;
      this.#clearCounts();
    }
    const offence = this.isBanned(now) ? this.#noteRetry(now) : this.#noteRequest(signals, limit, now);
    return offence && this.#beginBan(offence, limit, now);
  }

  /** The visitor's latest requests still count, as does having read robots.txt. */
  endProbationIfOver(now: number): void {
    if (this.ban && now >= this.ban.probationEndsAt) this.ban = null;
  }

  #noteRetry(now: number): Offence | null {
    const { endsAt = 0, lengthMs = 0 } = this.ban ?? {};
    if (now < endsAt - lengthMs + SURGE_LIMITS.burstMs) return null;
    return ++this.#retries > SURGE_LIMITS.forgivenRetries ? 'ignoring-ban' : null;
  }

  /** Gives the offence if the request is one too many. */
  #noteRequest(signals: RequestSignals, limit: RateLimit, now: number): Offence | null {
    const windowMs = limit.seconds * 1000;
    this.forgetAt = Math.max(now + Math.max(SURGE_LIMITS.memoryMs, windowMs), this.ban?.probationEndsAt ?? 0);
    if (signals.isLight) this.#uncounted = (this.#uncounted + 1) % SURGE_LIMITS.lightRequests;
    const isCounted = !signals.isLight || this.#uncounted === 0;
    const isTooFast = isCounted && this.#noteTime(now, windowMs) > limit.requests;

    this.#machineViews = signals.byHand ? 0 : withMark(this.#machineViews, signals.machineOnly);
    this.#breaches = signals.byHand ? 0 : withMark(this.#breaches, this.#hasReadRobots && signals.breaksRobots?.());
    this.#hasReadRobots ||= signals.readsRobots === true;

    if (isTooFast) return 'too-fast';
    if (isMostOf(this.#breaches)) return 'breaking-robots';
    return isMostOf(this.#machineViews) ? 'machine-only-views' : null;
  }

  /** Gives how many requests are now in the window. */
  #noteTime(now: number, windowMs: number): number {
    const times = this.#times;
    const isInWindow = (time = now): boolean => time > now - windowMs;
    // Times lie ahead when the clock has been set back.
    while ((times.at(-1) ?? now) > now) times.pop();
    while (times.length > 1 && !isInWindow(times[0])) times.shift();
    // Most visitors have one request in the window. A push would reserve room for many more.
    if (isInWindow(times[0])) times.push(now);
    else times[0] = now;
    return times.length;
  }

  #beginBan(offence: Offence, limit: RateLimit, now: number): Ban {
    const { firstBanMs, longestBanMs, slowProbationMs } = SURGE_LIMITS;
    const lengthMs = this.ban ? Math.min(longestBanMs, this.ban.lengthMs * 2) : firstBanMs;
    const endsAt = now + lengthMs;
    // A probation in which the offence cannot be repeated would never make a ban grow.
    const isSlow = offence === 'machine-only-views' || offence === 'breaking-robots';
    const probationMs = Math.max(lengthMs, isSlow ? slowProbationMs : limit.seconds * 1000);
    this.ban = { name: this.name, offence, lengthMs, endsAt, probationEndsAt: endsAt + probationMs };
    this.forgetAt = Math.max(this.forgetAt, this.ban.probationEndsAt);
    this.#clearCounts();
    return this.ban;
  }

  #clearCounts(): void {
    this.#times.length = 1;
    this.#times[0] = -Infinity;
    this.#uncounted = 0;
    this.#machineViews = 0;
    this.#breaches = 0;
    this.#retries = 0;
  }
}

function withMark(bits: number, isMarked = false): number {
  return ((bits << 1) | Number(isMarked)) & LATEST;
}

function isMostOf(bits: number): boolean {
  let marks = 0;
  for (let rest = bits; rest !== 0; rest >>= 1) marks += rest & 1;
  return marks > SURGE_LIMITS.judgedRequests / 2;
}
