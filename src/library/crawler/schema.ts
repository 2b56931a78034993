/** What version 2 adds for the crawler. */
export const CRAWLER_SCHEMA = `
CREATE TABLE crawl_gone (digest TEXT PRIMARY KEY, gone_at INTEGER NOT NULL) WITHOUT ROWID;
`;
