import type { ChildProcess } from 'node:child_process';
import type { JobRequest, JobResult } from '../jobs/request.js';
import type { ClientContext, Rendered } from '../render/render.js';
import type { Route } from '../routes.js';

/** Starts a process that calls `serveAsWorker`, with an IPC channel that uses the advanced serialization. */
export type StartWorker = () => ChildProcess;

export type Task =
  | { readonly kind: 'page'; readonly place: Route; readonly view: ClientContext }
  | { readonly kind: 'job'; readonly order: JobRequest }
  | { readonly kind: 'recheck' };

export interface Results {
  readonly page: Rendered;
  readonly job: JobResult;
  readonly recheck: true;
}

/** A worker's first message has no result, and says that it is ready. `null` is a failure that it has logged. */
export interface WorkerMessage {
  readonly result: Results[keyof Results] | null;
}

export type WorkerFailure = 'failed' | 'too-slow';

const GRACE_MS = 3000;

/**
 * A child process that does one task at a time. SQLite blocks the thread that calls it, and a query cannot be
 * interrupted, not even in a worker thread. A process can always be ended.
 */
export class Worker {
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #ready: Promise<unknown>;
  #isUsable = true;

  constructor(start: StartWorker) {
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
  async ask<Asked extends Task>(task: Asked, limitMs?: number): Promise<Results[Asked['kind']] | WorkerFailure> {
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

  #nextResult(): Promise<WorkerMessage['result']> {
    return new Promise((resolve) => {
      const settle = (result: WorkerMessage['result']): void => {
        this.#child.off('message', take).off('exit', giveUp).off('error', giveUp);
        resolve(result);
      };
      const take = ({ result }: WorkerMessage): void => settle(result);
      const giveUp = (): void => settle(null);
      this.#child.on('message', take).on('exit', giveUp).on('error', giveUp);
    });
  }
}
