import { DAY_MS } from '../../formats/time.js';
import { placeholders, type Queries, type Sql } from './sql.js';

/** What is known of the traffic to one host name or address. */
export interface Ledger {
  /** The turns booked, earliest first: those to come, and the latest that has passed. */
  readonly turns: readonly number[];
  /** When the gap after the last turn ends, and the ledger can soon be thrown away. */
  readonly mattersUntil: number;
  /** When the latest requests went, oldest first. */
  readonly sent: readonly number[];
  /** Requests in flight, each with the time after which its process counts as dead. */
  readonly leases: Readonly<Record<string, number>>;
}

export interface Traffic {
  readonly now: number;
  /** When the longest hold on any of the lanes ends; 0 if there is none. */
  readonly heldUntil: number;
  /** In the order of the names asked for. */
  readonly ledgers: readonly Ledger[];
}

export interface Booking<Answer> {
  readonly answer: Answer;
  /** The ledgers to save, if any changed. */
  readonly ledgers?: readonly Ledger[];
}

export interface Hold {
  readonly host: string;
  readonly endsAt: number;
  /** How many 44s in a row led to it. */
  readonly strikes: number;
}

/** The part of the store that a request needs. */
export type Pacing = Pick<PacingStore, 'bookLanes' | 'holdOn' | 'placeHold' | 'forgiveStrikes'>;

const EMPTY_LEDGER: Ledger = { turns: [], mattersUntil: 0, sent: [], leases: {} };
/** Rows tell which hosts were visited, so they go once they can no longer matter. */
const LEDGER_KEPT_MS = 10 * 60_000;
const STRIKES_KEPT_MS = 7 * DAY_MS;
const SAVE_LANE = `INSERT INTO lanes VALUES (?, ?, ?) ON CONFLICT (name)
                   DO UPDATE SET ledger = excluded.ledger, idle_at = excluded.idle_at`;
const SAVE_HOLD = `INSERT INTO holds VALUES (?, ?, ?, ?) ON CONFLICT (name)
                   DO UPDATE SET host = excluded.host, ends_at = excluded.ends_at, strikes = excluded.strikes`;

export class PacingStore {
  readonly #sql: Sql;
  #sweptAt = 0;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** Lets `decide` read and rewrite the lanes' ledgers while no other process can. */
  async bookLanes<Answer>(lanes: readonly string[], decide: (traffic: Traffic) => Booking<Answer>): Promise<Answer> {
    await this.#sweepNowAndThen();
    return this.#sql.exclusively(lanes, async (queries) => {
      const select = `SELECT name, ledger FROM lanes WHERE name IN (${placeholders(lanes)})`;
      const rows = await queries.rows<{ name: string; ledger: string }>(select, ...lanes);
      const { endsAt: heldUntil } = await longestHold(queries, lanes);
      const now = await queries.now();
      const saved = new Map(rows.map(({ name, ledger }) => [name, byClockNow(JSON.parse(ledger), now)]));
      const before = lanes.map((lane) => saved.get(lane) ?? EMPTY_LEDGER);
      // Saved even if nothing is booked, or a ledger from before the clock was set back would never grow older.
      const wasShifted = before.some((ledger) => 'isShifted' in ledger);
      const { answer, ledgers = wasShifted ? before : [] } = decide({ now, heldUntil, ledgers: before });
      for (const [index, ledger] of ledgers.entries()) {
        const text = JSON.stringify({ ...ledger, isShifted: undefined, savedAt: now });
        await queries.run(SAVE_LANE, lanes[index] ?? '', text, Math.max(now, ledger.mattersUntil) + LEDGER_KEPT_MS);
      }
      return answer;
    });
  }

  /** The milliseconds left of the longest hold on these names, and whether a 44 is on their record. */
  async holdOn(names: readonly string[]): Promise<{ leftMs: number; onRecord: boolean }> {
    const { endsAt, strikes } = await longestHold(this.#sql, names);
    return { leftMs: endsAt && Math.max(0, endsAt - (await this.#sql.now())), onRecord: strikes > 0 };
  }

  /** Holds a host and its addresses for as long as `lengthMs` says, and gives the milliseconds left. */
  placeHold(host: string, names: readonly string[], lengthMs: (strikes: number) => number): Promise<number> {
    return this.#sql.exclusively(names, async (queries) => {
      const before = await longestHold(queries, names);
      const now = await queries.now();
      // Requests that were already in flight bring 44s of their own, which are no new offence.
      const strikes = before.strikes + (before.endsAt > now ? 0 : 1);
      const endsAt = Math.max(before.endsAt, now + lengthMs(strikes));
      for (const name of names) await queries.run(SAVE_HOLD, name, host, endsAt, strikes);
      return endsAt - now;
    });
  }

  /** Forgets the 44s of holds that have ended. */
  async forgiveStrikes(names: readonly string[]): Promise<void> {
    const now = await this.#sql.now();
    await this.#sql.run(`DELETE FROM holds WHERE ends_at <= ? AND name IN (${placeholders(names)})`, now, ...names);
  }

  async activeHolds(): Promise<Hold[]> {
    return this.#sql.rows<Hold>(
      'SELECT host, max(ends_at) AS "endsAt", max(strikes) AS strikes FROM holds WHERE ends_at > ? GROUP BY host ORDER BY host',
      await this.#sql.now(),
    );
  }

  /** Clears one host's holds, or all. Gives the number of hosts that were held. */
  async clearHolds(host: string | null): Promise<number> {
    const held = (await this.activeHolds()).filter((hold) => host === null || hold.host === host);
    if (host === null) await this.#sql.run('DELETE FROM holds');
    else await this.#sql.run('DELETE FROM holds WHERE host = ? OR name = ?', host, host);
    return held.length;
  }

  async #sweepNowAndThen(): Promise<void> {
    if (this.#sweptAt > 0 && performance.now() - this.#sweptAt < 60_000) return;
    this.#sweptAt = performance.now();
    const now = await this.#sql.now();
    await this.#sql.run('DELETE FROM lanes WHERE idle_at < ?', now);
    await this.#sql.run('DELETE FROM robots_reads WHERE idle_at < ?', now);
    await this.#sql.run('DELETE FROM holds WHERE ends_at < ?', now - STRIKES_KEPT_MS);
  }
}

/** A ledger that was saved at a time still to come shows that the clock was set back. It counts as saved just now. */
function byClockNow(ledger: Ledger & { savedAt?: number }, now: number): Ledger & { isShifted?: true } {
  const jump = (ledger.savedAt ?? ledger.sent.at(-1) ?? now) - now;
  if (jump <= 0) return ledger;
  const shift = (at: number): number => at - jump;
  return {
    turns: ledger.turns.map(shift),
    mattersUntil: shift(ledger.mattersUntil),
    sent: ledger.sent.map(shift),
    leases: Object.fromEntries(Object.entries(ledger.leases).map(([id, endsAt]) => [id, shift(endsAt)])),
    isShifted: true,
  };
}

async function longestHold(queries: Queries, names: readonly string[]): Promise<Omit<Hold, 'host'>> {
  const [row] = await queries.rows<{ ends_at: number | null; strikes: number | null }>(
    `SELECT max(ends_at) AS ends_at, max(strikes) AS strikes FROM holds WHERE name IN (${placeholders(names)})`,
    ...names,
  );
  return { endsAt: row?.ends_at ?? 0, strikes: row?.strikes ?? 0 };
}
