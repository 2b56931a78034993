import { setMaxListeners } from 'node:events';
import type { Clock } from '../gate/clock.js';

/** Serves a site once. Gives the milliseconds for which it then rests, or null if it needs no further turn. */
export type SiteTask = (site: string, signal: AbortSignal) => Promise<number | null>;

/** Hundreds of sites may share one address, and so one pace. If they filled every place, all others would wait for them. */
const MOST_AT_ONE_ADDRESS = 4;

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
  readonly #addresses = new Map<string, string>();
  readonly #serving = new Set<string>();
  readonly #failure = new AbortController();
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

  /** Whether the site competes with others for a place, and its address is not known yet. */
  needsAddressOf(site: string): boolean {
    return !this.#addresses.has(site) && this.#ready.size + this.#busy.size > this.#concurrency;
  }

  setAddress(site: string, address: string): void {
    this.#addresses.set(site, address);
  }

  /** Runs until no site needs a turn. If a turn throws or the signal aborts, it rejects once all others have ended. */
  async run(signal?: AbortSignal): Promise<void> {
    const stop = AbortSignal.any(signal ? [signal, this.#failure.signal] : [this.#failure.signal]);
    setMaxListeners(0, stop);
    for (;;) {
      if (!stop.aborted) this.#fillPlaces(stop);
      if (this.#busy.size === 0) break;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    stop.throwIfAborted();
  }

  #fillPlaces(signal: AbortSignal): void {
    const counts = new Map<string, number>();
    const countIn = (site: string): number => {
      const address = this.#addresses.get(site) ?? site;
      counts.set(address, (counts.get(address) ?? 0) + 1);
      return counts.get(address) as number;
    };
    for (const site of this.#serving) countIn(site);
    for (const site of this.#ready) {
      if (this.#serving.size >= this.#concurrency) break;
      if (countIn(site) <= MOST_AT_ONE_ADDRESS) void this.#serve(site, signal);
    }
  }

  async #serve(site: string, signal: AbortSignal): Promise<void> {
    this.#ready.delete(site);
    this.#busy.set(site, false);
    this.#serving.add(site);
    try {
      const restMs = await this.#task(site, signal).finally(() => this.#serving.delete(site));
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
