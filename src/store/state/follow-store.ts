import type { Queries, Sql } from './sql.js';

/** A followed site. Nothing of its content is stored but digests. */
export interface Follow {
  readonly url: string;
  /** Where its posts were found: the URL itself, or a log that it links to. Null until it has been read. */
  readonly source: string | null;
  /** When it was last read with success. */
  readonly readAt: number | null;
  /** When it was last asked, whatever came of it. */
  readonly askedAt: number | null;
  readonly dueAt: number;
  /** How many checks in a row have failed. */
  readonly failures: number;
  /** How many unseen posts the last check found and did not hand over. */
  readonly waiting: number;
}

const SELECT =
  'SELECT url, source, read_at AS "readAt", asked_at AS "askedAt", due_at AS "dueAt", failures, waiting FROM follows';

export const FOLLOWS_LOCK = 'follows';

/** Runs `work` as one transaction, while no other process changes what is followed. */
export function withFollows<Result>(sql: Sql, work: (store: FollowStore) => Promise<Result>): Promise<Result> {
  return sql.exclusively([FOLLOWS_LOCK], (queries) => work(new FollowStore(queries)));
}

export class FollowStore {
  readonly #queries: Queries;

  constructor(queries: Queries) {
    this.#queries = queries;
  }

  now(): Promise<number> {
    return this.#queries.now();
  }

  list(): Promise<Follow[]> {
    return this.#queries.rows<Follow>(`${SELECT} ORDER BY url`);
  }

  async get(url: string): Promise<Follow | null> {
    return (await this.#queries.rows<Follow>(`${SELECT} WHERE url = ?`, url))[0] ?? null;
  }

  async add(url: string): Promise<void> {
    await this.#queries.run('INSERT INTO follows (url) VALUES (?) ON CONFLICT DO NOTHING', url);
  }

  async remove(url: string): Promise<void> {
    await this.#queries.run('DELETE FROM follows WHERE url = ?', url);
  }

  async update({ url, source, readAt, askedAt, dueAt, failures, waiting }: Follow): Promise<void> {
    await this.#queries.run(
      'UPDATE follows SET source = ?, read_at = ?, asked_at = ?, due_at = ?, failures = ?, waiting = ? WHERE url = ?',
      ...[source, readAt, askedAt, dueAt, failures, waiting, url],
    );
  }

  /** If the new URL is followed already, the two become one. */
  async move(from: string, to: string): Promise<void> {
    const seen = new Set([...(await this.seen(to)), ...(await this.seen(from))]);
    await this.remove(to);
    await this.#queries.run('UPDATE follows SET url = ? WHERE url = ?', to, from);
    await this.saveSeen(to, seen);
  }

  /** The digests of what has been seen of a site, in the order in which they were saved. */
  async seen(url: string): Promise<Set<string>> {
    const [row] = await this.#queries.rows<{ seen: string }>('SELECT seen FROM follows WHERE url = ?', url);
    return new Set(row?.seen ? row.seen.split(' ') : []);
  }

  async saveSeen(url: string, digests: Iterable<string>): Promise<void> {
    await this.#queries.run('UPDATE follows SET seen = ? WHERE url = ?', [...digests].join(' '), url);
  }
}
