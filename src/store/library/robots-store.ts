import { sha256 } from '../../formats/digest.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Sqlite } from '../sqlite.js';

/** The last readable robots.txt of a site or of a user's folder. */
export interface KeptRobots {
  /** Where it was asked for. */
  readonly url: SiteUrl;
  readonly folder: string;
  /** Empty where the site has no such file. */
  readonly text: string;
  readonly readAt: number;
  /** Whether it came from a WARC file, and not from the site. */
  readonly imported: boolean;
}

/** A kept file without its text, which may be large. */
export interface RobotsStamp {
  readonly folder: string;
  readonly slot: string;
  readonly readAt: number;
  readonly digest: string;
}

const IMPORTED = 'imported';

export class RobotsStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** The site's own files, and those of one folder. */
  stamps(origin: string, folder: string): RobotsStamp[] {
    return this.#database.all(
      `SELECT folder, slot, read_at AS readAt, digest FROM kept_robots
       WHERE origin = ? AND folder IN ('/', ?) ORDER BY folder`,
      origin,
      folder,
    );
  }

  /** The text now kept in a stamp's place, with its own digest: another process may have replaced it since. */
  textOf(origin: string, { folder, slot }: RobotsStamp): { text: string; digest: string } | undefined {
    const sql = 'SELECT text, digest FROM kept_robots WHERE origin = ? AND folder = ? AND slot = ?';
    return this.#database.get(sql, origin, folder, slot);
  }

  filesOf(origin: string): KeptRobots[] {
    return this.#database
      .all<{ url: string; folder: string; text: string; readAt: number; slot: string }>(
        'SELECT url, folder, text, read_at AS readAt, slot FROM kept_robots WHERE origin = ? ORDER BY folder, read_at',
        origin,
      )
      .map(({ url, slot, ...rest }) => ({ ...rest, url: parseUrl(url), imported: slot === IMPORTED }));
  }

  /** Whether this very reading is kept, which spares a crawl a write for each page. */
  holds(file: KeptRobots): boolean {
    const { url, folder, readAt } = file;
    const isSame = (stamp: RobotsStamp): boolean =>
      stamp.folder === folder &&
      stamp.slot === slotOf(file) &&
      stamp.readAt === readAt &&
      stamp.digest === sha256(file.text);
    return this.stamps(originOf(url), folder).some(isSame);
  }

  /**
   * Keeps a file unless a later one is known, and says whether the rules changed. Anyone can write a WARC file, so an
   * imported robots.txt stands beside the one read from the site, until the site is read again.
   */
  keep(file: KeptRobots): boolean {
    const { url, folder, readAt, imported } = file;
    const [origin, slot] = [originOf(url), slotOf(file)];
    const known = this.stamps(origin, folder).filter((stamp) => stamp.folder === folder);
    const rivals = known.filter((stamp) => imported || stamp.slot === slot);
    if (rivals.some((stamp) => stamp.readAt > readAt)) return false;

    // libsql would end the text at a NUL, and lose the rules after it.
    const text = file.text.replaceAll('\0', '');
    const digest = sha256(file.text);
    const before = known.find((stamp) => stamp.slot === slot);
    const endsImport = !imported && known.some((stamp) => stamp.slot === IMPORTED);
    if (endsImport)
      this.#database.run(
        'DELETE FROM kept_robots WHERE origin = ? AND folder = ? AND slot = ?',
        origin,
        folder,
        IMPORTED,
      );
    const row = [origin, folder, slot, readAt, digest, url.href, text];
    this.#database.run('INSERT OR REPLACE INTO kept_robots VALUES (?, ?, ?, ?, ?, ?, ?)', ...row);
    return endsImport || before?.digest !== digest;
  }

  remove(origin: string, folder: string): void {
    this.#database.run('DELETE FROM kept_robots WHERE origin = ? AND folder = ?', origin, folder);
  }
}

/** On Gopher, "~name/" and "/~name/" are different selectors, and each may hold a file. */
function slotOf({ url, folder, imported }: KeptRobots): string {
  if (imported) return IMPORTED;
  return folder === '/' || url.path.startsWith('/') ? 'read' : 'read without slash';
}
