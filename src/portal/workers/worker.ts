import type { ChildProcess } from 'node:child_process';
import { PorchlightError } from '../../errors/error.js';
import type { SiteUrl } from '../../formats/url.js';
import type { JobResult, JobTask } from '../jobs/job.js';
import type { ClientContext, Rendered } from '../render/render.js';
import type { Route } from '../routes.js';

/** Starts a process that calls `serveAsWorker`, with an IPC channel that uses the advanced serialization. */
export type StartWorker = () => ChildProcess;

/** Quick, and done by a worker that stays. */
export type ReadTask =
  | { readonly kind: 'page'; readonly route: Route; readonly client: ClientContext }
  | { readonly kind: 'isBarredFromWeb'; readonly urls: readonly string[]; readonly isAi: boolean }
  | { readonly kind: 'heldUrl'; readonly route: Route; readonly client: ClientContext }
  | { readonly kind: 'size' }
  | { readonly kind: 'open'; readonly emptiesLog?: boolean };

/** Makes requests to sites, in a worker of its own. */
export type LongTask =
  { readonly kind: 'job'; readonly job: JobTask } | { readonly kind: 'recheck' } | { readonly kind: 'recrawl' };

export type Task = ReadTask | LongTask;

export interface Results {
  readonly page: Rendered;
  readonly isBarredFromWeb: boolean;
  readonly heldUrl: SiteUrl;
  readonly size: { readonly pages: number; readonly sites: number };
  readonly open: true;
  readonly job: JobResult;
  readonly recheck: true;
  readonly recrawl: true;
}

/** A worker's first message has no result, and says that it is ready. Later, `null` is a failure. */
export interface WorkerMessage {
  readonly result: Results[keyof Results] | null;
  /** Without this, the failure was a bug, which the worker has logged. */
  readonly error?: Pick<PorchlightError, 'code' | 'message' | 'nextStep' | 'location'>;
}

export type WorkerFailure = 'failed' | 'too-slow';

export type TaskOutcome<Asked extends Task> = Results[Asked['kind']] | WorkerFailure;

const GRACE_MS = 3000;

/**
 * A child process that does one task at a time. SQLite blocks the thread that calls it, and a query cannot be
 * interrupted, not even in a worker thread. A process can always be ended.
 */
export class Worker {
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #graceMs: number;
  readonly #ready: Promise<unknown>;
  #isUsable = true;

  /** A reader is ended at once: it has nothing to save, and in the middle of a query would not notice being asked. */
  constructor(start: StartWorker, role: 'reader' | 'writer') {
    this.#child = start();
    this.#graceMs = role === 'reader' ? 0 : GRACE_MS;
    this.ended = new Promise((resolve) => {
      const end = (): void => {
        this.#isUsable = false;
        resolve();
      };
      this.#child.on('exit', end).on('error', end);
    });
    this.#ready = this.#nextMessage();
  }

  get isUsable(): boolean {
    return this.#isUsable;
  }

  /** The time that the process takes to start is not held against the task. */
  async ask<Asked extends Task>(task: Asked, limitMs?: number): Promise<TaskOutcome<Asked> | PorchlightError> {
    await this.#ready;
    if (!this.#isUsable) return 'failed';
    let isLate = false;
    const cutShort = (): void => {
      isLate = true;
      void this.stop();
    };
    const timer = limitMs === undefined ? undefined : setTimeout(cutShort, limitMs);
    this.#child.send(task, () => {});
    const { result, error } = await this.#nextMessage();
    clearTimeout(timer);
    if (error) return new PorchlightError(error.code, error.message, error);
    return (result as Results[Asked['kind']] | null) ?? (isLate ? 'too-slow' : 'failed');
  }

  /** Closing the channel tells it to tidy up and leave. */
  async stop(graceMs = this.#graceMs): Promise<void> {
    this.#isUsable = false;
    if (graceMs === 0) this.#child.kill('SIGKILL');
    else if (this.#child.connected) this.#child.disconnect();
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), graceMs);
    await this.ended;
    clearTimeout(timer);
  }

  #nextMessage(): Promise<WorkerMessage> {
    return new Promise((resolve) => {
      const finish = (message: WorkerMessage): void => {
        this.#child.off('message', finish).off('exit', giveUp).off('error', giveUp);
        resolve(message);
      };
      const giveUp = (): void => finish({ result: null });
      this.#child.on('message', finish).on('exit', giveUp).on('error', giveUp);
    });
  }
}
