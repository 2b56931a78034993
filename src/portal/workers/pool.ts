import { type Results, type StartWorker, type Task, Worker, type WorkerFailure } from './worker.js';

type PageTask = Task & { kind: 'page' };

interface WaitingTask {
  readonly visitor: string | null;
  serve(worker: Worker | null): void;
}

const STAFF_LIMITS = { readers: 4, readersEachVisitor: 2, waiting: 200 } as const;

/** The portal's workers: a few that stay and read pages from the library, and one for each job. */
export class WorkerPool {
  readonly #start: StartWorker;
  readonly #queryLimitMs: number;
  readonly #everyone = new Set<Worker>();
  readonly #busy = new Map<Worker, string | null>();
  readonly #waiting: WaitingTask[] = [];
  #idle: Worker[];
  #isClosed = false;

  constructor(start: StartWorker, queryLimitMs: number) {
    this.#start = start;
    this.#queryLimitMs = queryLimitMs;
    this.#idle = [this.#hire()];
  }

  /** No visitor gets every reader, so one whose queries are slow holds up nobody else. */
  async read(task: PageTask, visitor: string | null): Promise<Results['page'] | WorkerFailure | 'busy'> {
    if (this.#isClosed || this.#waiting.length >= STAFF_LIMITS.waiting) return 'busy';
    const worker = await new Promise<Worker | null>((serve) => {
      this.#waiting.push({ visitor, serve });
      this.#assign();
    });
    if (!worker) return 'busy';
    const result = await worker.ask(task, this.#queryLimitMs);
    this.#busy.delete(worker);
    this.#idle.push(worker);
    this.#assign();
    return result;
  }

  /** A process of its own starts with no cached robots.txt, and gives all its memory back. */
  async delegate<Asked extends Task>(task: Asked, limitMs?: number): Promise<Results[Asked['kind']] | WorkerFailure> {
    if (this.#isClosed) return 'failed';
    const worker = this.#hire();
    const result = await worker.ask(task, limitMs);
    void worker.dismiss();
    return result;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const ticket of this.#waiting.splice(0)) ticket.serve(null);
    // A reader in the middle of a query would not notice, and has nothing to save.
    await Promise.all([...this.#everyone].map((worker) => worker.dismiss(this.#busy.has(worker) ? 0 : undefined)));
  }

  #assign(): void {
    const mayBeServed = ({ visitor }: WaitingTask): boolean =>
      visitor === null ||
      [...this.#busy.values()].filter((served) => served === visitor).length < STAFF_LIMITS.readersEachVisitor;
    const next = this.#busy.size < STAFF_LIMITS.readers ? this.#waiting.findIndex(mayBeServed) : -1;
    const [ticket] = next < 0 ? [] : this.#waiting.splice(next, 1);
    if (!ticket) return;
    this.#idle = this.#idle.filter((worker) => worker.isUsable);
    const worker = this.#idle.pop() ?? this.#hire();
    this.#busy.set(worker, ticket.visitor);
    ticket.serve(worker);
  }

  #hire(): Worker {
    const worker = new Worker(this.#start);
    this.#everyone.add(worker);
    void worker.ended.then(() => this.#everyone.delete(worker));
    return worker;
  }
}
