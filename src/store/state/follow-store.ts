import { placeholders, type Queries, type Sql } from './sql.js';

/** A followed site. Nothing of its content is stored but the URLs of its logs, dates and digests. */
export interface Follow {
  readonly url: string;
  readonly logs: readonly KnownLog[];
  /** The posts that were found and have not been delivered. */
  readonly waiting: readonly WaitingPost[];
  readonly untold: readonly UntoldWarning[];
  /** When it was first read with success, and last. */
  readonly startedAt: number | null;
  readonly readAt: number | null;
  /** When it was last asked, whatever came of it. */
  readonly askedAt: number | null;
  readonly dueAt: number;
  /** How many checks in a row have failed. */
  readonly failures: number;
  /** When it was last searched for logs, and how many searches in a row could not be finished. */
  readonly searchedAt: number | null;
  readonly unfinishedSearches: number;
}

/** A reason why posts may have been missed, of which the person has not been told yet. */
export type UntoldWarning = 'gap' | 'readLate' | 'neighbour' | 'moreLogs';

export interface KnownLog {
  readonly url: string;
  /** The date of its latest post. Null if it is only watched. */
  readonly newest: number | null;
  /** It is over the usual cap on a reply. */
  readonly isLarge?: boolean;
  /** The page of the present year or month (from 0), if its own page only lists such pages. */
  readonly yearPage?: { readonly url: string; readonly year: number; readonly month?: number };
  /** Set until a log from schema 2 is read: a link that was stored, and is dated before this, has been seen. */
  readonly linksSeenAt?: number | null;
}

export interface WaitingPost {
  readonly keys: readonly string[];
  readonly updated: number | null;
  /** The URL of the log that lists it, and the year and any month (from 0) of its page there. */
  readonly log: string;
  readonly year?: number;
  readonly month?: number;
}

/** A post that was given. Until that is confirmed, `claim` names the call that is giving it. */
export interface PostDelivery {
  readonly at: number;
  readonly claim: string | null;
}

type JsonField = 'logs' | 'waiting' | 'untold';
type FollowRow = Omit<Follow, JsonField> & Record<JsonField, string>;

const SELECT = `SELECT url, logs, unseen AS waiting, untold, started_at AS "startedAt", read_at AS "readAt",
  asked_at AS "askedAt", due_at AS "dueAt", failures, searched_at AS "searchedAt",
  unfinished_searches AS "unfinishedSearches" FROM follows`;
/** Digests of what has left a log are kept too, so that a feed which is empty for a day does not repeat itself. */
const MAX_DIGESTS = 250_000;
const DIGESTS_PER_STATEMENT = 200;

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

  async list(): Promise<Follow[]> {
    return (await this.#queries.rows<FollowRow>(`${SELECT} ORDER BY url`)).map(followOf);
  }

  async get(url: string): Promise<Follow | null> {
    return (await this.#queries.rows<FollowRow>(`${SELECT} WHERE url = ?`, url)).map(followOf)[0] ?? null;
  }

  async add(url: string): Promise<void> {
    await this.#queries.run('INSERT INTO follows (url) VALUES (?) ON CONFLICT DO NOTHING', url);
  }

  async remove(url: string): Promise<void> {
    await this.#queries.run('DELETE FROM follows WHERE url = ?', url);
    await this.#queries.run('DELETE FROM deliveries WHERE site = ?', url);
  }

  async update(follow: Follow): Promise<void> {
    const { url, logs, waiting, untold, startedAt, readAt, askedAt, dueAt, failures } = follow;
    await this.#queries.run(
      `UPDATE follows SET logs = ?, unseen = ?, untold = ?, started_at = ?, read_at = ?, asked_at = ?, due_at = ?,
        failures = ?, searched_at = ?, unfinished_searches = ? WHERE url = ?`,
      ...[JSON.stringify(logs), JSON.stringify(waiting), JSON.stringify(untold), startedAt, readAt, askedAt, dueAt],
      ...[failures, follow.searchedAt, follow.unfinishedSearches, url],
    );
  }

  /** If the new URL is followed already, the two become one. */
  async move(from: string, to: string): Promise<void> {
    await this.addSeen(from, await this.seen(to));
    await this.#queries.run('DELETE FROM follows WHERE url = ?', to);
    await this.#queries.run('UPDATE follows SET url = ? WHERE url = ?', to, from);
    await this.#queries.run('UPDATE deliveries SET site = ? WHERE site = ?', to, from);
  }

  /** The digests of what has been seen of a site, those that were met longest ago first. */
  async seen(url: string): Promise<Set<string>> {
    const [row] = await this.#queries.rows<{ seen: string }>('SELECT seen FROM follows WHERE url = ?', url);
    return new Set(row?.seen ? row.seen.split(' ') : []);
  }

  async addSeen(url: string, digests: Iterable<string>): Promise<void> {
    const seen = await this.seen(url);
    for (const digest of digests) {
      seen.delete(digest);
      seen.add(digest);
    }
    await this.#queries.run('UPDATE follows SET seen = ? WHERE url = ?', [...seen].slice(-MAX_DIGESTS).join(' '), url);
  }

  /** For those of the digests that belong to a post which was given, from any site. */
  async deliveriesOf(digests: readonly string[]): Promise<Map<string, PostDelivery>> {
    const found = new Map<string, PostDelivery>();
    for (const some of inGroups(digests)) {
      const select = `SELECT digest, given_at AS "at", claim FROM deliveries WHERE digest IN (${placeholders(some)})`;
      for (const row of await this.#queries.rows<PostDelivery & { digest: string }>(select, ...some))
        found.set(row.digest, row);
    }
    return found;
  }

  async claim(claim: string, site: string, digests: readonly string[]): Promise<void> {
    const now = await this.now();
    for (const some of inGroups(digests)) {
      await this.#queries.run(
        `INSERT INTO deliveries VALUES ${some.map(() => '(?, ?, ?, ?)').join(', ')} ON CONFLICT DO NOTHING`,
        ...some.flatMap((digest) => [digest, site, now, claim]),
      );
    }
  }

  claims(): Promise<{ claim: string; at: number }[]> {
    return this.#queries.rows('SELECT DISTINCT claim, given_at AS "at" FROM deliveries WHERE claim IS NOT NULL');
  }

  async confirmClaim(claim: string): Promise<void> {
    await this.#queries.run('UPDATE deliveries SET claim = NULL WHERE claim = ?', claim);
  }

  async dropClaim(claim: string): Promise<void> {
    await this.#queries.run('DELETE FROM deliveries WHERE claim = ?', claim);
  }

  async forgetDeliveries(before: number): Promise<void> {
    await this.#queries.run('DELETE FROM deliveries WHERE given_at < ?', before);
  }
}

function followOf({ logs, waiting, untold, ...rest }: FollowRow): Follow {
  return { ...rest, logs: JSON.parse(logs), waiting: JSON.parse(waiting), untold: JSON.parse(untold) };
}

function* inGroups(digests: readonly string[]): Generator<string[]> {
  for (let at = 0; at < digests.length; at += DIGESTS_PER_STATEMENT)
    yield digests.slice(at, at + DIGESTS_PER_STATEMENT);
}
