import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { ProtocolSettings } from '../settings/table.js';
import { PROTOCOL_SETTINGS } from '../settings/table.js';
import type { PacingStore } from '../store/state/pacing-store.js';
import { slowDown } from './deadline.js';
import type { Route } from './route.js';
import { arrive, depart, type Pace, releaseSlot, reserveSlot, type Slot } from './slots.js';
import { Turnstile } from './turnstile.js';
import { isLiveReader, type Visit } from './visit.js';

/** A Crawl-delay, which binds one site or one user's folder and not its neighbours at the same address. */
export interface Delay {
  readonly lane: string;
  readonly seconds: number;
}

export interface Passage {
  readonly host: string;
  readonly route: Route;
  readonly settings: ProtocolSettings;
  readonly delays: readonly Delay[];
  /** A robots.txt request, which the next request may follow at once. */
  readonly opensTheWay: boolean;
}

const FIRST_BACK_OFF_MS = 2000;
const LONGEST_BACK_OFF_MS = 86_400_000;
/** A stated wait is obeyed however long it is. This only keeps it a date that can be written. */
const LONGEST_HOLD_SECONDS = 1e10;
const LONGEST_LEASE_MS = 300_000;
const HELD = 'The server asked for a pause (status 44) that outlasts the deadline. Nothing was sent.';

/** Makes each request wait for its turn at a host, across every process on the same state. */
export class Pacer {
  readonly #store: PacingStore;
  readonly #turnstile = new Turnstile();
  readonly #earlyMarks = new LRUCache<string, number>({ max: 1000 });

  constructor(store: PacingStore) {
    this.#store = store;
  }

  /** Runs `send` when its turn has come. If it brings a 44, the host is held. */
  async pass<Result extends { header: { status: number; meta: string } | null }>(
    passage: Passage,
    visit: Visit,
    send: () => Promise<Result>,
  ): Promise<Result & { heldForMs: number }> {
    const { host, route } = passage;
    const lanes = [...new Set([host, ...route.addresses])];
    const pace = paceFor(passage, visit);
    const delays = passage.delays.filter(({ seconds }) => seconds * 1000 > pace.intervalMs);
    const isPaced = pace.intervalMs > 0;
    const wasHeld = await this.#waitOutHold(lanes, visit);

    for (const delay of delays) await this.#obeyDelay(delay, visit);
    const slot = isPaced ? await this.#awaitSlot(lanes, pace, visit, this.#takeEarlyMark(host)) : null;
    const hadToQueue = !this.#turnstile.tryEnter(host, pace.maxInFlight);
    if (hadToQueue)
      await visit.deadline.queue(visit.signal, (signal) => this.#turnstile.enter(host, pace.maxInFlight, signal));
    let lease: string | null = null;
    try {
      if (slot) lease = await this.#depart(lanes, pace, slot, visit);
      else if (hadToQueue || delays.length > 0) await this.#waitOutHold(lanes, visit);
      const result = await send();
      if (slot && passage.opensTheWay) this.#earlyMarks.set(host, slot.mark);
      if (result.header?.status === 44)
        return { ...result, heldForMs: await this.#hold(host, lanes, result.header.meta) };
      if (wasHeld && !passage.opensTheWay) await this.#store.forgiveStrikes(lanes);
      return { ...result, heldForMs: 0 };
    } finally {
      const id = lease;
      // A lease that cannot be handed back runs out by itself.
      if (id) await this.#store.bookLanes(lanes, (traffic) => arrive(traffic, id)).catch(() => {});
      this.#turnstile.leave(host);
    }
  }

  /** Says whether the host has a 44 on its record. */
  async #waitOutHold(lanes: readonly string[], { deadline, signal }: Visit): Promise<boolean> {
    for (;;) {
      const { leftMs, onRecord } = await this.#store.holdOn(lanes);
      if (leftMs === 0) return onRecord;
      if (leftMs >= deadline.longestWaitMs) throw slowDown(leftMs, HELD);
      await deadline.wait(leftMs, signal);
    }
  }

  async #obeyDelay({ lane, seconds }: Delay, visit: Visit): Promise<void> {
    const intervalMs = seconds * 1000;
    await this.#awaitSlot([lane], { intervalMs, paddedMs: padded(intervalMs, visit), maxInFlight: 0 }, visit);
  }

  async #awaitSlot(
    lanes: readonly string[],
    pace: Pace,
    { deadline, signal }: Visit,
    earlyMark?: number,
  ): Promise<Slot> {
    const slot = await this.#store.bookLanes(lanes, (traffic) =>
      reserveSlot(traffic, pace, deadline.longestWaitMs, earlyMark),
    );
    if (!slot.isBooked) throw slowDown(slot.waitMs);
    try {
      await deadline.wait(slot.waitMs, signal);
      return slot;
    } catch (error) {
      await this.#store.bookLanes(lanes, (traffic) => releaseSlot(traffic, pace, slot));
      throw error;
    }
  }

  async #depart(lanes: readonly string[], pace: Pace, slot: Slot, { deadline, signal }: Visit): Promise<string> {
    const id = randomUUID();
    for (;;) {
      const lease = { id, ms: Math.min(deadline.leftMs, LONGEST_LEASE_MS) };
      const waitMs = await this.#store.bookLanes(lanes, (traffic) => depart(traffic, pace, slot, lease));
      if (waitMs === 0) return id;
      await deadline.wait(waitMs, signal);
    }
  }

  #takeEarlyMark(host: string): number | undefined {
    const mark = this.#earlyMarks.get(host);
    this.#earlyMarks.delete(host);
    return mark;
  }

  #hold(host: string, lanes: readonly string[], meta: string): Promise<number> {
    const statedSeconds = Math.min(Number(/\d+(\.\d+)?/.exec(meta)?.[0] ?? 0), LONGEST_HOLD_SECONDS);
    const backOff = (strikes: number): number => Math.min(FIRST_BACK_OFF_MS * 2 ** (strikes - 1), LONGEST_BACK_OFF_MS);
    return this.#store.placeHold(host, lanes, (strikes) => Math.max(statedSeconds * 1000, backOff(strikes)));
  }
}

function padded(intervalMs: number, visit: Visit): number {
  return intervalMs + intervalMs / (isLiveReader(visit) ? 10 : 4);
}

function paceFor({ settings, route }: Passage, visit: Visit): Pace {
  const mayLoosen = isLiveReader(visit) || route.isLoopback;
  const limit = (name: 'requestsPerMinute' | 'maxConcurrentRequests'): number =>
    mayLoosen ? settings[name] : Math.min(settings[name] || Infinity, PROTOCOL_SETTINGS[name].default);
  const intervalMs = limit('requestsPerMinute') && 60_000 / limit('requestsPerMinute');
  return { intervalMs, paddedMs: padded(intervalMs, visit), maxInFlight: limit('maxConcurrentRequests') };
}
