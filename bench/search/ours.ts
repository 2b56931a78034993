import { rmSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { parseUrl } from '../../src/formats/url.js';
import { createCore } from '../../src/gate/core.js';
import { Library } from '../../src/library/library.js';
import type { FetchedPage } from '../../src/library/search/search-index.js';
import { loadSettings } from '../../src/settings/settings.js';
import { cachePath } from './cache.js';
import { type Corpus, gemtextOf } from './corpus.js';

export interface OurBuild {
  readonly cpuSeconds: number;
  readonly bytes: number;
  /** The most memory held during each tenth of the build. */
  readonly residentBytes: readonly number[];
}

const GEMTEXT = { type: 'text', subtype: 'gemini', charset: null, lang: 'en' };

export function openOurs(name: string): Library {
  const core = createCore(loadSettings({ PORCHLIGHT_DATA_DIR: cachePath(name) }));
  return new Library(core, core.settings.places.libraryFile);
}

/** Times all that follows a fetch: parsing, asking the kept consent, stemming, and storing text, links and index. */
export async function buildOurs(name: string, corpus: Corpus, size: number, pagesPerCommit: number): Promise<OurBuild> {
  rmSync(cachePath(name), { recursive: true, force: true });
  const library = openOurs(name);
  const residentBytes: number[] = [];
  let microseconds = 0;
  for (let first = 0; first < size; first += pagesPerCommit) {
    const batch = Array.from({ length: pagesPerCommit }, (_, index) => fetched(corpus, first + index));
    const start = process.cpuUsage();
    library.write(library.search.prepare(batch));
    await setImmediate();
    const { user, system } = process.cpuUsage(start);
    microseconds += user + system;
    const tenth = Math.floor((first * 10) / size);
    residentBytes[tenth] = Math.max(residentBytes[tenth] ?? 0, process.memoryUsage.rss());
  }
  library.search.flushPending();
  library.database.truncateLog();
  library.close();
  return { cpuSeconds: microseconds / 1e6, bytes: statSync(library.database.file).size, residentBytes };
}

function fetched(corpus: Corpus, number: number): FetchedPage {
  const page = corpus.page(number);
  const text = gemtextOf(page);
  const content = { url: parseUrl(page.url), size: text.length, incomplete: null };
  return { page: { kind: 'gemtext', ...content, mediaType: GEMTEXT, charset: 'utf-8', text }, fetchedAt: Date.now() };
}
