import { HIDDEN_FROM } from '../policy.js';

/** Text is folded and stemmed before it comes here, so FTS5 has only to split it at spaces. */
const TERMS_ONLY = `content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#:'"`;

export const SEARCH_SCHEMA: string = `
CREATE TABLE search_editions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  index_url TEXT NOT NULL,
  fetched_at INTEGER NOT NULL,
  is_live INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX search_editions_by_url ON search_editions (index_url);

-- An id is never used twice, since FTS5 is quickest when ids only rise. An image has a row for each page that links to it.
CREATE TABLE search_pages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  url TEXT NOT NULL,
  origin TEXT NOT NULL,
  edition INTEGER,
  parent INTEGER REFERENCES search_pages (id) ON DELETE CASCADE,
  type TEXT NOT NULL,
  title TEXT NOT NULL,
  lang TEXT,
  feed TEXT,
  fetched_at INTEGER NOT NULL,
  bars INTEGER NOT NULL,
  checksum INTEGER,
  fingerprint INTEGER NOT NULL,
  kind TEXT GENERATED ALWAYS AS (CASE WHEN parent THEN 'image' WHEN edition THEN 'self-index' ELSE 'crawl' END)
);
CREATE INDEX search_pages_by_url ON search_pages (url);
CREATE INDEX search_pages_by_fingerprint ON search_pages (fingerprint);
CREATE INDEX search_pages_by_edition ON search_pages (edition) WHERE edition IS NOT NULL;
CREATE INDEX search_pages_by_parent ON search_pages (parent) WHERE parent IS NOT NULL;
CREATE INDEX search_pages_barred ON search_pages (id, bars) WHERE bars != 0;
CREATE INDEX search_pages_feeds ON search_pages (url) WHERE feed IS NOT NULL;

-- Every page that shares its fingerprint with another, or once did.
CREATE TABLE search_twins (id INTEGER PRIMARY KEY, fingerprint INTEGER NOT NULL);
CREATE TABLE search_texts (id INTEGER PRIMARY KEY, deflated BLOB NOT NULL);
-- graded is a JSONB object of terms and grades. Links from other sites take lift off each grade.
CREATE TABLE search_grades (
  id INTEGER PRIMARY KEY,
  site INTEGER NOT NULL,
  fingerprint INTEGER NOT NULL,
  lift INTEGER NOT NULL,
  plain_grade INTEGER NOT NULL,
  graded BLOB NOT NULL
);

-- from_site is null for a link within one site. bars are those of the target.
CREATE TABLE search_links (
  page INTEGER NOT NULL,
  target TEXT NOT NULL,
  text TEXT,
  from_site INTEGER,
  bars INTEGER NOT NULL,
  PRIMARY KEY (page, target)
) WITHOUT ROWID;
CREATE INDEX search_links_by_target ON search_links (target, from_site);

CREATE TABLE search_tallies (
  origin TEXT NOT NULL,
  kind TEXT NOT NULL,
  bars INTEGER NOT NULL,
  pages INTEGER NOT NULL,
  fetched_at INTEGER NOT NULL,
  PRIMARY KEY (origin, kind, bars)
) WITHOUT ROWID;

CREATE TABLE search_stale_lifts (url TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE search_upkeep (pages INTEGER NOT NULL, unscrubbed INTEGER NOT NULL);
INSERT INTO search_upkeep VALUES (0, 0);

-- Which pages match; the same for a sample of the pages, to estimate counts; and each term's best pages, in order.
CREATE VIRTUAL TABLE search_terms USING fts5 (body, title, tags, ${TERMS_ONLY});
CREATE VIRTUAL TABLE search_sample USING fts5 (body, title, tags, ${TERMS_ONLY});
CREATE VIRTUAL TABLE search_best USING fts5 (graded, detail = none, ${TERMS_ONLY});
CREATE VIRTUAL TABLE search_best_in_order USING fts5vocab (search_best, instance);
INSERT INTO search_terms (search_terms, rank) VALUES ('hashsize', 16777216);
INSERT INTO search_best (search_best, rank) VALUES ('hashsize', 16777216);

CREATE TRIGGER search_page_added AFTER INSERT ON search_pages BEGIN
  INSERT INTO search_tallies VALUES (new.origin, new.kind, new.bars, 1, new.fetched_at)
    ON CONFLICT DO UPDATE SET pages = pages + 1, fetched_at = max(fetched_at, new.fetched_at);
  UPDATE search_upkeep SET pages = pages + 1;
END;

CREATE TRIGGER search_page_changed AFTER UPDATE OF bars, fetched_at ON search_pages BEGIN
  INSERT INTO search_tallies VALUES (new.origin, new.kind, new.bars, 1, new.fetched_at)
    ON CONFLICT DO UPDATE SET pages = pages + 1, fetched_at = max(fetched_at, new.fetched_at);
  UPDATE search_tallies SET pages = pages - 1 WHERE (origin, kind, bars) = (old.origin, old.kind, old.bars);
  DELETE FROM search_tallies WHERE origin = old.origin AND pages = 0;
END;

CREATE TRIGGER search_page_removed AFTER DELETE ON search_pages BEGIN
  UPDATE search_tallies SET pages = pages - 1 WHERE (origin, kind, bars) = (old.origin, old.kind, old.bars);
  DELETE FROM search_tallies WHERE origin = old.origin AND pages = 0;
  DELETE FROM search_twins WHERE id = old.id;
  DELETE FROM search_texts WHERE id = old.id;
  DELETE FROM search_grades WHERE id = old.id;
  DELETE FROM search_links WHERE page = old.id;
  DELETE FROM search_terms WHERE rowid = old.id;
  DELETE FROM search_sample WHERE rowid = old.id;
  DELETE FROM search_best WHERE rowid = old.id;
  UPDATE search_upkeep SET pages = pages - 1, unscrubbed = unscrubbed + 1;
END;

CREATE TRIGGER search_link_removed AFTER DELETE ON search_links WHEN old.from_site IS NOT NULL BEGIN
  INSERT OR IGNORE INTO search_stale_lifts VALUES (old.target);
END;
`;

/** The first byte of a page's facts holds these beside its `hiddenFrom` bits. They are stored, so they never change. */
export const EXISTS = 16;
export const HAS_TWIN = 32;
export const IS_FRONT_PAGE = 64;
const AUDIENCE_BITS = HIDDEN_FROM.model | HIDDEN_FROM.web | HIDDEN_FROM.everyone;
const FLAGS = `(new.hidden_from & ${AUDIENCE_BITS}) + ${EXISTS} + new.has_twin * ${HAS_TWIN} + new.is_front_page * ${IS_FRONT_PAGE}`;

/** Three bytes of a page's row that every search needs for every match. page-facts.ts reads them. */
const FACTS = `char(${FLAGS}, new.linking_sites, new.length)`;

function setFacts(id: string, facts: string): string {
  return `UPDATE search_facts SET facts =
    CAST(substr(facts, 1, ${id} % 256 * 3) || ${facts} || substr(facts, ${id} % 256 * 3 + 4) AS BLOB) WHERE block = ${id} / 256;`;
}

function tally(row: string, change: number): string {
  return `INSERT INTO search_tallies VALUES (${row}.origin, ${row}.kind, ${row}.hidden_from, ${change}, ${row}.fetched_at)
    ON CONFLICT DO UPDATE SET pages = pages + ${change}, fetched_at = max(fetched_at, ${row}.fetched_at);
  DELETE FROM search_tallies WHERE origin = ${row}.origin AND pages = 0;`;
}

function markTargetStale(link: string): string {
  return `INSERT OR IGNORE INTO search_stale
    SELECT target FROM search_anchors WHERE id = ${link}.anchor AND (from_site OR published);`;
}

/**
 * What version 3 changes. It runs whenever the file is opened, even to obey a robots.txt, so it only lays out the
 * tables. upgrade.ts then indexes the pages again, and drops the old index.
 */
export const SEARCH_SCHEMA_3: string = `
${['page_added', 'page_changed', 'page_removed', 'link_removed', 'links_erased'].map((name) => `DROP TRIGGER search_${name};`).join('\n')}
ALTER TABLE search_editions RENAME TO search_staged_indexes;
ALTER TABLE search_links RENAME TO search_old_links;
ALTER TABLE search_stale_lifts RENAME TO search_stale;
ALTER TABLE search_tallies RENAME bars TO hidden_from;
ALTER TABLE search_pages RENAME bars TO hidden_from;
ALTER TABLE search_pages RENAME edition TO staged_index;
DROP INDEX search_pages_barred;

-- The pages up to this id have yet to be indexed again. The row goes when all is done.
CREATE TABLE search_upgrade (last_old_page INTEGER NOT NULL);
INSERT INTO search_upgrade SELECT coalesce(max(id), 0) FROM search_pages;

-- title is the page's own, or empty. length is on a log scale. linking_sites and published follow the links to the page.
ALTER TABLE search_pages ADD title_confidence TEXT;
ALTER TABLE search_pages ADD site INTEGER;
ALTER TABLE search_pages ADD is_front_page INTEGER NOT NULL DEFAULT 0;
ALTER TABLE search_pages ADD has_twin INTEGER NOT NULL DEFAULT 0;
ALTER TABLE search_pages ADD length INTEGER NOT NULL DEFAULT 0;
ALTER TABLE search_pages ADD linking_sites INTEGER NOT NULL DEFAULT 0;
ALTER TABLE search_pages ADD own_date INTEGER;
ALTER TABLE search_pages ADD published INTEGER;
ALTER TABLE search_pages ADD last_post INTEGER;
CREATE INDEX search_pages_dated ON search_pages (id, published) WHERE published IS NOT NULL;

CREATE TABLE search_facts (block INTEGER PRIMARY KEY, facts BLOB NOT NULL);
CREATE TABLE search_languages (language TEXT PRIMARY KEY) WITHOUT ROWID;

-- Each term has a space on both sides.
CREATE TABLE search_pending (id INTEGER PRIMARY KEY, terms TEXT NOT NULL, postings BLOB NOT NULL);
CREATE TABLE search_segments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  first_page INTEGER NOT NULL,
  last_page INTEGER NOT NULL,
  size INTEGER NOT NULL DEFAULT 0,
  deletions INTEGER NOT NULL
);
-- It has a rowid because SQLite reads the whole of a row of an index to compare its key, and lists are long.
CREATE TABLE search_postings (segment INTEGER NOT NULL, term TEXT NOT NULL, list BLOB NOT NULL, UNIQUE (segment, term));

-- An anchor is what a link says, kept once however many pages of a site say it. from_site is 0 for a link within one
-- site, and published is 0 for no date. hidden_from is that of the target.
CREATE TABLE search_anchors (
  id INTEGER PRIMARY KEY,
  target TEXT NOT NULL,
  from_site INTEGER NOT NULL,
  text TEXT NOT NULL,
  published INTEGER NOT NULL,
  terms TEXT NOT NULL,
  hidden_from INTEGER NOT NULL,
  UNIQUE (target, from_site, text, published)
);
CREATE TABLE search_anchor_terms (term TEXT NOT NULL, anchor INTEGER NOT NULL, PRIMARY KEY (term, anchor)) WITHOUT ROWID;
CREATE TABLE search_links (page INTEGER NOT NULL, anchor INTEGER NOT NULL, PRIMARY KEY (page, anchor)) WITHOUT ROWID;
CREATE INDEX search_links_by_anchor ON search_links (anchor);

-- target is the end of a chain of redirects.
CREATE TABLE search_redirects (url TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX search_redirects_by_target ON search_redirects (target);
CREATE TABLE search_dead_images (url_digest INTEGER PRIMARY KEY);

CREATE TRIGGER search_page_added AFTER INSERT ON search_pages BEGIN
  ${tally('new', 1)}
  INSERT OR IGNORE INTO search_facts VALUES (new.id / 256, zeroblob(768));
  ${setFacts('new.id', FACTS)}
END;

CREATE TRIGGER search_page_changed AFTER UPDATE OF hidden_from, fetched_at ON search_pages BEGIN
  ${tally('new', 1)}
  ${tally('old', -1)}
END;

CREATE TRIGGER search_facts_changed AFTER UPDATE OF hidden_from, has_twin, linking_sites ON search_pages
WHEN new.site IS NOT NULL BEGIN
  ${setFacts('new.id', FACTS)}
END;

CREATE TRIGGER search_page_removed AFTER DELETE ON search_pages BEGIN
  ${tally('old', -1)}
  ${setFacts('old.id', 'zeroblob(3)')}
  DELETE FROM search_facts WHERE block = old.id / 256 AND facts = zeroblob(768);
  DELETE FROM search_texts WHERE id = old.id;
  DELETE FROM search_links WHERE page = old.id;
  DELETE FROM search_pending WHERE id = old.id;
  UPDATE search_segments SET deletions = deletions + 1 WHERE old.id BETWEEN first_page AND last_page;
  INSERT OR IGNORE INTO search_stale SELECT url FROM search_pages WHERE old.has_twin AND fingerprint = old.fingerprint LIMIT 1;
END;

CREATE TRIGGER search_link_added AFTER INSERT ON search_links BEGIN
  ${markTargetStale('new')}
END;

CREATE TRIGGER search_link_removed AFTER DELETE ON search_links BEGIN
  ${markTargetStale('old')}
  DELETE FROM search_anchors WHERE id = old.anchor AND NOT EXISTS (SELECT 1 FROM search_links WHERE anchor = old.anchor);
END;

CREATE TRIGGER search_anchor_added AFTER INSERT ON search_anchors WHEN new.terms != '[]' BEGIN
  INSERT INTO search_anchor_terms SELECT value, new.id FROM json_each(new.terms);
END;

CREATE TRIGGER search_anchor_removed AFTER DELETE ON search_anchors BEGIN
  DELETE FROM search_anchor_terms WHERE anchor = old.id AND term IN (SELECT value FROM json_each(old.terms));
END;
`;

function siteTally(row: string, change: number): string {
  return `INSERT INTO search_site_tallies
    VALUES (${row}.site, ${row}.origin, ${row}.kind, ${row}.type, ${row}.hidden_from, ${change}, ${row}.fetched_at)
    ON CONFLICT DO UPDATE SET pages = pages + ${change}, fetched_at = max(fetched_at, ${row}.fetched_at);
  DELETE FROM search_site_tallies WHERE site = ${row}.site AND pages = 0;`;
}

/** What lists the sites and their posts without a look at every page. A page that waits for upgrade.ts has no site yet. */
export const SITE_TALLIES: string = `
CREATE TABLE search_site_tallies (
  site INTEGER NOT NULL,
  origin TEXT NOT NULL,
  kind TEXT NOT NULL,
  type TEXT NOT NULL,
  hidden_from INTEGER NOT NULL,
  pages INTEGER NOT NULL,
  fetched_at INTEGER NOT NULL,
  PRIMARY KEY (site, kind, type, hidden_from)
) WITHOUT ROWID;
INSERT INTO search_site_tallies SELECT site, origin, kind, type, hidden_from, count(*), max(fetched_at) FROM search_pages
  WHERE site IS NOT NULL AND parent IS NULL GROUP BY site, kind, type, hidden_from;

CREATE TRIGGER search_site_page_added AFTER INSERT ON search_pages WHEN new.site IS NOT NULL AND new.parent IS NULL BEGIN
  ${siteTally('new', 1)}
END;

CREATE TRIGGER search_site_page_changed AFTER UPDATE OF hidden_from, fetched_at ON search_pages
WHEN new.site IS NOT NULL AND new.parent IS NULL BEGIN
  ${siteTally('new', 1)}
  ${siteTally('old', -1)}
END;

CREATE TRIGGER search_site_page_removed AFTER DELETE ON search_pages WHEN old.site IS NOT NULL AND old.parent IS NULL BEGIN
  ${siteTally('old', -1)}
END;

CREATE INDEX search_pages_posts ON search_pages (site, published DESC) WHERE published IS NOT NULL;
CREATE INDEX search_pages_with_other_names ON search_pages (site) WHERE page_key IS NOT NULL AND has_twin;
`;

export const SEARCH_SCHEMA_4: string = `
-- From reindex_at on, a page is indexed again when it is read, although it has not changed. For older pages that is now.
ALTER TABLE search_pages ADD reindex_at INTEGER DEFAULT 0;
ALTER TABLE search_pages ADD subtitle TEXT;
CREATE INDEX search_pages_by_title ON search_pages (site, title, is_front_page DESC) WHERE parent IS NULL;

-- page_key is equal for all the names of a page, and null where it is the URL itself.
ALTER TABLE search_pages ADD page_key TEXT;
ALTER TABLE search_anchors ADD page_key TEXT;
UPDATE search_anchors SET page_key = target || '/'
  WHERE target IN (SELECT substr(url, 1, length(url) - 1) FROM search_pages WHERE url GLOB '*/');
CREATE INDEX search_pages_by_page_key ON search_pages (page_key) WHERE page_key IS NOT NULL;
CREATE INDEX search_anchors_by_page_key ON search_anchors (page_key) WHERE page_key IS NOT NULL;

CREATE TRIGGER search_stale_added AFTER INSERT ON search_stale BEGIN
  INSERT OR IGNORE INTO search_stale SELECT page_key FROM search_anchors WHERE target = new.url AND page_key IS NOT NULL LIMIT 1;
END;
${SITE_TALLIES}`;
