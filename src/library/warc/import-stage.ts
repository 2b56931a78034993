import type { Incomplete } from '../../page/reply.js';
import { IN_MEMORY, Sqlite, type SqlValue } from '../../store/sqlite.js';
import { BodyStore } from '../archive/body-store.js';
import type { CaptureKind } from '../archive/capture.js';

/** One record of a file that is being imported. */
export interface StagedRecord {
  /** Its place in the file. */
  readonly record: number;
  readonly url: string;
  readonly at: number;
  /** `gone` is a 52. For a robots.txt, `refused` is any other lasting failure, and `unreadable` a temporary one or damage. */
  readonly kind: CaptureKind | 'revisit' | 'gone' | 'prompt' | 'refused' | 'unreadable';
  readonly header: Uint8Array | ArrayBuffer | null;
  readonly digest: string;
  readonly incomplete: Incomplete | null;
  readonly keptAs: 'copy' | 'version' | 'rules';
  /** For a robots.txt, the origin and folder that it speaks for. */
  readonly rulesFor: string | null;
  /** How revisits name it; or, for a revisit, how it names its original. */
  readonly recordId: string | null;
  readonly payloadDigest: string | null;
  /** For a revisit, the URL of its original, and when that was captured. */
  readonly originalUrl: string | null;
  readonly originalAt: number | null;
}

const COLUMNS = [
  'record',
  'url',
  'at',
  'kind',
  'header',
  'digest',
  'incomplete',
  'keptAs',
  'rulesFor',
  'recordId',
  'payloadDigest',
  'originalUrl',
  'originalAt',
] as const;
const INSERT = `INSERT OR REPLACE INTO staged VALUES (${COLUMNS.map(() => '?').join(', ')})`;
const BATCH = 500;

// SQLite keeps temporary tables in a file that has no name, so not even kill -9 leaves it behind.
const SCHEMA = `
PRAGMA temp_store = FILE;
CREATE TEMP TABLE bodies (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, size INTEGER, packing TEXT, data BLOB);
CREATE TEMP TABLE staged (record INTEGER PRIMARY KEY, ${COLUMNS.slice(1).join(', ')});
CREATE INDEX robots_files ON staged (rulesFor, at) WHERE rulesFor IS NOT NULL;
CREATE INDEX revisits ON staged (record) WHERE kind = 'revisit';
CREATE INDEX notices ON staged (url, kind, at) WHERE kind IN ('gone', 'prompt');
BEGIN;`;

/** A file's records, set down on disk so that they can be judged as a whole and taken in order, in flat memory. */
export class ImportStage {
  readonly bodies: BodyStore;
  readonly #db = Sqlite.open(IN_MEMORY, []);

  constructor() {
    this.#db.exec(SCHEMA);
    this.bodies = new BodyStore(this.#db);
  }

  /** Replaces what was staged for the same record. */
  put(staged: StagedRecord): void {
    const values = COLUMNS.map((column) => staged[column]);
    this.#db.run(INSERT, ...values.map((value) => (value instanceof ArrayBuffer ? new Uint8Array(value) : value)));
  }

  /** Call it once the whole file is staged: that is quicker than keeping order all along. Gives the number of records. */
  sort(): number {
    this.#db.exec('CREATE INDEX in_order ON staged (url, at, record)');
    if (this.#db.get("SELECT 1 FROM staged WHERE kind = 'revisit' LIMIT 1")) {
      this.#db.exec(`
        CREATE INDEX by_id ON staged (recordId) WHERE kind != 'revisit';
        CREATE INDEX by_payload ON staged (payloadDigest, url) WHERE kind != 'revisit';`);
    }
    return this.#db.get<{ total: number }>('SELECT count(*) AS total FROM staged')?.total ?? 0;
  }

  revisits(): Generator<StagedRecord[]> {
    return this.#batches("kind = 'revisit' AND record > ? ORDER BY record", [0], ({ record }) => [record]);
  }

  /** By URL, then by time. */
  inOrder(): Generator<StagedRecord[]> {
    const clause = '(url, at, record) > (?, ?, ?) ORDER BY url, at, record';
    return this.#batches(clause, ['', 0, 0], ({ url, at, record }) => [url, at, record]);
  }

  /** The response that a revisit repeats: the one that it names, or else one with its payload, at its own URL if possible. */
  originalOf({ url, recordId, payloadDigest }: StagedRecord): StagedRecord | undefined {
    const find = (clause: string, ...values: SqlValue[]): StagedRecord | undefined =>
      this.#db.get(`SELECT * FROM staged WHERE kind != 'revisit' AND ${clause} LIMIT 1`, ...values);
    return (
      find('recordId = ?', recordId) ??
      find('payloadDigest = ? AND url = ?', payloadDigest, url) ??
      find('payloadDigest = ?', payloadDigest)
    );
  }

  /** When the URL last answered with a 52, or with a prompt. */
  lastNotice(url: string, kind: 'gone' | 'prompt'): number | null {
    const sql = "SELECT max(at) AS at FROM staged WHERE kind IN ('gone', 'prompt') AND url = ? AND kind = ?";
    return this.#db.get<{ at: number | null }>(sql, url, kind)?.at ?? null;
  }

  /** The record of a URL that is closest to a time. */
  nearest(url: string, at: number): StagedRecord | undefined {
    return this.#db.get('SELECT * FROM staged WHERE url = ? ORDER BY abs(at - ?) LIMIT 1', url, at);
  }

  *robotsPlaces(): Generator<string> {
    const sql = 'SELECT rulesFor AS place FROM staged WHERE rulesFor > ? ORDER BY rulesFor LIMIT 1';
    for (let row = this.#db.get<{ place: string }>(sql, ''); row; row = this.#db.get(sql, row.place)) yield row.place;
  }

  /** Oldest first. */
  robotsFiles(place: string): StagedRecord[] {
    return this.#db.all('SELECT * FROM staged WHERE rulesFor = ? ORDER BY at', place);
  }

  close(): void {
    this.#db.close();
  }

  *#batches(clause: string, first: SqlValue[], keyOf: (last: StagedRecord) => SqlValue[]): Generator<StagedRecord[]> {
    for (let after = first; ; ) {
      const batch = this.#db.all<StagedRecord>(`SELECT * FROM staged WHERE ${clause} LIMIT ${BATCH}`, ...after);
      const last = batch.at(-1);
      if (!last) return;
      yield batch;
      after = keyOf(last);
    }
  }
}
