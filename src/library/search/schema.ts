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
