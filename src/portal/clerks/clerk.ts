import type { ChildProcess } from 'node:child_process';
import type { Order, Outcome } from '../jobs/order.js';
import type { Rendered, View } from '../render/render.js';
import type { Place } from '../routes.js';

/** Starts a process that calls `serveAsClerk`, with an IPC channel that uses the advanced serialization. */
export type StartClerk = () => ChildProcess;

export type Task =
  | { readonly kind: 'page'; readonly place: Place; readonly view: View }
  | { readonly kind: 'job'; readonly order: Order }
  | { readonly kind: 'recheck' };

export interface Results {
  readonly page: Rendered;
  readonly job: Outcome;
  readonly recheck: true;
}

/** A clerk's first message has no result, and says that it is ready. `null` is a failure that it has logged. */
export interface ClerkMessage {
  readonly result: Results[keyof Results] | null;
}

export type Mishap = 'failed' | 'too-slow';

const GRACE_MS = 3000;

/**
 * A child process that does one task at a time. SQLite blocks the thread that calls it, and a query cannot be
 * interrupted, not even in a worker thread. A process can always be ended.
 */
export class Clerk {
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #ready: Promise<unknown>;
  #isUsable = true;

  constructor(start: StartClerk) {
    this.#child = start();
    this.ended = new Promise((resolve) => {
      const end = (): void => {
        this.#isUsable = false;
        resolve();
      };
      this.#child.on('exit', end).on('error', end);
    });
    this.#ready = this.#nextResult();
  }

  get isUsable(): boolean {
    return this.#isUsable;
  }

  /** The time that the process takes to start is not held against the task. */
  async ask<Asked extends Task>(task: Asked, limitMs?: number): Promise<Results[Asked['kind']] | Mishap> {
    await this.#ready;
    if (!this.#isUsable) return 'failed';
    let isLate = false;
    const cutShort = (): void => {
      isLate = true;
      void this.dismiss(task.kind === 'page' ? 0 : GRACE_MS);
    };
    const timer = limitMs === undefined ? undefined : setTimeout(cutShort, limitMs);
    this.#child.send(task, () => {});
    const result = (await this.#nextResult()) as Results[Asked['kind']] | null;
    clearTimeout(timer);
    return result ?? (isLate ? 'too-slow' : 'failed');
  }

  /** Closing the channel tells it to tidy up and leave. */
  async dismiss(graceMs = GRACE_MS): Promise<void> {
    this.#isUsable = false;
    if (this.#child.connected) this.#child.disconnect();
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), graceMs);
    await this.ended;
    clearTimeout(timer);
  }

  #nextResult(): Promise<ClerkMessage['result']> {
    return new Promise((resolve) => {
      const settle = (result: ClerkMessage['result']): void => {
        this.#child.off('message', take).off('exit', giveUp).off('error', giveUp);
        resolve(result);
      };
      const take = ({ result }: ClerkMessage): void => settle(result);
      const giveUp = (): void => settle(null);
      this.#child.on('message', take).on('exit', giveUp).on('error', giveUp);
    });
  }
}
