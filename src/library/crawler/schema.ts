/** What version 2 adds for the crawler. A row of `crawls` is now one named URL with one choice of options. */
export const CRAWLER_SCHEMA = `
CREATE TABLE crawl_gone (digest TEXT PRIMARY KEY, gone_at INTEGER NOT NULL) WITHOUT ROWID;

-- url is null in a row of version 1, which kept only a digest of the URLs and options.
ALTER TABLE crawls ADD COLUMN url TEXT;
ALTER TABLE crawls ADD COLUMN archive INTEGER NOT NULL DEFAULT 0;
ALTER TABLE crawls ADD COLUMN discover INTEGER NOT NULL DEFAULT 0;
ALTER TABLE crawls ADD COLUMN max_pages INTEGER;
ALTER TABLE crawls ADD COLUMN invited INTEGER NOT NULL DEFAULT 0;
-- Whether these are the options with which the URL was last named.
ALTER TABLE crawls ADD COLUMN is_current INTEGER NOT NULL DEFAULT 0;
ALTER TABLE crawls ADD COLUMN crawled_at INTEGER;
-- The run that has it in hand, or last had.
ALTER TABLE crawls ADD COLUMN run INTEGER;
-- The process of a run that has not ended, and when that run last saved a page.
ALTER TABLE crawls ADD COLUMN pid INTEGER;
ALTER TABLE crawls ADD COLUMN active_at INTEGER;
CREATE INDEX crawls_by_run ON crawls (run);

ALTER TABLE crawl_leads ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
DROP INDEX crawl_queue;
CREATE INDEX crawl_queue ON crawl_leads (origin, due_at) WHERE is_waiting;
CREATE INDEX crawl_leads_by_crawl ON crawl_leads (crawl);
`;

export const CRAWLER_SCHEMA_4 = 'ALTER TABLE crawl_leads ADD COLUMN rests_until INTEGER NOT NULL DEFAULT 0;';
