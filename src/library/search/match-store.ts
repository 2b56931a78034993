import { pageKey } from '../../formats/site.js';
import { parseUrl } from '../../formats/url.js';
import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import type { Visibility } from '../visibility.js';
import type { Scope } from './clauses.js';
import { type IdList, intersection, numbersIn, where, without } from './id-list.js';
import { MAX_TWINS, pageAt } from './link-store.js';
import { PageFacts } from './page-facts.js';
import { PostingStore } from './posting-store.js';

/** The pages that links with a word in their text lead to, and how many such links each has. */
export interface LinkedPages {
  readonly ids: IdList;
  readonly links: readonly number[];
}

export interface PageIdentity {
  readonly site: number;
  readonly fingerprint: number;
}

/** More pages of a site that say the same of a page add nothing. */
const MAX_LINKS_PER_ANCHOR = 8;
/** On Gopher an item type comes before the path, which may lack its first slash. */
const ITEM_TYPES = [...'01Igph9'];

/** SQL for the number of links with the `anchor` on pages that an audience may see. */
export function visibleLinks(mask: number, condition: string | null): string {
  return `(SELECT count(*) FROM (SELECT 1 FROM search_links AS link CROSS JOIN search_pages AS source ON source.id = link.page
    WHERE link.anchor = anchor.id AND NOT (source.hidden_from | anchor.hidden_from) & ${mask}
    AND ${condition ?? 'TRUE'} LIMIT ${MAX_LINKS_PER_ANCHOR}))`;
}

/** What a search asks of the index, for one audience. A list may hold hidden or deleted pages until `visible` is asked. */
export class MatchStore {
  readonly facts: PageFacts;
  readonly postings: PostingStore;
  readonly #database: Sqlite;
  readonly #mask: number;
  readonly #condition: string | null;
  readonly #searched: IdList | null;

  /** With a scope, no page outside it is visible. */
  constructor(database: Sqlite, visibility: Visibility, scope: Scope | null = null) {
    this.facts = PageFacts.of(database);
    this.postings = new PostingStore(database);
    this.#database = database;
    this.#mask = visibility.mask;
    this.#condition = visibility.condition();
    this.#searched = scope && this.within(scope);
  }

  visible(ids: IdList): IdList {
    const [facts, mask, condition] = [this.facts, this.#mask, this.#condition];
    const shown = where(this.#searched ? intersection([ids, this.#searched]) : ids, (id) => facts.isShown(id, mask));
    return condition ? without(shown, facts.failing(condition)) : shown;
  }

  /** Only links that the audience may see count. Each counts for its page's duplicates too. */
  linkedBy(terms: readonly string[]): LinkedPages {
    const rows = this.#numbers(
      `SELECT group_concat(coalesce(${pageAt('anchor')}, 0) || ',' || ${visibleLinks(this.#mask, this.#condition)}) AS numbers
       FROM search_anchors AS anchor WHERE id IN (SELECT anchor FROM search_anchor_terms WHERE term IN (${terms.map(() => '?')}))`,
      ...terms,
    );
    const linksTo = new Map<number, number>();
    for (let index = 0; index < rows.length; index += 2) {
      const [target, links] = [rows[index] as number, rows[index + 1] as number];
      if (links === 0 || !this.facts.isShown(target, this.#mask)) continue;
      for (const page of this.#withTwins(target)) linksTo.set(page, (linksTo.get(page) ?? 0) + links);
    }
    const ids = Int32Array.from(linksTo.keys()).sort();
    return { ids, links: Array.from(ids, (id) => linksTo.get(id) as number) };
  }

  /** The page that a link to the URL would lead to. */
  at(url: string): IdList {
    const sql = `SELECT CAST(${pageAt('given')} AS TEXT) AS numbers FROM (SELECT ? AS target, ? AS page_key) AS given`;
    return this.#ids(sql, url, pageKey(parseUrl(url)));
  }

  /** A path with no last slash also stands for its file: `/log` takes in `/log.gmi`, but not `/logbook`. */
  within(scope: Scope): IdList {
    const path = scope.path?.replace(/\/$/, '') ?? '';
    const starts = this.#originsIn(scope).flatMap((origin) => {
      if (path === '' || origin.startsWith('gemini:')) return origin + path;
      return [path, ...ITEM_TYPES.flatMap((type) => [`/${type}${path}`, `/${type}${path.slice(1)}`])].map(
        (each) => origin + each,
      );
    });
    return this.#ids(
      `SELECT group_concat(DISTINCT page.id) AS numbers FROM json_each(?) CROSS JOIN search_pages AS page
       ON url >= value AND url < value || '@' 
       WHERE substr(url, length(value) + 1, 1) IN (SELECT value FROM json_each(?)) OR substr(url, length(value) + 1, 3) = '%09'`,
      JSON.stringify(starts),
      JSON.stringify(['', '/', '?', ...(path !== '' && path === scope.path ? ['.', '-'] : [])]),
    );
  }

  /** In the order of `ids`. */
  identities(ids: readonly number[]): PageIdentity[] {
    const numbers = this.#numbers(
      `SELECT group_concat(site || ',' || fingerprint) AS numbers
       FROM json_each(?) CROSS JOIN search_pages AS page ON page.id = value`,
      JSON.stringify(ids),
    );
    return ids.map((_, index) => ({
      site: numbers[index * 2] as number,
      fingerprint: numbers[index * 2 + 1] as number,
    }));
  }

  withFingerprint(fingerprint: number): IdList {
    return this.#ids('SELECT group_concat(id) AS numbers FROM search_pages WHERE fingerprint = ?', fingerprint);
  }

  #withTwins(id: number): Iterable<number> {
    if (!this.facts.hasTwin(id)) return [id];
    const sql = `SELECT group_concat(id) AS numbers FROM (SELECT id FROM search_pages
      WHERE fingerprint = (SELECT fingerprint FROM search_pages WHERE id = ?) LIMIT ${MAX_TWINS})`;
    return new Set([id, ...this.#numbers(sql, id)]);
  }

  #originsIn({ host, port, scheme, path }: Scope): string[] {
    const rows = this.#database.all<{ origin: string }>(
      'SELECT DISTINCT origin FROM search_tallies WHERE instr(origin, ?)',
      host,
    );
    return rows.flatMap(({ origin }) => {
      const url = parseUrl(origin);
      const isHost = url.host === host || (path === null && url.host.endsWith(`.${host}`));
      return isHost && (port ?? url.port) === url.port && (scheme ?? url.scheme) === url.scheme ? origin : [];
    });
  }

  #ids(sql: string, ...values: SqlValue[]): IdList {
    return Int32Array.from(this.#numbers(sql, ...values)).sort();
  }

  #numbers(sql: string, ...values: SqlValue[]): number[] {
    return numbersIn(this.#database.get<{ numbers: string | null }>(sql, ...values)?.numbers);
  }
}
