import type { Booking, Ledger, Traffic } from '../store/state/pacing-store.js';

// The arithmetic of pacing. Each function reads the ledgers of a host's lanes and says what to write back.

export interface Pace {
  /** The gap that the ceiling demands between requests; 0 for none. */
  readonly intervalMs: number;
  /** The gap that is aimed at, longer so that jitter never breaks the ceiling. */
  readonly paddedMs: number;
  /** 0 for no limit. */
  readonly maxInFlight: number;
}

export interface Slot {
  readonly waitMs: number;
  /** Whether the slot was booked. One that is too far off is not. */
  readonly isBooked: boolean;
  /** Whether it follows this process's own robots.txt request with no gap. */
  readonly isEarly: boolean;
  /** The lanes' `nextAt` after this booking, by which it is known whether anyone has booked since. */
  readonly mark: number;
}

/** Servers ban the 21st request in 20 s. */
const BURST = 20;
const MAX_DEBT_INTERVALS = 4;
const IN_FLIGHT_POLL_MS = 200;

/** Books the next turn. With `earlyMark`, the turn is now if nobody has booked since that mark was given. */
export function reserveSlot(traffic: Traffic, pace: Pace, longestWaitMs: number, earlyMark?: number): Booking<Slot> {
  const { now, heldUntil, ledgers } = traffic;
  const queueEndsAt = Math.max(...ledgers.map(({ nextAt }) => nextAt));
  const turnAt = Math.max(now, heldUntil, queueEndsAt);
  const isEarly = earlyMark === queueEndsAt && heldUntil <= now && turnAt - now <= MAX_DEBT_INTERVALS * pace.paddedMs;
  const waitMs = isEarly ? 0 : turnAt - now;
  const mark = turnAt + pace.paddedMs;
  if (waitMs > 0 && waitMs >= longestWaitMs) return { answer: { waitMs, isBooked: false, isEarly, mark } };
  return {
    answer: { waitMs, isBooked: true, isEarly, mark },
    ledgers: ledgers.map((ledger) => ({ ...ledger, nextAt: mark })),
  };
}

/** Gives back a slot that was not used. Only the last in the queue can be: those behind it already know their times. */
export function releaseSlot({ ledgers }: Traffic, pace: Pace, { mark }: Slot): Booking<void> {
  if (ledgers.some(({ nextAt }) => nextAt !== mark)) return { answer: undefined };
  return { answer: undefined, ledgers: ledgers.map((ledger) => ({ ...ledger, nextAt: mark - pace.paddedMs })) };
}

/**
 * Records a departure, or answers how much longer to wait. It judges by when requests really left, so the
 * ceiling holds even where a busy process is late for its slot.
 */
export function depart(traffic: Traffic, pace: Pace, slot: Slot, lease: { id: string; ms: number }): Booking<number> {
  const { now, heldUntil, ledgers } = traffic;
  const clearAt = Math.max(heldUntil, ...ledgers.map((ledger) => clearTime(ledger, pace, slot, now)));
  if (clearAt > now) return { answer: clearAt - now };
  const departed = (ledger: Ledger): Ledger => ({
    nextAt: ledger.nextAt,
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

function clearTime(ledger: Ledger, pace: Pace, slot: Slot, now: number): number {
  const isFull = pace.maxInFlight > 0 && Object.keys(liveLeases(ledger, now)).length >= pace.maxInFlight;
  // Halfway into the padding: the rest of it absorbs lateness, so that one late request does not delay all behind it.
  const gapMs = slot.isEarly ? 0 : (pace.intervalMs + pace.paddedMs) / 2;
  return Math.max(
    (ledger.sent.at(-1) ?? -Infinity) + gapMs,
    (ledger.sent.at(-BURST) ?? -Infinity) + (BURST - 1) * pace.paddedMs,
    isFull ? now + IN_FLIGHT_POLL_MS : 0,
  );
}

function liveLeases({ leases }: Ledger, now: number, except?: string): Ledger['leases'] {
  return Object.fromEntries(Object.entries(leases).filter(([id, endsAt]) => endsAt > now && id !== except));
}
