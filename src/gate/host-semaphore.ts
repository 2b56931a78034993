import { unlessAborted } from './shared-work.js';

interface HostQueue {
  inside: number;
  readonly waiting: Set<() => void>;
}

/** Keeps this process's requests to one host within a limit, first come first served. */
export class HostSemaphore {
  readonly #lines = new Map<string, HostQueue>();

  /** Takes a place if one is free. */
  tryEnter(host: string, limit: number): boolean {
    const line = this.#lines.get(host) ?? { inside: 0, waiting: new Set() };
    this.#lines.set(host, line);
    if (limit > 0 && line.inside >= limit) return false;
    line.inside++;
    return true;
  }

  async enter(host: string, limit: number, signal: AbortSignal): Promise<void> {
    if (this.tryEnter(host, limit)) return;
    const waiting = this.#lines.get(host)?.waiting;
    let admit = (): void => {};
    const admitted = new Promise<void>((resolve) => {
      admit = resolve;
    });
    waiting?.add(admit);
    await unlessAborted(admitted, signal).catch((reason: unknown) => {
      if (!waiting?.delete(admit)) this.leave(host);
      throw reason;
    });
  }

  leave(host: string): void {
    const line = this.#lines.get(host);
    const [next] = line?.waiting ?? [];
    if (next) {
      line?.waiting.delete(next);
      next();
    } else if (line && --line.inside === 0) this.#lines.delete(host);
  }
}
