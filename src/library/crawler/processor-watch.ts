/** The milliseconds that the event loop has spent working and waiting so far. */
export type LoopTimes = () => { readonly active: number; readonly idle: number };

const SPELL_MS = 1000;
const FULL = 0.95;
const WORTH_SAYING = { ms: 10_000, share: 0.1 };

/** Adds up the spells in which the process had no time to spare. An average would hide them behind a quiet ending. */
export class ProcessorWatch {
  readonly #times: LoopTimes;
  #last: ReturnType<LoopTimes>;
  #watchedMs = 0;
  #fullMs = 0;

  constructor(times: LoopTimes = () => performance.eventLoopUtilization()) {
    this.#times = times;
    this.#last = times();
  }

  get wasTheLimit(): boolean {
    return this.#fullMs > Math.max(WORTH_SAYING.ms, WORTH_SAYING.share * this.#watchedMs);
  }

  /** To be called after each piece of work. */
  look(): void {
    const now = this.#times();
    const activeMs = now.active - this.#last.active;
    const spellMs = activeMs + now.idle - this.#last.idle;
    if (spellMs < SPELL_MS) return;
    this.#last = now;
    this.#watchedMs += spellMs;
    if (activeMs > FULL * spellMs) this.#fullMs += spellMs;
  }
}
