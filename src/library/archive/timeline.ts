import type { Reply } from '../../page/reply.js';
import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import { type BodyStore, bodyDigest, type PackedBody, packBody } from './body-store.js';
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
export type KeepOutcome = 'added' | 'unchanged' | 'ignored';

/** One moment at which a URL gave an answer. */
export interface TimedReply extends CapturedReply {
  readonly at: number;
  readonly isVersion: boolean;
  readonly imported: boolean;
  readonly hiddenFrom: number;
}

const BATCH = 500;
const ANSWER_COLUMNS = 'kind, header, body_id, incomplete, is_version, imported, hidden_from';
const INSERT_CAPTURE = `INSERT INTO captures (url, captured_at, last_seen_at, ${ANSWER_COLUMNS})`;

/** Finds captures by time. Those with any of the `hiddenFrom` bits in `mask` do not exist for it. */
export class CaptureFinder {
  readonly #db: Sqlite;
  readonly #select: string;

  constructor(db: Sqlite, mask = 0) {
    this.#db = db;
    this.#select = `${SELECT_CAPTURES} WHERE NOT hidden_from & ${mask}`;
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

  /** Newest first. */
  history(url: string): Capture[] {
    return this.#db.all<CaptureRow>(`${this.#select} AND url = ? ORDER BY captured_at DESC`, url).map(captureFrom);
  }

  #first(clause: string, ...values: SqlValue[]): Capture | null {
    const row = this.#db.get<CaptureRow>(`${this.#select} AND ${clause} LIMIT 1`, ...values);
    return row ? captureFrom(row) : null;
  }
}

/** Keeps each URL's captures in order of time, with none overlapping. */
export class Timeline extends CaptureFinder {
  readonly #db: Sqlite;
  readonly #bodies: BodyStore;

  constructor(db: Sqlite, bodies: BodyStore) {
    super(db);
    this.#db = db;
    this.#bodies = bodies;
  }

  /** Adds a live reply at the end, even if the clock has been set back. */
  append(reply: Reply, at: number, as: KeptAs): KeepOutcome {
    const kind = captureKindOf(reply);
    const shortfall = shortfallOf(reply);
    if (!kind || (shortfall && shortfall !== 'size')) return 'ignored';
    const url = reply.url.href;
    const incomplete = shortfall ?? (reply.incomplete === 'unconfirmed' ? reply.incomplete : null);
    const answer = { url, kind, header: reply.header, digest: bodyDigest(reply.body), incomplete };
    const isVersion = as === 'version' && !shortfall;

    const latest = this.atOrBefore(url, Number.MAX_SAFE_INTEGER);
    if (!latest && kind === 'missing') return 'ignored';
    if (latest && isVersion) this.#db.run('UPDATE captures SET is_version = 1 WHERE url = ? AND NOT is_version', url);
    if (latest && isSameAnswer(latest, answer)) {
      this.#stretch(latest, { at: Math.max(at, latest.capturedAt), isVersion });
      // To read a page again frees it of a robots.txt that has gone missing.
      if (latest.hiddenFrom) this.#db.run('UPDATE captures SET hidden_from = 0 WHERE id = ?', latest.id);
      return 'unchanged';
    }
    const capturedAt = Math.max(at, (latest?.lastSeenAt ?? 0) + 1);
    const sighting = { ...answer, at: capturedAt, isVersion, imported: false, hiddenFrom: 0 };
    const id = this.#insert(sighting, () => packBody(reply.body));
    if (latest && !isVersion) this.#dropCopiesBefore(id, answer);
    return 'added';
  }

  /** Fits a sighting from any time into the history. Doing so twice changes nothing. */
  merge(sighting: TimedReply, pack: () => PackedBody): KeepOutcome {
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
    this.#insert(sighting, pack);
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

  #insert(sighting: TimedReply, pack: () => PackedBody): number {
    const { url, at, kind, header, digest, incomplete, isVersion, imported, hiddenFrom } = sighting;
    const bodyId = this.#bodies.put(digest, pack);
    const sql = `${INSERT_CAPTURE} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const flags = [Number(isVersion), Number(imported), hiddenFrom];
    return this.#db.run(sql, url, at, at, kind, header?.raw ?? null, bodyId, incomplete, ...flags).lastRowId;
  }

  /** The last text outlasts a temporary redirect, and a disappearance until retention takes it. */
  #dropCopiesBefore(id: number, { url, kind, header }: CapturedReply): void {
    const spared = kind === 'content' || header?.status === 31 ? null : 'content';
    this.remove('url = ? AND NOT is_version AND id != ? AND kind IS NOT ?', url, id, spared);
  }

  #stretch(capture: Capture, { at, isVersion }: Pick<TimedReply, 'at' | 'isVersion'>): void {
    const { id, capturedAt, lastSeenAt } = capture;
    if (at >= capturedAt && at <= lastSeenAt && (capture.isVersion || !isVersion)) return;
    const sql = 'UPDATE captures SET captured_at = ?, last_seen_at = ?, is_version = max(is_version, ?) WHERE id = ?';
    this.#db.run(sql, Math.min(capturedAt, at), Math.max(lastSeenAt, at), Number(isVersion), id);
  }

  /** The page changed and changed back, so only the two ends of this run are still known to be true. */
  #split(capture: Capture): void {
    const lastSighting = `SELECT url, last_seen_at, last_seen_at, ${ANSWER_COLUMNS} FROM captures WHERE id = ?`;
    this.#db.run(`${INSERT_CAPTURE} ${lastSighting}`, capture.id);
    this.#db.run('UPDATE captures SET last_seen_at = captured_at WHERE id = ?', capture.id);
  }
}
