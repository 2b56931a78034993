import { ARCHIVE_SCHEMA } from './archive/schema.js';
import { CRAWLER_SCHEMA, CRAWLER_SCHEMA_4 } from './crawler/schema.js';
import { erasureTrigger, QUICK_REWRITE_BYTES } from './erase.js';
import { SEARCH_SCHEMA, SEARCH_SCHEMA_3, SEARCH_SCHEMA_4 } from './search/schema.js';

/** What the library knows of sites, beside their content. Times are milliseconds since 1970. */
const SITES_SCHEMA = `
CREATE TABLE kept_robots (
  origin TEXT NOT NULL,
  folder TEXT NOT NULL,
  slot TEXT NOT NULL,
  read_at INTEGER NOT NULL,
  digest TEXT NOT NULL,
  url TEXT NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (origin, folder, slot)
);

CREATE TABLE forgotten (
  origin TEXT NOT NULL,
  url TEXT NOT NULL,
  forgotten_at INTEGER NOT NULL,
  PRIMARY KEY (origin, url)
) WITHOUT ROWID;

CREATE TABLE self_indexes (
  origin TEXT NOT NULL,
  folder TEXT NOT NULL,
  host TEXT NOT NULL,
  url TEXT NOT NULL,
  digest TEXT,
  size INTEGER NOT NULL,
  is_rationed INTEGER NOT NULL,
  read_at INTEGER NOT NULL,
  PRIMARY KEY (origin, folder)
) WITHOUT ROWID;

CREATE TABLE unreachable_sites (origin TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE crawls (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, is_running INTEGER NOT NULL);

CREATE TABLE crawl_leads (
  id INTEGER PRIMARY KEY,
  crawl INTEGER NOT NULL,
  origin TEXT NOT NULL,
  url TEXT NOT NULL,
  referrer TEXT,
  via TEXT NOT NULL,
  is_waiting INTEGER NOT NULL,
  due_at INTEGER NOT NULL,
  answer TEXT,
  unchanged_since INTEGER,
  UNIQUE (url, crawl)
);
CREATE INDEX crawl_queue ON crawl_leads (crawl, origin, due_at) WHERE is_waiting;

CREATE TABLE crawl_probes (url TEXT NOT NULL, crawl INTEGER NOT NULL, PRIMARY KEY (url, crawl)) WITHOUT ROWID;

CREATE TABLE erasure (deletions INTEGER NOT NULL);
INSERT INTO erasure VALUES (0);
`;

const LASTING_RULES = `
ALTER TABLE kept_robots ADD COLUMN missing_since INTEGER;
ALTER TABLE captures ADD COLUMN hidden_from INTEGER NOT NULL DEFAULT 0;
${['search_pages', 'search_links', 'captures', 'kept_robots', 'self_indexes'].map(erasureTrigger).join('\n')}
-- Version 1 did not count the words that were edited out of a page.
UPDATE erasure SET deletions = deletions + (SELECT unscrubbed FROM search_upkeep);
`;

const NEW_SEARCH_INDEX = `
${SEARCH_SCHEMA_3}
${['search_links', 'search_redirects'].map(erasureTrigger).join('\n')}
-- Only the stems of a self-index were kept, so it is installed again when it is next read.
UPDATE self_indexes SET digest = NULL;
`;

/** It is null in older rows, for which nobody has compared the pages under the other names. */
const FORGOTTEN_NAMES = 'ALTER TABLE forgotten ADD COLUMN with_other_names INTEGER;';

const WITHHELD_PAGES = `
CREATE TABLE unverified_robots (
  origin TEXT NOT NULL,
  folder TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  read_at INTEGER NOT NULL,
  url TEXT NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX unverified_robots_by_folder ON unverified_robots (origin, folder);

CREATE TABLE restored_folders (origin TEXT NOT NULL, folder TEXT NOT NULL, PRIMARY KEY (origin, folder)) WITHOUT ROWID;

-- Version 3 counted a large file as erased without rewriting it.
UPDATE erasure SET deletions = deletions + 1
  WHERE (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) > ${QUICK_REWRITE_BYTES};
`;

/** A released migration never changes. */
export const MIGRATIONS: readonly string[] = [
  [SITES_SCHEMA, SEARCH_SCHEMA, ARCHIVE_SCHEMA].join('\n'),
  LASTING_RULES + CRAWLER_SCHEMA,
  NEW_SEARCH_INDEX,
  [CRAWLER_SCHEMA_4, FORGOTTEN_NAMES, SEARCH_SCHEMA_4, WITHHELD_PAGES].join('\n'),
];
