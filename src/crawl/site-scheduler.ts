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
  readonly #width: number;
  readonly #turn: SiteTask;
  readonly #ready = new Set<string>();
  /** The sites that are being served or are resting, and whether each was called again meanwhile. */
  readonly #away = new Map<string, boolean>();
  readonly #failure = new AbortController();
  #serving = 0;
  #wake = (): void => {};

  constructor(clock: Clock, width: number, turn: SiteTask) {
    this.#clock = clock;
    this.#width = width;
    this.#turn = turn;
  }

  call(site: string): void {
    if (this.#away.has(site)) this.#away.set(site, true);
    else this.#ready.add(site);
    this.#wake();
  }

  /** Runs until no site needs a turn. If a turn throws or the signal aborts, it rejects once all others have ended. */
  async run(signal?: AbortSignal): Promise<void> {
    const stop = AbortSignal.any(signal ? [signal, this.#failure.signal] : [this.#failure.signal]);
    setMaxListeners(0, stop);
    for (;;) {
      for (const site of this.#ready) {
        if (this.#serving >= this.#width || stop.aborted) break;
        void this.#serve(site, stop);
      }
      if (this.#away.size === 0) break;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    stop.throwIfAborted();
  }

  async #serve(site: string, signal: AbortSignal): Promise<void> {
    this.#ready.delete(site);
    this.#away.set(site, false);
    this.#serving++;
    try {
      const restMs = await this.#turn(site, signal).finally(() => this.#serving--);
      if (restMs) {
        this.#wake();
        await this.#clock.sleep(restMs, signal);
      }
      if (restMs !== null || this.#away.get(site)) this.#ready.add(site);
    } catch (error) {
      this.#failure.abort(error);
    } finally {
      this.#away.delete(site);
      this.#wake();
    }
  }
}
