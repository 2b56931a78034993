/** In SQL that both databases take. Times are milliseconds since 1970. A released migration never changes. */
export const STATE_MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE lanes (
    name TEXT PRIMARY KEY,
    ledger TEXT NOT NULL,
    idle_at DOUBLE PRECISION NOT NULL
  );
  CREATE TABLE holds (
    name TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    ends_at DOUBLE PRECISION NOT NULL,
    strikes INTEGER NOT NULL
  );
  CREATE TABLE pins (
    host TEXT NOT NULL,
    port INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    key_fingerprint TEXT,
    first_seen DOUBLE PRECISION NOT NULL,
    last_seen DOUBLE PRECISION NOT NULL,
    expires DOUBLE PRECISION,
    PRIMARY KEY (host, port)
  );
  CREATE TABLE identities (
    fingerprint TEXT PRIMARY KEY,
    name TEXT UNIQUE,
    certificate TEXT NOT NULL,
    private_key TEXT NOT NULL,
    not_before DOUBLE PRECISION NOT NULL,
    not_after DOUBLE PRECISION NOT NULL
  );
  CREATE TABLE scopes (
    host TEXT NOT NULL,
    port INTEGER NOT NULL,
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL REFERENCES identities ON DELETE CASCADE,
    PRIMARY KEY (host, port, path)
  );
  CREATE TABLE imports (source TEXT PRIMARY KEY);
  `,
  `
  CREATE TABLE follows (
    url TEXT PRIMARY KEY,
    source TEXT,
    read_at DOUBLE PRECISION,
    asked_at DOUBLE PRECISION,
    due_at DOUBLE PRECISION NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    seen TEXT NOT NULL DEFAULT ''
  );
  `,
  `
  CREATE TABLE robots_reads (
    number DOUBLE PRECISION PRIMARY KEY,
    name TEXT NOT NULL,
    rules TEXT NOT NULL,
    idle_at DOUBLE PRECISION NOT NULL
  );
  CREATE TABLE robots_read_count (last DOUBLE PRECISION NOT NULL);
  INSERT INTO robots_read_count VALUES (0);
  ALTER TABLE follows ADD COLUMN logs TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE follows ADD COLUMN unseen TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE follows ADD COLUMN has_gap INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE follows ADD COLUMN started_at DOUBLE PRECISION;
  ALTER TABLE follows ADD COLUMN searched_at DOUBLE PRECISION;
  ALTER TABLE follows ADD COLUMN unfinished_searches INTEGER NOT NULL DEFAULT 0;
  UPDATE follows SET started_at = read_at,
    logs = '[{"url":"' || replace(replace(source, '\\', '\\\\'), '"', '\\"') || '","newest":null,"linksSeenAt":'
      || coalesce(CASE WHEN waiting = 0 THEN CAST(CAST(read_at AS BIGINT) AS TEXT) END, 'null') || '}]'
    WHERE source IS NOT NULL;
  UPDATE follows SET due_at = 0 WHERE waiting > 0;
  ALTER TABLE follows DROP COLUMN source;
  ALTER TABLE follows DROP COLUMN waiting;
  CREATE TABLE deliveries (
    digest TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    given_at DOUBLE PRECISION NOT NULL,
    claim TEXT
  );
  `,
  `
  ALTER TABLE follows ADD COLUMN untold TEXT NOT NULL DEFAULT '[]';
  UPDATE follows SET untold = '["gap"]' WHERE has_gap > 0;
  ALTER TABLE follows DROP COLUMN has_gap;
  `,
];
