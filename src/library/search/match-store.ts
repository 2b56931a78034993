import { pageKey } from '../../formats/site.js';
import { parseUrl } from '../../formats/url.js';
import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import type { Visibility } from '../visibility.js';
import type { Scope } from './clauses.js';
import { type IdList, numbersIn, where } from './id-list.js';
import { MAX_TWINS, pageAt } from './link-store.js';
import { PageFacts, type VisiblePages } from './page-facts.js';
import { PostingList } from './posting-list.js';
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

/** What one search asks of the index. Its lists hold only pages that the audience may see, and none is read twice. */
export class MatchStore {
  readonly facts: PageFacts;
  readonly visible: VisiblePages;
  /** For its terms, which may be those of hidden pages. */
  readonly postings: PostingStore;
  readonly #database: Sqlite;
  readonly #visibleLinks: string;
  readonly #lists = new Map<string, PostingList>();

  /** With a scope or a tag, no page outside it is visible. */
  constructor(database: Sqlite, visibility: Visibility, scope: Scope | string | null = null) {
    const condition = visibility.condition();
    this.facts = PageFacts.of(database);
    this.postings = new PostingStore(database);
    this.#database = database;
    this.#visibleLinks = visibleLinks(visibility.mask, condition);
    this.visible = this.facts.visibleWith(visibility.mask, condition);
    if (!scope) return;
    const ids = typeof scope === 'string' ? this.listOf(scope).ids : this.within(scope);
    this.visible = this.facts.visibleAs(ids);
  }

  listOf(term: string): PostingList {
    const list = this.#lists.get(term) ?? PostingList.of(this.postings.listOf(term), this.visible.flags);
    this.#lists.set(term, list);
    return list;
  }

  /** The pages that have a word spelt just so. */
  withSpelling(spelling: string): IdList {
    const list = this.listOf(spelling);
    return where(list.ids, (_, index) => list.isSpelling(index));
  }

  /** The pages that were posted from one time until just before another. */
  postedBetween(from: number, to: number): IdList {
    const { ids, times } = this.facts.dated();
    return this.#shown(where(ids, (_, index) => (times[index] as number) >= from && (times[index] as number) < to));
  }

  /** Only links that the audience may see count. Each counts for its page's duplicates too. */
  linkedBy(terms: readonly string[]): LinkedPages {
    const rows = this.#numbers(
      `SELECT group_concat(coalesce(${pageAt('anchor')}, 0) || ',' || ${this.#visibleLinks}) AS numbers
       FROM search_anchors AS anchor WHERE id IN (SELECT anchor FROM search_anchor_terms WHERE term IN (${terms.map(() => '?')}))`,
      ...terms,
    );
    const linksTo = new Map<number, number>();
    for (let index = 0; index < rows.length; index += 2) {
      const [target, links] = [rows[index] as number, rows[index + 1] as number];
      if (links === 0 || !this.visible.flags[target]) continue;
      for (const page of this.#withTwins(target)) linksTo.set(page, (linksTo.get(page) ?? 0) + links);
    }
    const ids = this.#shown(Int32Array.from(linksTo.keys()).sort());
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

  frontPagesOf(site: number): IdList {
    const sql =
      'SELECT group_concat(id) AS numbers FROM search_pages WHERE site = ? AND parent IS NULL AND is_front_page';
    return this.#ids(sql, site);
  }

  /** The titles that pages give themselves. */
  titlesOf(ids: readonly number[]): string[] {
    const sql = 'SELECT title FROM json_each(?) CROSS JOIN search_pages AS page ON page.id = value';
    return this.#database.all<{ title: string }>(sql, JSON.stringify(ids)).map(({ title }) => title);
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
    return this.#shown(Int32Array.from(this.#numbers(sql, ...values)).sort());
  }

  #shown(ids: IdList): IdList {
    return where(ids, (id) => this.visible.flags[id] === 1);
  }

  #numbers(sql: string, ...values: SqlValue[]): number[] {
    return numbersIn(this.#database.get<{ numbers: string | null }>(sql, ...values)?.numbers);
  }
}
