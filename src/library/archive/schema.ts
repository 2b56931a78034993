/** A capture is a run of time in which a URL gave one reply. Times are milliseconds since 1970. */
export const ARCHIVE_SCHEMA = `
CREATE TABLE bodies (
  id INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE,
  size INTEGER NOT NULL,
  packing TEXT NOT NULL,
  data BLOB NOT NULL
);
CREATE TABLE captures (
  id INTEGER PRIMARY KEY,
  url TEXT NOT NULL,
  captured_at INTEGER NOT NULL,
  last_seen_at INTEGER NOT NULL,
  kind TEXT NOT NULL,
  header BLOB,
  body_id INTEGER NOT NULL REFERENCES bodies,
  incomplete TEXT,
  is_version INTEGER NOT NULL,
  imported INTEGER NOT NULL,
  UNIQUE (url, captured_at)
);
CREATE INDEX captures_by_body ON captures (body_id);
`;
