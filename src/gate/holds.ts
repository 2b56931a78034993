import { statedWaitSeconds } from '../formats/gemini-header.js';
import { DAY_MS } from '../formats/time.js';
import type { Pacing } from '../store/state/pacing-store.js';
import { slowDown } from './deadline.js';
import type { Visit } from './visit.js';

/** A stated wait is obeyed however long it is. This only keeps it a date that can be written. */
export const LONGEST_WAIT_SECONDS = 1e10;
const FIRST_BACK_OFF_MS = 2000;
const LONGEST_BACK_OFF_MS = DAY_MS;
const RETRY_MS = 1000;
const HELD = 'The server asked for a pause (status 44) that outlasts the deadline. Nothing was sent.';

/** The pauses that servers ask for with status 44. `lanes` are a host's name and addresses. */
export class Holds {
  readonly #store: Pacing;
  /** Those that came while the store was away, each as the function that saves it. */
  readonly #unsaved = new Set<() => Promise<number>>();

  constructor(store: Pacing) {
    this.#store = store;
  }

  /** Says whether the host has a 44 on its record. */
  async waitOut(lanes: readonly string[], { deadline, signal }: Visit): Promise<boolean> {
    for (;;) {
      for (const save of this.#unsaved) await save();
      const { leftMs, onRecord } = await this.#store.holdOn(lanes);
      if (leftMs === 0) return onRecord;
      if (leftMs >= deadline.longestWaitMs) throw slowDown(leftMs, HELD);
      await deadline.wait(leftMs, signal);
    }
  }

  /** Holds a host for the longer of what its 44 says and a doubling back-off. Gives the milliseconds left. */
  async place(host: string, lanes: readonly string[], meta: string): Promise<number> {
    const statedMs = Math.min(statedWaitSeconds(meta) ?? 0, LONGEST_WAIT_SECONDS) * 1000;
    const lengthMs = (strikes: number): number =>
      Math.max(statedMs, Math.min(FIRST_BACK_OFF_MS * 2 ** (strikes - 1), LONGEST_BACK_OFF_MS));
    const save = async (): Promise<number> => {
      const leftMs = await this.#store.placeHold(host, lanes, lengthMs);
      this.#unsaved.delete(save);
      return leftMs;
    };
    // Other processes must learn of it too, even if this one makes no further request.
    const retryLater = (): void =>
      void setTimeout(() => this.#unsaved.has(save) && save().catch(retryLater), RETRY_MS).unref();
    return save().catch((error: unknown) => {
      this.#unsaved.add(save);
      retryLater();
      throw error;
    });
  }

  /** Ends the doubling, once a host that was held has answered a request for a page. */
  forgive(lanes: readonly string[]): Promise<void> {
    return this.#store.forgiveStrikes(lanes);
  }
}
