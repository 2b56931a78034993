import type { Core } from '../gate/core.js';
import { CaptureStore } from '../store/library/capture-store.js';
import { CrawlStore } from '../store/library/crawl-store.js';
import { openLibraryDatabase } from '../store/library/database.js';
import { ForgottenStore } from '../store/library/forgotten-store.js';
import { RobotsStore } from '../store/library/robots-store.js';
import { SelfIndexStore } from '../store/library/self-index-store.js';
import { SiteStore } from '../store/library/site-store.js';
import type { Sqlite } from '../store/sqlite.js';
import { KeptConsent } from './kept-consent.js';
import { judgeBy } from './search/permissions.js';
import { SearchIndex } from './search/search-index.js';
import { Searcher } from './search/searcher.js';

/** library.db and its stores. They share one connection, so one transaction can change them all. */
export interface Library {
  readonly core: Core;
  readonly database: Sqlite;
  readonly robots: RobotsStore;
  readonly consent: KeptConsent;
  readonly forgotten: ForgottenStore;
  readonly captures: CaptureStore;
  readonly search: SearchIndex;
  readonly searcher: Searcher;
  readonly selfIndexes: SelfIndexStore;
  readonly sites: SiteStore;
  readonly crawls: CrawlStore;
  close(): void;
}

/** Without `create`, a library that does not exist reads as empty and no file is made. */
export function openLibrary(core: Core, options: { create: boolean }): Library {
  const database = openLibraryDatabase(core.settings.places, options);
  const robots = new RobotsStore(database);
  const consent = new KeptConsent(robots);
  const forgotten = new ForgottenStore(database);
  const captures = new CaptureStore(database);
  return {
    core,
    database,
    robots,
    consent,
    forgotten,
    captures,
    search: new SearchIndex(database, () => judgeBy(consent, forgotten)),
    searcher: new Searcher(database, captures),
    selfIndexes: new SelfIndexStore(database),
    sites: new SiteStore(database),
    crawls: new CrawlStore(database),
    close: () => database.close(),
  };
}
