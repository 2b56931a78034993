import { PorchlightError } from '../errors/error.js';
import { DeadlinePassed } from '../wire/exchange.js';
import { type Clock, setTimer } from './clock.js';

const LONGEST_RESERVE_MS = 2000;

/** The time that one fetch has, for all of its steps together. */
export class Deadline {
  readonly #clock: Clock;
  readonly #seconds: number;
  #endsAt: number;
  #queueMsLeft: number;

  /** Waiting for a turn draws on `queueSeconds` first, and only then on the deadline itself. */
  constructor(clock: Clock, seconds: number, queueSeconds: number) {
    this.#clock = clock;
    this.#seconds = seconds;
    this.#endsAt = clock.now() + seconds * 1000;
    this.#queueMsLeft = queueSeconds * 1000;
  }

  get leftMs(): number {
    return this.#endsAt - this.#clock.now();
  }

  /** A little time is kept back, since a request that leaves at the last moment costs the server and brings nothing. */
  get longestWaitMs(): number {
    return this.leftMs + this.#queueMsLeft - Math.min(LONGEST_RESERVE_MS, (this.#seconds * 1000) / 10);
  }

  /** Waits for a turn, or throws SLOW_DOWN at once if the turn would come too late. */
  async wait(ms: number, signal: AbortSignal | undefined): Promise<void> {
    if (ms <= 0) return;
    if (ms >= this.longestWaitMs) throw slowDown(ms);
    this.#extendForWait(ms);
    await this.#clock.sleep(ms, signal);
  }

  /** Runs `work` with a signal that aborts at the deadline, or when `signal` does. */
  async limit<Result>(
    signal: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
    ms = this.leftMs,
  ): Promise<Result> {
    signal?.throwIfAborted();
    if (ms <= 0) throw new DeadlinePassed(this.#seconds);
    const controller = new AbortController();
    const cancel = (): void => controller.abort(signal?.reason);
    const clearTimer = setTimer(this.#clock, ms, () => controller.abort(new DeadlinePassed(this.#seconds)));
    signal?.addEventListener('abort', cancel);
    try {
      return await work(controller.signal);
    } finally {
      clearTimer();
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** As `limit`, for a wait on others whose length is not known beforehand. */
  async queue<Result>(
    signal: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
    ms = this.leftMs + this.#queueMsLeft,
  ): Promise<Result> {
    const began = this.#clock.now();
    const result = await this.limit(signal, work, ms);
    this.#extendForWait(this.#clock.now() - began);
    return result;
  }

  /** As `queue`, behind other requests. If time runs out nothing was sent, so that is SLOW_DOWN. */
  async queueForTurn(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    await this.queue(signal, work, this.longestWaitMs).catch((error: unknown) => {
      throw error instanceof DeadlinePassed ? slowDown(1000) : error;
    });
  }

  #extendForWait(waitedMs: number): void {
    const extraMs = Math.min(waitedMs, this.#queueMsLeft);
    this.#queueMsLeft -= extraMs;
    this.#endsAt += extraMs;
  }
}

export function slowDown(waitMs: number, message?: string): PorchlightError {
  const details = { temporary: true, retry_after_seconds: Math.ceil(waitMs / 1000) };
  return new PorchlightError('SLOW_DOWN', message, { details });
}
