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
`;
