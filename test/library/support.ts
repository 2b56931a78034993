import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parseUrl } from '../../src/formats/url.js';
import { crawl } from '../../src/library/crawler/crawl.js';
import { recheck } from '../../src/library/recheck/recheck.js';
import { submitIndex } from '../../src/library/self-index/submit.js';
import { viewFor } from '../../src/library/view.js';
import { type Env, fakeClock, testCore } from '../support/core.js';
import { openLibrary } from '../support/library.js';
import { capsule, gemtext, makeCertificate, plain, type Routes } from '../support/sites.js';

export const DAY = 86_400_000;
export const INDEX = '/search-index.gmi.gz';

const certificate = await makeCertificate();

export const site = (routes: Routes, host = '127.0.0.1') => capsule(routes, { host, certificate });
export const rules = (agent: string, path: string) => plain(`User-agent: ${agent}\nDisallow: ${path}\n`);
export const served = (file: Buffer) => Buffer.concat([Buffer.from('20 text/gemini+gzip; lang=en\r\n'), file]);
export const packed = (text: string | Buffer) => served(gzipSync(text));
export const hangUp = ({ socket }) => void socket.destroy();
/** What a crawl asked for, beside robots.txt and self-indexes. */
export const asked = ({ pages }) => pages().filter((target: string) => !target.endsWith('search-index.gmi.gz'));

export const garden = (more: Routes = {}, host = undefined) =>
  site(
    {
      '/': gemtext('# Garden\n=> quince.gmi One\n=> diary.gmi Two\n'),
      '/quince.gmi': gemtext('# Quince\nBoil the fruit into jelly.\n'),
      '/diary.gmi': gemtext('# Diary\nI pruned the medlar and ate jelly.\n'),
      ...more,
    },
    host,
  );

/** A real library on a clock that the test moves. As with separate commands, no robots.txt is cached between steps. */
export function testLibrary(env: Env = {}) {
  const clock = fakeClock();
  const first = testCore(env, { clock });
  const library = openLibrary(first);
  const { dataDir } = first.settings.places;
  const anew = () => {
    clock.advance(1);
    return testCore({ ...env, PORCHLIGHT_DATA_DIR: dataDir }, { clock });
  };
  const urls = (given: string | string[]) => [given].flat().map((url) => parseUrl(url));
  const search = (query: string, audience = 'person') =>
    viewFor(first, audience as 'person').index.search(query, { limit: 50 }).results;
  return {
    library,
    clock,
    anew,
    search,
    crawl: (given: string | string[], options = {}) => crawl(anew(), { urls: urls(given), ...options }),
    recheck: (given: string | string[] = [], options = {}) => recheck(anew(), { urls: urls(given), ...options }),
    submit: (url: string, options = {}) => submitIndex(anew(), parseUrl(url), options),
    /** The paths of the pages that a search finds, sorted. */
    found: (query: string, audience = 'person') =>
      search(query, audience)
        .map(({ url }) => pathOf(url))
        .sort(),
    copies: () => [...library.captures.urls('')].map(pathOf),
    isOnDisk: (text: string) => isInFiles(dataDir, text),
  };
}

export function isInFiles(folder: string, text: string): boolean {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.\w+(-wal)?$/.test(name));
  return files.some((name) => readFileSync(join(folder, name)).includes(text));
}

function pathOf(url: string): string {
  return url.replace(/^\w+:\/\/[^/]*/, '');
}
