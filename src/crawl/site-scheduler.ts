import { setMaxListeners } from 'node:events';
import type { Clock } from '../gate/clock.js';

/** Serves a site once. Gives the milliseconds for which it then rests, or null if it needs no further turn. */
export type SiteTask = (site: string, signal: AbortSignal) => Promise<number | null>;

/**
 * Gives sites their turns in order, a few at once and one at a time each. Whoever has waited longest is also nearest
 * to its next slot at the gate, so few turns are spent waiting there.
 */
export class SiteScheduler {
  readonly #clock: Clock;
  readonly #concurrency: number;
  readonly #task: SiteTask;
  readonly #ready = new Set<string>();
  /** The sites that are being served or are resting, and whether each was called again meanwhile. */
  readonly #busy = new Map<string, boolean>();
  readonly #failure = new AbortController();
  #serving = 0;
  #wake = (): void => {};

  constructor(clock: Clock, concurrency: number, task: SiteTask) {
    this.#clock = clock;
    this.#concurrency = concurrency;
    this.#task = task;
  }

  call(site: string): void {
    if (this.#busy.has(site)) this.#busy.set(site, true);
    else this.#ready.add(site);
    this.#wake();
  }

  /** Runs until no site needs a turn. If a turn throws or the signal aborts, it rejects once all others have ended. */
  async run(signal?: AbortSignal): Promise<void> {
    const stop = AbortSignal.any(signal ? [signal, this.#failure.signal] : [this.#failure.signal]);
    setMaxListeners(0, stop);
    for (;;) {
      for (const site of this.#ready) {
        if (this.#serving >= this.#concurrency || stop.aborted) break;
        void this.#serve(site, stop);
      }
      if (this.#busy.size === 0) break;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    stop.throwIfAborted();
  }

  async #serve(site: string, signal: AbortSignal): Promise<void> {
    this.#ready.delete(site);
    this.#busy.set(site, false);
    this.#serving++;
    try {
      const restMs = await this.#task(site, signal).finally(() => this.#serving--);
      if (restMs) {
        this.#wake();
        await this.#clock.sleep(restMs, signal);
      }
      if (restMs !== null || this.#busy.get(site)) this.#ready.add(site);
    } catch (error) {
      this.#failure.abort(error);
    } finally {
      this.#busy.delete(site);
      this.#wake();
    }
  }
}
