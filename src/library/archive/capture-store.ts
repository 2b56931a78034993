import { parseUrl } from '../../formats/url.js';
import type { Reply } from '../../page/reply.js';
import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import { BodyStore } from './body-store.js';
import { type Capture, type CaptureRow, captureFrom, SELECT_CAPTURES } from './capture.js';
import { CaptureFinder, type KeepOutcome, type KeptAs, Timeline } from './timeline.js';

/** One page, or all whose URL starts with a prefix. */
export type CaptureScope = { readonly url: string } | { readonly prefix: string };

export interface CaptureTally {
  readonly pages: number;
  readonly captures: number;
  /** Of the bodies as they were served. */
  readonly bytes: number;
}

const BATCH = 500;
/** Sorts after every character of a canonical URL. */
const PAST_ANY_URL = '\x7f';

/** Cached copies and versions. Whether a page may be kept or shown is for the caller to settle. */
export class CaptureStore {
  readonly bodies: BodyStore;
  readonly timeline: Timeline;
  readonly #db: Sqlite;

  constructor(db: Sqlite) {
    this.#db = db;
    this.bodies = new BodyStore(db);
    this.timeline = new Timeline(db, this.bodies);
  }

  /** Records a reply that has just arrived. A copy replaces the copy before it; a version is added to the history. */
  keep(reply: Reply, at: number, as: KeptAs): KeepOutcome {
    return this.timeline.append(reply, at, as);
  }

  finder(mask: number): CaptureFinder {
    return new CaptureFinder(this.#db, mask);
  }

  latest(url: string): Capture | null {
    return this.timeline.atOrBefore(url, Number.MAX_SAFE_INTEGER);
  }

  /** Any capture whose body has this digest. */
  withBody(digest: string): Capture | null {
    const id = digest.startsWith('sha256:') ? this.bodies.idOf(digest) : null;
    const row = this.#db.get<CaptureRow>(`${SELECT_CAPTURES} WHERE body_id = ? AND kind = 'content' LIMIT 1`, id);
    return row ? captureFrom(row) : null;
  }

  /** The reply as it was sent. Null if another process has deleted it meanwhile. */
  replyOf({ url, header, digest, incomplete }: Capture): Reply | null {
    const body = this.bodies.read(digest);
    return body && { url: parseUrl(url), header, body, incomplete };
  }

  lastSeenUnder(prefix: string): number | null {
    const sql = 'SELECT max(last_seen_at) AS at FROM captures WHERE url BETWEEN ? AND ?';
    return this.#db.get<{ at: number | null }>(sql, ...rangeOf({ prefix }))?.at ?? null;
  }

  /** In order, a batch at a time, so the caller may delete as it goes. */
  *urls(prefix: string): Generator<string> {
    const sql = `SELECT DISTINCT url FROM captures WHERE url BETWEEN ? AND ? ORDER BY url LIMIT ${BATCH}`;
    for (let from = prefix; ; ) {
      const rows = this.#db.all<{ url: string }>(sql, from, prefix + PAST_ANY_URL);
      for (const { url } of rows) yield url;
      if (rows.length < BATCH) return;
      from = `${rows.at(-1)?.url} `;
    }
  }

  *origins(): Generator<string> {
    for (let after = ''; ; ) {
      const row = this.#db.get<{ url: string }>('SELECT url FROM captures WHERE url > ? ORDER BY url LIMIT 1', after);
      if (!row) return;
      const origin = row.url.split('/', 3).join('/');
      yield origin;
      after = `${origin}/${PAST_ANY_URL}`;
    }
  }

  count(scope: CaptureScope): CaptureTally {
    const sql = `
      SELECT count(DISTINCT url) AS pages, count(*) AS captures, total(size) AS bytes
      FROM captures CROSS JOIN bodies ON bodies.id = body_id WHERE url BETWEEN ? AND ?`;
    const { pages = 0, captures = 0, bytes = 0 } = this.#db.get<CaptureTally>(sql, ...rangeOf(scope)) ?? {};
    return { pages, captures, bytes };
  }

  /** Deletes the captures, and the bodies that no other capture shares. */
  delete(scope: CaptureScope): CaptureTally {
    const tally = this.count(scope);
    if (tally.captures > 0) this.timeline.remove('url BETWEEN ? AND ?', ...rangeOf(scope));
    return tally;
  }

  /** Deletes what imports brought of a page up to a time. Gives the number of captures. */
  deleteImported(url: string, until: number): number {
    return this.timeline.remove('url = ? AND imported AND last_seen_at <= ?', url, until);
  }

  hide(url: string, bits: number, which: 'all' | 'imported'): void {
    const sql = 'UPDATE captures SET hidden_from = hidden_from | ? WHERE url = ? AND (imported OR ?)';
    if (bits !== 0) this.#db.run(sql, bits, url, Number(which === 'all'));
  }

  revealExcept(url: string, bits: number): void {
    const sql = 'UPDATE captures SET hidden_from = hidden_from & ? WHERE url = ? AND hidden_from & ~?';
    this.#db.run(sql, bits, url, bits);
  }

  lastHiddenUnder(prefix: string): number | null {
    const sql = 'SELECT max(last_seen_at) AS at FROM captures WHERE url BETWEEN ? AND ? AND hidden_from';
    return this.#db.get<{ at: number | null }>(sql, ...rangeOf({ prefix }))?.at ?? null;
  }
}

function rangeOf(scope: CaptureScope): SqlValue[] {
  return 'url' in scope ? [scope.url, scope.url] : [scope.prefix, scope.prefix + PAST_ANY_URL];
}
