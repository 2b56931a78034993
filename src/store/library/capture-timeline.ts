import type { Reply } from '../../page/reply.js';
import type { Sqlite, SqlValue } from '../sqlite.js';
import { type BodyStore, digestOf, type PackedBody, packBody } from './body-store.js';
import {
  type Capture,
  type CapturedReply,
  type CaptureRow,
  captureFrom,
  captureKindOf,
  isSameAnswer,
  SELECT_CAPTURES,
  shortfallOf,
} from './capture.js';

export type KeptAs = 'copy' | 'version';
export type Kept = 'added' | 'unchanged' | 'ignored';

/** One moment at which a URL gave an answer. */
export interface Sighting extends CapturedReply {
  readonly at: number;
  readonly isVersion: boolean;
  readonly imported: boolean;
}

const BATCH = 500;

/** Keeps each URL's captures in order of time, with none overlapping. */
export class Timeline {
  readonly #db: Sqlite;
  readonly #bodies: BodyStore;

  constructor(db: Sqlite, bodies: BodyStore) {
    this.#db = db;
    this.#bodies = bodies;
  }

  atOrBefore(url: string, at: number): Capture | null {
    return this.#first('url = ? AND captured_at <= ? ORDER BY captured_at DESC', url, at);
  }

  contentAtOrBefore(url: string, at: number): Capture | null {
    return this.#first("url = ? AND captured_at <= ? AND kind = 'content' ORDER BY captured_at DESC", url, at);
  }

  after(url: string, at: number): Capture | null {
    return this.#first('url = ? AND captured_at > ? ORDER BY captured_at', url, at);
  }

  /** Adds a live reply at the end, even if the clock has been set back. */
  append(reply: Reply, at: number, as: KeptAs): Kept {
    const kind = captureKindOf(reply);
    const shortfall = shortfallOf(reply);
    if (!kind || (shortfall && shortfall !== 'size')) return 'ignored';
    const url = reply.url.href;
    const incomplete = shortfall ?? (reply.incomplete === 'unconfirmed' ? reply.incomplete : null);
    const answer = { url, kind, header: reply.header, digest: digestOf(reply.body), incomplete };
    const isVersion = as === 'version' && !shortfall;

    return this.#db.transaction(() => {
      const latest = this.atOrBefore(url, Number.MAX_SAFE_INTEGER);
      if (!latest && kind === 'missing') return 'ignored';
      if (latest && isVersion) this.#db.run('UPDATE captures SET is_version = 1 WHERE url = ? AND NOT is_version', url);
      if (latest && isSameAnswer(latest, answer)) {
        this.#stretch(latest, { at: Math.max(at, latest.capturedAt), isVersion });
        return 'unchanged';
      }
      const sighting = { ...answer, at: Math.max(at, (latest?.lastSeenAt ?? 0) + 1), isVersion, imported: false };
      const bodyId = this.#bodies.put(answer.digest, () => packBody(reply.body));
      const id = this.#insert(sighting, bodyId);
      if (latest && !isVersion) this.#dropCopiesBefore(id, answer);
      return 'added';
    });
  }

  /** Fits a sighting from any time into the history. Doing so twice changes nothing. Call it within a transaction. */
  merge(sighting: Sighting, pack: () => PackedBody): Kept {
    const { url, at } = sighting;
    const before = this.atOrBefore(url, at);
    if (before && isSameAnswer(before, sighting)) {
      this.#stretch(before, sighting);
      return 'unchanged';
    }
    // Dates in whole seconds can put two answers at one moment.
    if (before && (before.capturedAt === at || before.lastSeenAt === at)) {
      return this.merge({ ...sighting, at: at + 1 }, pack);
    }
    if (before && before.lastSeenAt > at) this.#split(before);
    const after = this.after(url, at);
    if (after && isSameAnswer(after, sighting)) {
      this.#stretch(after, sighting);
      return 'unchanged';
    }
    if (!before && sighting.kind === 'missing') return 'ignored';
    this.#insert(sighting, this.#bodies.put(sighting.digest, pack));
    return 'added';
  }

  /** Deletes the captures that meet an SQL condition, and the bodies that no other capture shares. Gives their number. */
  remove(condition: string, ...values: SqlValue[]): number {
    const sql = `SELECT id, body_id AS bodyId FROM captures WHERE ${condition} LIMIT ${BATCH}`;
    for (let removed = 0; ; ) {
      const rows = this.#db.all<{ id: number; bodyId: number }>(sql, ...values);
      for (const { id, bodyId } of rows) {
        this.#db.run('DELETE FROM captures WHERE id = ?', id);
        this.#bodies.release(bodyId);
      }
      removed += rows.length;
      if (rows.length < BATCH) return removed;
    }
  }

  #first(clause: string, ...values: SqlValue[]): Capture | null {
    const row = this.#db.get<CaptureRow>(`${SELECT_CAPTURES} WHERE ${clause} LIMIT 1`, ...values);
    return row ? captureFrom(row) : null;
  }

  #insert({ url, at, kind, header, incomplete, isVersion, imported }: Sighting, bodyId: number): number {
    const sql = `
      INSERT INTO captures (url, captured_at, last_seen_at, kind, header, body_id, incomplete, is_version, imported)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const flags = [Number(isVersion), Number(imported)];
    return this.#db.run(sql, url, at, at, kind, header?.raw ?? null, bodyId, incomplete, ...flags).lastRowId;
  }

  /** The last text outlasts a temporary redirect, and a disappearance until retention takes it. */
  #dropCopiesBefore(id: number, { url, kind, header }: CapturedReply): void {
    const spared = kind === 'content' || header?.status === 31 ? null : 'content';
    this.remove('url = ? AND NOT is_version AND id != ? AND kind IS NOT ?', url, id, spared);
  }

  #stretch(capture: Capture, { at, isVersion }: Pick<Sighting, 'at' | 'isVersion'>): void {
    const { id, capturedAt, lastSeenAt } = capture;
    if (at >= capturedAt && at <= lastSeenAt && (capture.isVersion || !isVersion)) return;
    const sql = 'UPDATE captures SET captured_at = ?, last_seen_at = ?, is_version = max(is_version, ?) WHERE id = ?';
    this.#db.run(sql, Math.min(capturedAt, at), Math.max(lastSeenAt, at), Number(isVersion), id);
  }

  /** The page changed and changed back, so only the two ends of this run are still known to be true. */
  #split(capture: Capture): void {
    const sql = `
      INSERT INTO captures (url, captured_at, last_seen_at, kind, header, body_id, incomplete, is_version, imported)
      SELECT url, last_seen_at, last_seen_at, kind, header, body_id, incomplete, is_version, imported
      FROM captures WHERE id = ?`;
    this.#db.run(sql, capture.id);
    this.#db.run('UPDATE captures SET last_seen_at = captured_at WHERE id = ?', capture.id);
  }
}
