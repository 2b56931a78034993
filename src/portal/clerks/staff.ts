import { Clerk, type Mishap, type Results, type StartClerk, type Task } from './clerk.js';

type PageTask = Task & { kind: 'page' };

interface Ticket {
  readonly visitor: string | null;
  serve(clerk: Clerk | null): void;
}

const STAFF_LIMITS = { readers: 4, readersEachVisitor: 2, waiting: 200 } as const;

/** The portal's clerks: a few that stay and read pages from the library, and one for each job. */
export class Staff {
  readonly #start: StartClerk;
  readonly #queryLimitMs: number;
  readonly #everyone = new Set<Clerk>();
  readonly #busy = new Map<Clerk, string | null>();
  readonly #waiting: Ticket[] = [];
  #idle: Clerk[];
  #isClosed = false;

  constructor(start: StartClerk, queryLimitMs: number) {
    this.#start = start;
    this.#queryLimitMs = queryLimitMs;
    this.#idle = [this.#hire()];
  }

  /** No visitor gets every reader, so one whose queries are slow holds up nobody else. */
  async read(task: PageTask, visitor: string | null): Promise<Results['page'] | Mishap | 'busy'> {
    if (this.#isClosed || this.#waiting.length >= STAFF_LIMITS.waiting) return 'busy';
    const clerk = await new Promise<Clerk | null>((serve) => {
      this.#waiting.push({ visitor, serve });
      this.#assign();
    });
    if (!clerk) return 'busy';
    const result = await clerk.ask(task, this.#queryLimitMs);
    this.#busy.delete(clerk);
    this.#idle.push(clerk);
    this.#assign();
    return result;
  }

  /** A process of its own starts with no cached robots.txt, and gives all its memory back. */
  async delegate<Asked extends Task>(task: Asked, limitMs?: number): Promise<Results[Asked['kind']] | Mishap> {
    if (this.#isClosed) return 'failed';
    const clerk = this.#hire();
    const result = await clerk.ask(task, limitMs);
    void clerk.dismiss();
    return result;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const ticket of this.#waiting.splice(0)) ticket.serve(null);
    // A reader in the middle of a query would not notice, and has nothing to save.
    await Promise.all([...this.#everyone].map((clerk) => clerk.dismiss(this.#busy.has(clerk) ? 0 : undefined)));
  }

  #assign(): void {
    const mayBeServed = ({ visitor }: Ticket): boolean =>
      visitor === null ||
      [...this.#busy.values()].filter((served) => served === visitor).length < STAFF_LIMITS.readersEachVisitor;
    const next = this.#busy.size < STAFF_LIMITS.readers ? this.#waiting.findIndex(mayBeServed) : -1;
    const [ticket] = next < 0 ? [] : this.#waiting.splice(next, 1);
    if (!ticket) return;
    this.#idle = this.#idle.filter((clerk) => clerk.isUsable);
    const clerk = this.#idle.pop() ?? this.#hire();
    this.#busy.set(clerk, ticket.visitor);
    ticket.serve(clerk);
  }

  #hire(): Clerk {
    const clerk = new Clerk(this.#start);
    this.#everyone.add(clerk);
    void clerk.ended.then(() => this.#everyone.delete(clerk));
    return clerk;
  }
}
