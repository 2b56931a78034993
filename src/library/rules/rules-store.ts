import { LRUCache } from 'lru-cache';
import { sha256 } from '../../formats/digest.js';
import { parseRobots, type RobotsGroup } from '../../formats/robots.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { type FolderRules, ruleFoldersOf } from '../../gate/consent.js';
import type { Sqlite } from '../../store/sqlite.js';

/** What a site or a user's folder answered when it was asked for its robots.txt. */
export interface RulesReading {
  readonly url: SiteUrl;
  readonly folder: string;
  readonly text: string;
  readonly readAt: number;
  /** Whether it came from a WARC file, and not from the site. */
  readonly imported: boolean;
  /** For an imported one: when a later record found the file missing. */
  readonly missingSince?: number | null;
}

/** The last real robots.txt of a folder. It has no groups where none was ever seen. */
export interface KeptRules extends FolderRules {
  readonly slot: string;
  readonly url: string;
  readonly text: string;
  readonly digest: string;
  readonly readAt: number;
  /** When the site first answered without it. Null while it is in force. */
  readonly missingSince: number | null;
}

type ParsedText = Pick<KeptRules, 'text' | 'digest' | 'groups'>;

/** The slot of a file that came from a WARC file. It stands beside the one that was read from the site. */
export const IMPORTED = 'imported';
/** The slot of a note that an imported file's robots.txt could not be read. The next reading clears it. */
const UNREADABLE = 'unreadable';
const MAX_PARSED_CHARACTERS = 4 * 2 ** 20;

export class RulesStore {
  readonly #database: Sqlite;
  /** By digest, so that a change made by another process is seen at once. */
  readonly #parsed = new LRUCache<string, ParsedText>({
    maxSize: MAX_PARSED_CHARACTERS,
    sizeCalculation: ({ text }) => Math.min(text.length + 256, MAX_PARSED_CHARACTERS),
  });

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** The files of the URL's site, and of the user's folder that it is in. */
  at(url: SiteUrl): KeptRules[] {
    return ruleFoldersOf(url).flatMap((folder) => this.of(originOf(url), folder));
  }

  of(origin: string, folder: string): KeptRules[] {
    const sql = `SELECT slot, url, digest, read_at AS readAt, missing_since AS missingSince
                 FROM kept_robots WHERE origin = ? AND folder = ? AND slot != '${UNREADABLE}' ORDER BY read_at`;
    const rows = this.#database.all<Omit<KeptRules, 'folder' | 'text' | 'groups'>>(sql, origin, folder);
    const loadText = (slot: string): ParsedText | undefined => {
      const select = 'SELECT text, digest FROM kept_robots WHERE origin = ? AND folder = ? AND slot = ?';
      const row = this.#database.get<{ text: string; digest: string }>(select, origin, folder, slot);
      return row && this.#parse(row.text, row.digest);
    };
    return rows.flatMap((row) => {
      const parsed = this.#parsed.get(row.digest) ?? loadText(row.slot);
      return parsed ? { ...row, folder, ...parsed } : [];
    });
  }

  has(origin: string, folder: string): boolean {
    const sql = `SELECT 1 FROM kept_robots WHERE origin = ? AND folder = ? AND slot != '${UNREADABLE}'`;
    return this.#database.get(sql, origin, folder) !== undefined;
  }

  foldersOf(origin: string): string[] {
    const sql = 'SELECT DISTINCT folder FROM kept_robots WHERE origin = ? ORDER BY folder';
    return this.#database.all<{ folder: string }>(sql, origin).map(({ folder }) => folder);
  }

  /** A reading in the form in which it would be kept. The text of anything but a robots.txt is dropped. */
  fromReading({ url, folder, text, readAt, imported, missingSince = null }: RulesReading): KeptRules {
    // libsql would end the text at a NUL, and lose the rules after it.
    const parsed = this.#parse(text.replaceAll('\0', ''), sha256(text));
    // On Gopher, "~name/" and "/~name/" are different selectors, and each may hold a file.
    const slot = imported ? IMPORTED : folder === '/' || url.path.startsWith('/') ? 'read' : 'read without slash';
    const content = parsed.groups.length > 0 ? parsed : this.#parse('', sha256(''));
    return { slot, url: url.href, folder, readAt, missingSince, ...content };
  }

  /** Puts these in the place of all that is kept for the folder. */
  save(origin: string, folder: string, files: readonly KeptRules[]): void {
    const remove = `DELETE FROM kept_robots WHERE origin = ? AND folder = ?
                    AND slot || digest NOT IN (SELECT value FROM json_each(?))`;
    this.#database.run(remove, origin, folder, JSON.stringify(files.map(({ slot, digest }) => slot + digest)));
    for (const { slot, readAt, digest, url, text, missingSince } of files) {
      const insert = `INSERT INTO kept_robots VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                      SET read_at = excluded.read_at, url = excluded.url, missing_since = excluded.missing_since`;
      this.#database.run(insert, origin, folder, slot, readAt, digest, url, text, missingSince);
    }
  }

  markUnreadable(origin: string, folder: string, since: number): void {
    const sql = "INSERT OR IGNORE INTO kept_robots VALUES (?, ?, ?, ?, '', '', '', NULL)";
    this.#database.run(sql, origin, folder, UNREADABLE, since);
  }

  unreadableSince(origin: string, folder: string): number | undefined {
    const sql = 'SELECT read_at AS since FROM kept_robots WHERE origin = ? AND folder = ? AND slot = ?';
    return this.#database.get<{ since: number }>(sql, origin, folder, UNREADABLE)?.since;
  }

  #parse(text: string, digest: string): ParsedText {
    const parsed = this.#parsed.get(digest) ?? { text, digest, groups: realGroupsOf(text) };
    this.#parsed.set(digest, parsed);
    return parsed;
  }
}

/** None for a text that is no robots.txt, such as a parked page. A sentence that begins with "Allow" does not make it one. */
export function realGroupsOf(text: string): readonly RobotsGroup[] {
  const groups = parseRobots(text);
  const isReal = groups.some(
    ({ agents, disallows, crawlDelaySeconds }) => agents.length + disallows.length > 0 || crawlDelaySeconds !== null,
  );
  return isReal ? groups : [];
}

/** What is kept for a folder after one more reading. Only a real file takes the place of a real file. */
export function afterReading(kept: readonly KeptRules[], reading: KeptRules, now: number): readonly KeptRules[] {
  const isImport = reading.slot === IMPORTED;
  const isReal = (file: KeptRules): boolean => file.groups.length > 0;
  // A time still to come shows only that the clock has been set back since. A WARC file's dates are not this clock's.
  const isLater = ({ slot }: KeptRules, at: number): boolean =>
    at > reading.readAt && (at <= now || (isImport && slot === IMPORTED));
  const rivals = kept.filter(({ slot }) => isImport || slot === reading.slot);
  if (rivals.some((file) => isReal(file) && isLater(file, file.readAt))) return kept;

  // Anyone can write a WARC file, so an import never loosens what was read from the site.
  const isReplaced = ({ slot }: KeptRules): boolean => slot === reading.slot || slot === IMPORTED;
  if (isReal(reading)) {
    const absences = rivals.flatMap((file) => {
      const at = isReal(file) ? file.missingSince : file.readAt;
      return isImport && at !== null && isLater(file, at) ? at : [];
    });
    const missingSince = reading.missingSince ?? absences.at(-1) ?? null;
    return [...kept.filter((file) => !isReplaced(file)), { ...reading, missingSince }];
  }
  const standing = kept.flatMap((file) => {
    if (!isReplaced(file)) return file;
    return isReal(file) ? { ...file, missingSince: file.missingSince ?? reading.readAt } : [];
  });
  return standing.some(({ slot }) => slot === reading.slot) ? standing : [...standing, reading];
}
