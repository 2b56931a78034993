import type { Booking, Ledger, Traffic } from '../store/state/pacing-store.js';

// The arithmetic of pacing. Each function reads the ledgers of some lanes and says what to write back.

export interface Pace {
  /** The gap that the ceiling demands between requests; 0 for none. */
  readonly intervalMs: number;
  /** The gap that is aimed at, longer so that jitter never breaks the ceiling. */
  readonly paddedMs: number;
  /** 0 for no limit. */
  readonly maxInFlight: number;
}

export interface Slot {
  /** Its place in the queue. An early request leaves before then, and those behind it still count from here. */
  readonly turnAt: number;
  readonly waitMs: number;
  /** Whether the slot was booked. One that is too far off is not. */
  readonly isBooked: boolean;
  /** Whether it follows this process's own robots.txt request with no gap. */
  readonly isEarly: boolean;
}

/** The terms on which a request leaves by one lane. */
export interface LaneRules extends Pace {
  readonly isEarly: boolean;
}

/** Servers ban the 21st request in 20 s. */
const BURST = 20;
const MAX_DEBT_INTERVALS = 4;
const IN_FLIGHT_POLL_MS = 200;

/**
 * Books the next turn. The gap is the one in force now, so a Crawl-delay that was mistyped binds no longer than it
 * stands. With `earlyAfter`, the request may go now if that is still the last turn booked.
 */
export function reserveSlot(traffic: Traffic, pace: Pace, longestWaitMs: number, earlyAfter?: number): Booking<Slot> {
  const { now, heldUntil, ledgers } = traffic;
  const lastTurnAt = Math.max(...ledgers.map(({ turns }) => turns.at(-1) ?? -Infinity));
  const dueAt = lastTurnAt + pace.paddedMs;
  // A request that is a little late keeps its turn, so that those behind it can make up the time. `depart` spaces them.
  const turnAt = Math.max(heldUntil, now - dueAt < pace.paddedMs ? dueAt : now);
  const isEarly = earlyAfter === lastTurnAt && heldUntil <= now && turnAt - now <= MAX_DEBT_INTERVALS * pace.paddedMs;
  const waitMs = isEarly ? 0 : Math.max(0, turnAt - now);
  if (waitMs > 0 && waitMs >= longestWaitMs) return { answer: { turnAt, waitMs, isBooked: false, isEarly } };
  const booked = (ledger: Ledger): Ledger => {
    const latestPast = ledger.turns.findLastIndex((at) => at <= now);
    const turns = [...ledger.turns.slice(Math.max(0, latestPast)), turnAt];
    return { ...ledger, turns, mattersUntil: turnAt + pace.paddedMs };
  };
  return { answer: { turnAt, waitMs, isBooked: true, isEarly }, ledgers: ledgers.map(booked) };
}

/** Gives back a slot that was not used. Those behind it keep their times. */
export function releaseSlot({ ledgers }: Traffic, { turnAt }: Slot): Booking<void> {
  return {
    answer: undefined,
    ledgers: ledgers.map((ledger) => ({ ...ledger, turns: ledger.turns.filter((at) => at !== turnAt) })),
  };
}

/**
 * Records a departure, or answers how much longer to wait. It judges by when requests really left, so every lane's
 * pace holds even where a request is late for its slot. `terms` are in the order of the ledgers.
 */
export function depart(
  traffic: Traffic,
  terms: readonly LaneRules[],
  lease: { id: string; ms: number },
): Booking<number> {
  const { now, heldUntil, ledgers } = traffic;
  const clearAt = Math.max(heldUntil, ...terms.map((each, lane) => clearTime(ledgers[lane], each, now)));
  if (clearAt > now) return { answer: clearAt - now };
  const departed = (ledger: Ledger): Ledger => ({
    ...ledger,
    sent: [...ledger.sent.slice(1 - BURST), now],
    leases: { ...liveLeases(ledger, now), [lease.id]: now + lease.ms },
  });
  return { answer: 0, ledgers: ledgers.map(departed) };
}

export function arrive({ now, ledgers }: Traffic, leaseId: string): Booking<void> {
  return {
    answer: undefined,
    ledgers: ledgers.map((ledger) => ({ ...ledger, leases: liveLeases(ledger, now, leaseId) })),
  };
}

function clearTime(ledger: Ledger | undefined, terms: LaneRules, now: number): number {
  if (!ledger) return now;
  const { intervalMs, paddedMs, maxInFlight, isEarly } = terms;
  const isFull = maxInFlight > 0 && Object.keys(liveLeases(ledger, now)).length >= maxInFlight;
  // Halfway into the padding: the rest of it absorbs lateness, so that one late request does not delay all behind it.
  const gapMs = isEarly ? 0 : (intervalMs + paddedMs) / 2;
  return Math.max(
    (ledger.sent.at(-1) ?? -Infinity) + gapMs,
    (ledger.sent.at(-BURST) ?? -Infinity) + (BURST - 1) * paddedMs,
    isFull ? now + IN_FLIGHT_POLL_MS : 0,
  );
}

function liveLeases({ leases }: Ledger, now: number, except?: string): Ledger['leases'] {
  return Object.fromEntries(Object.entries(leases).filter(([id, endsAt]) => endsAt > now && id !== except));
}
