import type { Endpoint } from '../../formats/host.js';
import type { Queries, Sql } from './sql.js';

export interface Pin extends Endpoint {
  readonly fingerprint: string;
  /** Null until the certificate itself has been seen, as after an import or a pin by hand. */
  readonly keyFingerprint: string | null;
  readonly firstSeen: number;
  readonly lastSeen: number;
  readonly expires: number | null;
}

const SELECT =
  'SELECT host, port, fingerprint, key_fingerprint AS "keyFingerprint", first_seen AS "firstSeen", last_seen AS "lastSeen", expires FROM pins';
const THAT_PIN = 'host = ? AND port = ? AND fingerprint = ?';

export class PinStore {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async pinFor({ host, port }: Endpoint): Promise<Pin | null> {
    return (await this.#sql.rows<Pin>(`${SELECT} WHERE host = ? AND port = ?`, host, port))[0] ?? null;
  }

  /** Stores the pin unless the endpoint has one, and gives whichever stands, so that racing first contacts agree. */
  async pinIfFirst(pin: Pin): Promise<Pin> {
    return (await insertPin(this.#sql, pin)) ? pin : ((await this.pinFor(pin)) ?? this.pinIfFirst(pin));
  }

  replacePin(pin: Pin): Promise<void> {
    return this.#sql.exclusively([], async (queries) => {
      // Looped, so that a first contact which slips in between the two steps does not win.
      do await queries.run('DELETE FROM pins WHERE host = ? AND port = ?', pin.host, pin.port);
      while (!(await insertPin(queries, pin)));
    });
  }

  /** Updates a pin's dates and key, unless it has been replaced meanwhile. */
  async refreshPin({ host, port, fingerprint, keyFingerprint, lastSeen, expires }: Pin): Promise<void> {
    const sql = `UPDATE pins SET key_fingerprint = ?, last_seen = ?, expires = ? WHERE ${THAT_PIN}`;
    await this.#sql.run(sql, keyFingerprint, lastSeen, expires, host, port, fingerprint);
  }

  async removePin({ host, port }: Endpoint, fingerprint: string): Promise<boolean> {
    return (await this.#sql.run(`DELETE FROM pins WHERE ${THAT_PIN}`, host, port, fingerprint)) > 0;
  }

  listPins(host: string | null): Promise<Pin[]> {
    if (host === null) return this.#sql.rows<Pin>(`${SELECT} ORDER BY host, port`);
    return this.#sql.rows<Pin>(`${SELECT} WHERE host = ? ORDER BY port`, host);
  }
}

/** False if the endpoint already has a pin, which is then left alone. */
export async function insertPin(queries: Queries, pin: Pin): Promise<boolean> {
  const values = [pin.host, pin.port, pin.fingerprint, pin.keyFingerprint, pin.firstSeen, pin.lastSeen, pin.expires];
  return (await queries.run('INSERT INTO pins VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING', ...values)) > 0;
}
