import { hasCode, PorchlightError } from '../../errors/error.js';
import type { Log } from '../../errors/log.js';
import { LibraryWatch } from './library-watch.js';
import { type LongTask, type ReadTask, type StartWorker, type TaskOutcome, Worker } from './worker.js';

export interface WorkerPoolOptions {
  readonly startWorker: StartWorker;
  readonly queryLimitMs: number;
  readonly libraryFile: string;
  readonly log: Log;
}

interface WaitingTask {
  readonly visitor: string | null;
  serve(worker: Worker | null): void;
}

const POOL_LIMITS = { readers: 4, readersEachVisitor: 2, waiting: 200, tries: 4 } as const;
const WATCH_MS = 200;

/**
 * The portal's workers: a few that stay and read pages from the library, and one for each job. When library.db is
 * replaced they are all ended together, and their tasks are done again, since SQLite reads a file afresh only once
 * no process has the old one open.
 */
export class WorkerPool {
  readonly #options: WorkerPoolOptions;
  readonly #watch: LibraryWatch;
  readonly #watcher: NodeJS.Timeout;
  readonly #all = new Set<Worker>();
  readonly #busy = new Map<Worker, string | null>();
  readonly #waiting: WaitingTask[] = [];
  #idle: Worker[] = [];
  #restarting: Promise<void> | null = null;
  #restarts = 0;
  #isLooking = false;
  #isClosed = false;

  constructor(options: WorkerPoolOptions) {
    this.#options = options;
    this.#watch = new LibraryWatch(options.libraryFile);
    this.#watcher = setInterval(() => void this.#lookAtLibrary(), WATCH_MS).unref();
  }

  get load(): { workers: number; waiting: number } {
    return { workers: this.#all.size, waiting: this.#waiting.length };
  }

  /** Starts the first reader, and throws if it cannot open the library. A migration may take any time. */
  async open(): Promise<void> {
    const outcome = await this.#retried(() => this.#readOnce({ kind: 'open' }, null));
    if (outcome instanceof PorchlightError) throw outcome;
  }

  /** No visitor gets every reader, so one whose queries are slow holds up nobody else. */
  async read<Asked extends ReadTask>(task: Asked, visitor: string | null): Promise<TaskOutcome<Asked> | 'busy'> {
    return this.#logged(await this.#retried(() => this.#readOnce(task, visitor, this.#options.queryLimitMs)));
  }

  /** A process of its own starts with no cached robots.txt, and gives all its memory back. */
  async delegate<Asked extends LongTask>(task: Asked, limitMs?: number): Promise<TaskOutcome<Asked>> {
    const once = async (): Promise<TaskOutcome<Asked> | PorchlightError> => {
      if (this.#isClosed) return 'failed';
      const worker = this.#start('writer');
      const outcome = await worker.ask(task, limitMs);
      void worker.stop();
      return outcome;
    };
    return this.#logged(await this.#retried(once));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#watcher);
    for (const task of this.#waiting.splice(0)) task.serve(null);
    await Promise.all([...this.#all].map((worker) => worker.stop()));
  }

  async #readOnce<Asked extends ReadTask>(
    task: Asked,
    visitor: string | null,
    limitMs?: number,
  ): Promise<TaskOutcome<Asked> | PorchlightError | 'busy'> {
    if (this.#isClosed || this.#waiting.length >= POOL_LIMITS.waiting) return 'busy';
    const worker = await new Promise<Worker | null>((serve) => {
      this.#waiting.push({ visitor, serve });
      this.#assign();
    });
    if (!worker) return 'busy';
    const outcome = await worker.ask(task, limitMs);
    this.#busy.delete(worker);
    this.#idle.push(worker);
    this.#restartIfCopiedOver(outcome);
    this.#assign();
    return outcome;
  }

  /** Does a task again if it failed because the library was replaced. */
  async #retried<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (let tries = 1; ; tries++) {
      this.#restartIfReplaced();
      while (this.#restarting) await this.#restarting;
      const restarts = this.#restarts;
      const outcome = await attempt();
      if (outcome !== 'failed' && !(outcome instanceof PorchlightError)) return outcome;
      this.#restartIfReplaced();
      this.#restartIfCopiedOver(outcome);
      if (this.#restarts === restarts || this.#isClosed || tries === POOL_LIMITS.tries) return outcome;
    }
  }

  /** Idle workers too must let go of the old file, or other commands would find the new one damaged. */
  async #lookAtLibrary(): Promise<void> {
    this.#restartIfReplaced();
    if (this.#restarting || this.#isLooking) return;
    const [hasChanged, emptiesLog] = [this.#watch.hasChangedSinceLastLook(), this.#watch.hasLogAtRest()];
    if (!hasChanged && !emptiesLog) return;
    this.#isLooking = true;
    await this.#readOnce({ kind: 'open', emptiesLog: emptiesLog && !hasChanged }, null);
    this.#isLooking = false;
  }

  /** A writer is given time to move its log into the old file. */
  #restartIfReplaced(): void {
    if (!this.#restarting && this.#watch.isReplaced()) this.#restart((worker) => worker.stop());
  }

  /** The old file is no more, so a writer that tidied up would write into the new one. */
  #restartIfCopiedOver(outcome: unknown): void {
    if (this.#restarting || !hasCode(outcome, 'STORE_DAMAGED') || !this.#watch.hasChangedSinceStart()) return;
    this.#restart((worker) => worker.stop(0));
  }

  #restart(stop: (worker: Worker) => Promise<void>): void {
    this.#options.log('INFO', 'The library was replaced or deleted, so the workers start again');
    this.#restarts++;
    this.#restarting = Promise.all([...this.#all].map(stop))
      .then(() => this.#watch.startAfresh())
      .catch((error: Error) =>
        this.#options.log('ERROR', "The old library's log is in the way", { cause: error.message }),
      )
      .then(() => {
        this.#restarting = null;
        this.#restartIfReplaced();
        this.#assign();
      });
  }

  #assign(): void {
    const mayBeServed = ({ visitor }: WaitingTask): boolean =>
      visitor === null ||
      [...this.#busy.values()].filter((served) => served === visitor).length < POOL_LIMITS.readersEachVisitor;
    while (!this.#restarting && this.#busy.size < POOL_LIMITS.readers) {
      const next = this.#waiting.findIndex(mayBeServed);
      const [task] = next < 0 ? [] : this.#waiting.splice(next, 1);
      if (!task) return;
      this.#idle = this.#idle.filter((worker) => worker.isUsable);
      const worker = this.#idle.pop() ?? this.#start('reader');
      this.#busy.set(worker, task.visitor);
      task.serve(worker);
    }
  }

  #start(role: 'reader' | 'writer'): Worker {
    const worker = new Worker(this.#options.startWorker, role);
    this.#all.add(worker);
    void worker.ended.then(() => this.#all.delete(worker));
    return worker;
  }

  #logged<Result>(outcome: Result | PorchlightError): Result | 'failed' {
    if (!(outcome instanceof PorchlightError)) return outcome;
    this.#options.log('ERROR', `${outcome.message} ${outcome.nextStep}`, { code: outcome.code });
    return 'failed';
  }
}
