import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { PROTOCOL_SETTINGS, type ProtocolSettings } from '../settings/table.js';
import type { Pacing } from '../store/state/pacing-store.js';
import { slowDown } from './deadline.js';
import { Holds, LONGEST_WAIT_SECONDS } from './holds.js';
import { HostSemaphore } from './host-semaphore.js';
import { arrive, depart, type Pace, releaseSlot, reserveSlot, type Slot } from './slots.js';
import { isLiveReader, type ResolvedHost, type Visit } from './visit.js';

/** A Crawl-delay, which binds one site or one user's folder and not its neighbours at the same address. */
export interface Delay {
  readonly lane: string;
  readonly seconds: number;
}

export interface PacedRequest {
  readonly host: string;
  readonly route: ResolvedHost;
  readonly settings: ProtocolSettings;
  readonly delays: readonly Delay[];
  /** A robots.txt request, which the next request may follow at once. */
  readonly isRobotsRequest: boolean;
}

interface BookedTurn {
  readonly lanes: readonly string[];
  readonly pace: Pace;
  readonly slot: Slot;
}

const LONGEST_LEASE_MS = 300_000;

/** Makes each request wait for its turn at a host, across every process on the same state. */
export class Pacer {
  readonly #store: Pacing;
  readonly #holds: Holds;
  readonly #semaphore = new HostSemaphore();
  readonly #earlyTurns = new LRUCache<string, number>({ max: 1000 });

  constructor(store: Pacing) {
    this.#store = store;
    this.#holds = new Holds(store);
  }

  /** Runs `send` when its turn has come. If it brings a 44, the host is held. */
  async pass<Result extends { header: { status: number; meta: string } | null }>(
    passage: PacedRequest,
    visit: Visit,
    send: () => Promise<Result>,
  ): Promise<Result & { heldForMs: number }> {
    const { host, route } = passage;
    const lanes = [...new Set([host, ...route.addresses])];
    const pace = paceFor(passage, visit);
    const wasHeld = await this.#holds.waitOut(lanes, visit);

    const turns: BookedTurn[] = [];
    let leave: () => Promise<void>;
    try {
      // A Crawl-delay is waited off first, so that it holds no place in the queue that the neighbours share.
      for (const delay of passage.delays.filter(({ seconds }) => seconds * 1000 > pace.intervalMs))
        await this.#awaitTurn(turns, [delay.lane], paceOfDelay(delay, visit), visit);
      if (pace.intervalMs > 0 || turns.length > 0)
        await this.#awaitTurn(turns, lanes, pace, visit, this.#takeEarlyTurn(host));
      leave = await this.#enter(host, lanes, pace, turns, visit);
    } catch (error) {
      // A turn that cannot be handed back passes by itself.
      for (const { lanes, slot } of turns)
        await this.#store.bookLanes(lanes, (traffic) => releaseSlot(traffic, slot)).catch(() => {});
      throw error;
    }

    try {
      const result = await send();
      const [turn] = turns;
      if (turn && passage.isRobotsRequest) this.#earlyTurns.set(host, turn.slot.turnAt);
      if (result.header?.status === 44)
        return { ...result, heldForMs: await this.#holds.place(host, lanes, result.header.meta) };
      if (wasHeld && !passage.isRobotsRequest) await this.#holds.forgive(lanes);
      return { ...result, heldForMs: 0 };
    } finally {
      await leave();
    }
  }

  /** Books a turn, adds it to `turns`, and waits for it. */
  async #awaitTurn(
    turns: BookedTurn[],
    lanes: readonly string[],
    pace: Pace,
    { deadline, signal }: Visit,
    earlyAfter?: number,
  ): Promise<void> {
    const slot = await this.#store.bookLanes(lanes, (traffic) =>
      reserveSlot(traffic, pace, deadline.longestWaitMs, earlyAfter),
    );
    if (!slot.isBooked) throw slowDown(slot.waitMs);
    turns.push({ lanes, pace, slot });
    await deadline.wait(slot.waitMs, signal);
  }

  /** Takes a place among the requests in flight, and gives the function that hands it back. */
  async #enter(
    host: string,
    lanes: readonly string[],
    { maxInFlight }: Pace,
    turns: readonly BookedTurn[],
    visit: Visit,
  ): Promise<() => Promise<void>> {
    const hadToQueue = !this.#semaphore.tryEnter(host, maxInFlight);
    if (hadToQueue)
      await visit.deadline.queueForTurn(visit.signal, (signal) => this.#semaphore.enter(host, maxInFlight, signal));
    try {
      if (hadToQueue && turns.length === 0) await this.#holds.waitOut(lanes, visit);
      const endLease = turns.length > 0 ? await this.#depart(turns, visit) : null;
      return async () => {
        await endLease?.();
        this.#semaphore.leave(host);
      };
    } catch (error) {
      this.#semaphore.leave(host);
      throw error;
    }
  }

  /** Waits until every lane is clear at once, and gives the function that records the arrival. */
  async #depart(turns: readonly BookedTurn[], { deadline, signal }: Visit): Promise<() => Promise<void>> {
    const lanes = turns.flatMap((turn) => turn.lanes);
    const terms = turns.flatMap(({ lanes, pace, slot }) => lanes.map(() => ({ ...pace, isEarly: slot.isEarly })));
    const id = randomUUID();
    for (;;) {
      const lease = { id, ms: Math.min(deadline.leftMs, LONGEST_LEASE_MS) };
      const waitMs = await this.#store.bookLanes(lanes, (traffic) => depart(traffic, terms, lease));
      // A lease that cannot be handed back runs out by itself.
      if (waitMs === 0) return () => this.#store.bookLanes(lanes, (traffic) => arrive(traffic, id)).catch(() => {});
      await deadline.wait(waitMs, signal);
    }
  }

  #takeEarlyTurn(host: string): number | undefined {
    const turnAt = this.#earlyTurns.get(host);
    this.#earlyTurns.delete(host);
    return turnAt;
  }
}

function padded(intervalMs: number, visit: Visit): number {
  return intervalMs + intervalMs / (isLiveReader(visit) ? 10 : 4);
}

function paceOfDelay({ seconds }: Delay, visit: Visit): Pace {
  const intervalMs = Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000;
  return { intervalMs, paddedMs: padded(intervalMs, visit), maxInFlight: 0 };
}

function paceFor({ settings, route }: PacedRequest, visit: Visit): Pace {
  const mayLoosen = isLiveReader(visit) || route.isLoopback;
  const limit = (name: 'requestsPerMinute' | 'maxConcurrentRequests'): number =>
    mayLoosen ? settings[name] : Math.min(settings[name] || Infinity, PROTOCOL_SETTINGS[name].default);
  const intervalMs = limit('requestsPerMinute') && 60_000 / limit('requestsPerMinute');
  return { intervalMs, paddedMs: padded(intervalMs, visit), maxInFlight: limit('maxConcurrentRequests') };
}
