/** What the library knows of sites, beside their content. Times are milliseconds since 1970. */
export const SITES_SCHEMA = `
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

CREATE TABLE erasure (deletions INTEGER NOT NULL);
INSERT INTO erasure VALUES (0);
`;
