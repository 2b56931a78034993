// Indexes the pages of a library from before version 3 again, from what the file holds. It makes no request.
import { inflateRawSync } from 'node:zlib';
import { PorchlightError } from '../../errors/error.js';
import type { FeedFormat } from '../../formats/feed.js';
import { decodeToText } from '../../formats/percent.js';
import { parseUrl, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { type Page, readPage, type TextPage } from '../../page/page.js';
import { asBuffer } from '../../store/sqlite.js';
import type { CaptureStore } from '../archive/capture-store.js';
import { HIDDEN_FROM, type Judge } from '../policy.js';
import { checksumOf, contentOf, entryOf, MAX_SNIPPET_SOURCE, type PageContent } from './crawled-entry.js';
import { labelOf, selfIndexedEntry } from './entries.js';
import type { IndexEntryRow, PageType } from './entry-row.js';
import type { WritingParts } from './staged-index.js';
import { termsOf } from './terms.js';

export interface UpgradeParts extends WritingParts {
  readonly captures: CaptureStore;
}

interface OldPage {
  readonly id: number;
  readonly url: string;
  readonly type: PageType;
  readonly title: string;
  readonly lang: string | null;
  readonly feed: FeedFormat | null;
  readonly stagedIndex: number | null;
  readonly fetchedAt: number;
  readonly checksum: number | null;
  readonly deflated: Uint8Array | null;
}

const BATCH = { pages: 200, terms: 150_000 };
const IS_OLD = 'id <= (SELECT last_old_page FROM search_upgrade) AND parent IS NULL';
const OLD_TABLES = ['best_in_order', 'best', 'sample', 'terms', 'grades', 'twins', 'old_links', 'upkeep'];
/** The old index is read in slices that end at these terms, so that no one step is long. */
const TERM_BOUNDS = ['', ...'abcdefghijklmnopqrstuvw{', '\u{10ffff}'];
/** The rest of the time goes on dropping the old index. */
const MOVING_SHARE = 0.97;

/**
 * Each old page is replaced by a new one in one transaction, so the work can be killed at any time, or shared by two
 * processes. Old pages obey a robots.txt like any others meanwhile, and the new page takes over their `hiddenFrom`.
 */
export class IndexUpgrade {
  readonly #parts: UpgradeParts;
  #steps: Generator<number> | undefined;

  constructor(parts: UpgradeParts) {
    this.#parts = parts;
  }

  get isPending(): boolean {
    return this.#parts.database.get('SELECT 1 FROM search_upgrade') !== undefined;
  }

  /** As it is in a new library. */
  get isTrivial(): boolean {
    return this.#parts.database.get('SELECT 1 FROM search_upgrade WHERE last_old_page = 0') !== undefined;
  }

  get #hasPagesLeft(): boolean {
    return this.#parts.database.get(`SELECT 1 FROM search_pages WHERE ${IS_OLD}`) !== undefined;
  }

  /** Does a little of the work, outside any transaction. Gives the share that is done, which is 1 only at the end. */
  step(): number {
    const steps = this.#steps ?? this.#allSteps();
    // After an error, such as a full disk, the next call begins again with what is left.
    this.#steps = undefined;
    const { value, done } = steps.next();
    if (!done) this.#steps = steps;
    return done ? 1 : value;
  }

  *#allSteps(): Generator<number> {
    const { database, write, writer } = this.#parts;
    const count = `SELECT count(*) AS total, (SELECT count(*) FROM search_pages WHERE ${IS_OLD}) AS left
      FROM search_pages WHERE parent IS NULL`;
    const { total, left } = database.get(count) as Record<'total' | 'left', number>;
    const share = (moved: number): number => MOVING_SHARE * Math.min(1, (total - left + moved) / (total || 1));
    if (left > 0) {
      for (const _ of this.#readOldIndex()) yield share(0);
      for (let moved = 0, batch = this.#moveBatch(); batch > 0; batch = this.#moveBatch()) {
        moved += batch;
        yield share(moved);
      }
      database.exec('DROP TABLE temp.old_stems');
    }
    this.#learnRedirects();
    for (const table of OLD_TABLES) {
      write(() => database.exec(`DROP TABLE IF EXISTS search_${table}`));
      yield MOVING_SHARE;
    }
    write(() => {
      writer.postings.flush();
      database.run('DELETE FROM search_upgrade');
    });
  }

  /** A self-indexed page, and the end of a long page, are known only by their stems. Those are stored term by term. */
  *#readOldIndex(): Generator<void> {
    const { database } = this.#parts;
    database.exec(`DROP TABLE IF EXISTS temp.old_stems;
      CREATE TABLE temp.old_stems (page, slice, stems, PRIMARY KEY (page, slice)) WITHOUT ROWID`);
    const wanted: number[] = [];
    const next = `SELECT id, staged_index AS stagedIndex, deflated FROM search_pages LEFT JOIN search_texts USING (id)
      WHERE id > ? AND ${IS_OLD} ORDER BY id LIMIT ${BATCH.pages}`;
    const read = (after = 0): Pick<OldPage, 'id' | 'stagedIndex' | 'deflated'>[] => database.all(next, after);
    for (let rows = read(); rows.length > 0; rows = read(rows.at(-1)?.id)) {
      for (const row of rows) if (row.stagedIndex || storedText(row).length >= MAX_SNIPPET_SOURCE) wanted.push(row.id);
      yield;
    }
    for (let slice = 1; slice < TERM_BOUNDS.length && wanted.length > 0; slice++) {
      database.snapshot(() => {
        // Another process may have finished, and dropped the old index.
        if (!this.#hasPagesLeft) return;
        database.exec(`CREATE VIRTUAL TABLE IF NOT EXISTS temp.old_index USING fts5vocab (main, search_terms, instance);
          INSERT INTO temp.old_stems SELECT doc, ${slice}, group_concat(offset || ' ' || term, ' ') FROM temp.old_index
          WHERE term >= '${TERM_BOUNDS[slice - 1]}' AND term < '${TERM_BOUNDS[slice]}' AND col = 'body'
          AND doc IN (SELECT value FROM json_each('[${wanted}]')) GROUP BY doc;
          DROP TABLE temp.old_index`);
      });
      yield;
    }
  }

  /** Returns how many pages it found to move. */
  #moveBatch(): number {
    const { database, writer, policy, write } = this.#parts;
    const judge = policy.newJudge();
    const batch = new Map<number, IndexEntryRow>();
    database.snapshot(() => {
      let terms = 0;
      for (const old of database.all<OldPage>(
        `SELECT id, url, type, title, lang, feed, staged_index AS stagedIndex, fetched_at AS fetchedAt, checksum, deflated
         FROM search_pages LEFT JOIN search_texts USING (id) WHERE ${IS_OLD} ORDER BY id LIMIT ${BATCH.pages}`,
      )) {
        const entry = this.#entryFor(old);
        for (const { target } of entry.links ?? []) judge.verdictOn(target);
        batch.set(old.id, entry);
        terms += entry.postings.terms.length;
        if (terms >= BATCH.terms) break;
      }
    });
    write(() =>
      writer.write((add) => {
        judge.refresh();
        for (const [id, entry] of batch) {
          const kept = this.#withOldBits(id, entry, judge);
          writer.pages.delete(id);
          if (kept) add(kept);
        }
      }),
    );
    return batch.size;
  }

  /** Null if the page has gone meanwhile. Old links were not judged again when rules changed, so a lapsed no binds them. */
  #withOldBits(id: number, entry: IndexEntryRow, judge: Judge): IndexEntryRow | null {
    const { database, writer } = this.#parts;
    const hiddenFrom = writer.pages.hiddenFromOf(id);
    if (hiddenFrom === null) return null;
    const sql = 'SELECT url, hidden_from AS bits FROM search_pages WHERE parent = ?';
    const imageBits = new Map(database.all<{ url: string; bits: number }>(sql, id).map(({ url, bits }) => [url, bits]));
    const images = entry.images?.flatMap((image) => {
      const bits = imageBits.get(image.url);
      return bits === undefined ? [] : { ...image, hiddenFrom: bits };
    });
    const links = entry.links?.flatMap((link) => {
      const verdict = judge.verdictOn(link.target);
      const bits = verdict.hiddenFrom | verdict.lapsed;
      return bits & HIDDEN_FROM.search ? [] : { ...link, hiddenFrom: bits };
    });
    return { ...entry, hiddenFrom, images, links };
  }

  #entryFor(old: OldPage): IndexEntryRow {
    const { id, title, lang, stagedIndex, fetchedAt } = old;
    const url = parseUrl(old.url);
    if (stagedIndex !== null) {
      const page = { url, lang, title: isStandIn(title, url) ? null : title, words: '' };
      return selfIndexedEntry(page, stagedIndex, fetchedAt, this.#stemsOf(id));
    }
    const sql = 'SELECT target AS url, text FROM search_old_links WHERE page = ?';
    const links = this.#parts.database.all<{ url: string; text: string | null }>(sql, id);
    const copy = this.#copyOf(url);
    if (copy && (copy.kind === 'menu' || 'text' in copy) && checksumOf(copy) === old.checksum) {
      const content = contentOf(copy);
      // The stored links lack those that were found dead, and had none from XML.
      const entry = entryOf(links.length > 0 ? { ...content, links } : content, fetchedAt);
      return { ...entry, checksum: old.checksum };
    }
    // With no checksum, the page is indexed in full when it is next read.
    return entryOf({ ...this.#contentFromText(old, url), links }, fetchedAt);
  }

  /** The stored text has no marks, and lacks the title only if that was a heading. */
  #contentFromText(old: OldPage, url: SiteUrl): PageContent {
    const text = storedText(old);
    const firstLine = text.split('\n').find((line) => /\p{L}{2}/u.test(line)) ?? '';
    const wasHeading = labelOf(firstLine) !== old.title && !isStandIn(old.title, url);
    const page: TextPage = {
      url,
      kind: wasHeading ? 'gemtext' : 'text',
      text: wasHeading ? `# ${old.title}\n${text.replace(/^(?=#|=>|```)/gm, ' ')}` : text,
      mediaType: { type: 'text', subtype: 'plain', charset: null, lang: old.lang },
      charset: 'utf-8',
      size: text.length,
      incomplete: null,
    };
    // The last stored word may have been cut in two.
    const stems = text.length < MAX_SNIPPET_SOURCE ? [] : this.#stemsOf(old.id).slice(termsOf(text).length - 1);
    return { ...contentOf(page), type: old.type, feed: old.feed, stems };
  }

  #stemsOf(id: number): string[] {
    const sql = "SELECT group_concat(stems, ' ') AS pairs FROM temp.old_stems WHERE page = ?";
    const pairs = this.#parts.database.get<{ pairs: string | null }>(sql, id)?.pairs ?? '';
    const stems: string[] = [];
    for (const [, position, stem = ''] of pairs.matchAll(/(\d+) (\S+)/g)) stems[Number(position)] = stem;
    return stems.filter(Boolean);
  }

  #learnRedirects(): void {
    const { database, writer, write } = this.#parts;
    const sql = "SELECT DISTINCT url FROM captures WHERE kind = 'redirect'";
    const redirects = database.all<{ url: string }>(sql).flatMap(({ url }): [string, string][] => {
      const page = this.#copyOf(parseUrl(url));
      const target = page?.kind === 'redirect' && !writer.pages.find(url) && tryParseUrl(page.target);
      return target ? [[url, target.href]] : [];
    });
    write(() => writer.write(() => redirects.map((redirect) => writer.links.addRedirect(...redirect))));
  }

  #copyOf(url: SiteUrl): Page | null {
    const { captures } = this.#parts;
    const capture = captures.latest(url.href);
    try {
      const reply = capture && captures.replyOf(capture);
      return reply && readPage(reply);
    } catch (error) {
      // One damaged copy must not keep the whole library shut.
      if (error instanceof PorchlightError) return null;
      throw error;
    }
  }
}

function storedText({ deflated }: Pick<OldPage, 'deflated'>): string {
  return deflated ? inflateRawSync(asBuffer(deflated)).toString() : '';
}

/** A page with no title was given its file's name or its host. */
function isStandIn(title: string, url: SiteUrl): boolean {
  return title === url.host || title === labelOf(decodeToText(url.path.split('/').filter(Boolean).at(-1) ?? ''));
}
