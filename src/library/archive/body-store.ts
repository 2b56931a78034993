import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { PorchlightError } from '../../errors/error.js';
import { sha256 } from '../../formats/digest.js';
import { asBuffer, type Sqlite } from '../../store/sqlite.js';

export interface PackedBody {
  readonly size: number;
  readonly packing: 'deflate' | 'none';
  readonly data: Uint8Array;
}

const DIGEST_PREFIX = 'sha256:';

export function bodyDigest(body: Uint8Array): string {
  return DIGEST_PREFIX + sha256(body);
}

export function packBody(body: Buffer): PackedBody {
  const deflated = deflateRawSync(body, { chunkSize: Math.max(64, body.length) });
  const size = body.length;
  return deflated.length < size ? { size, packing: 'deflate', data: deflated } : { size, packing: 'none', data: body };
}

/** Each distinct body once, compressed. */
export class BodyStore {
  readonly #db: Sqlite;

  constructor(db: Sqlite) {
    this.#db = db;
  }

  idOf(digest: string): number | null {
    return this.#db.get<{ id: number }>('SELECT id FROM bodies WHERE digest = ?', digestBytes(digest))?.id ?? null;
  }

  /** `pack` is called only for a body that is new. */
  put(digest: string, pack: () => PackedBody): number {
    const known = this.idOf(digest);
    if (known !== null) return known;
    const { size, packing, data } = pack();
    // An empty buffer is bound as NULL by some versions of the drivers.
    const sql = "INSERT INTO bodies (digest, size, packing, data) VALUES (?, ?, ?, coalesce(?, x''))";
    return this.#db.run(sql, digestBytes(digest), size, packing, data).lastRowId;
  }

  packed(digest: string): PackedBody | null {
    const sql = 'SELECT size, packing, data FROM bodies WHERE digest = ?';
    return this.#db.get<PackedBody>(sql, digestBytes(digest)) ?? null;
  }

  /** Null if it has been deleted since its capture was read. */
  read(digest: string): Buffer | null {
    const row = this.packed(digest);
    if (!row) return null;
    const data = asBuffer(row.data);
    try {
      const body = row.packing === 'none' ? data : inflateRawSync(data, { chunkSize: Math.max(64, row.size + 1) });
      if (bodyDigest(body) !== digest) throw new Error('The body does not match its digest.');
      return body;
    } catch (cause) {
      const location = this.#db.file;
      throw new PorchlightError('STORE_DAMAGED', 'A copy in the library is damaged.', { location, cause });
    }
  }

  /** Deletes the body unless a capture still refers to it. */
  release(id: number): void {
    this.#db.run('DELETE FROM bodies WHERE id = ? AND NOT EXISTS (SELECT 1 FROM captures WHERE body_id = ?)', id, id);
  }
}

function digestBytes(digest: string): Buffer {
  return Buffer.from(digest.slice(DIGEST_PREFIX.length), 'hex');
}
