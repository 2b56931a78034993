import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { crawlInto } from '../../src/library/crawler/crawl.js';
import { forget } from '../../src/library/forget.js';
import type { Library } from '../../src/library/library.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { inLibrary } from '../support/library.js';
import { BIN, product } from '../support/product.js';
import { hole } from '../support/sites.js';
import { isInFiles, testLibrary } from './support.js';

const PAGES = 80;
const points = (count: number, max: number) =>
  fc.sample(fc.noBias(fc.integer({ min: 1, max })), { seed: 9, numRuns: count });

/** One menu, and pages that do not compress. */
async function largeHole(onPage = () => {}) {
  const host = await hole({});
  const selectors = Array.from({ length: PAGES }, (_, page) => `/xylocarp${page}`);
  host.routes[''] = selectors.map((selector) => host.item('0', 'Page', selector)).join('');
  for (const selector of selectors) {
    host.routes[selector] = () => {
      onPage();
      return createHash('shake256', { outputLength: 3000 }).update(selector).digest('base64');
    };
  }
  return host;
}

/** Checks the file and every body, and that search and the archive are in step. Gives the number of pages. */
function soundPages({ database, captures, search }: Library): number {
  expect(database.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  const urls = [...captures.urls('')];
  expect(urls.filter((url) => !captures.replyOf(captures.latest(url)) || !search.has(url))).toEqual([]);
  expect(search.count('')).toBe(urls.length);
  return urls.length;
}

const pagesOf = ({ env }) => inLibrary(testCore(env), soundPages);

describe('kill -9', () => {
  it('in a crawl loses at most the page in hand, and the next run goes on from there', async () => {
    let onPage = () => {};
    const [user, host] = [product(), await largeHole(() => onPage())];
    const served = () => host.pages().filter((target) => target in host.routes);
    const kills = points(4, PAGES / 5);
    for (const point of kills) {
      const { child, ended } = user.start(['crawl', host.url, '--archive']);
      let pages = 0;
      onPage = () => void (++pages === point && setTimeout(point % 4).then(() => child.kill('SIGKILL')));
      expect((await ended).code).not.toBe(0);
      expect(await pagesOf(user)).toBeGreaterThanOrEqual(new Set(served()).size - 1);
    }
    onPage = () => {};
    expect(await user.json(['crawl', host.url, '--archive'])).toMatchObject({ resumed: true, finished: true });
    expect(await pagesOf(user)).toBe(PAGES + 1);
    expect(served().length).toBeLessThanOrEqual(PAGES + 1 + kills.length);
  });

  it('in a forget leaves all or nothing, and the next one erases the bytes', async () => {
    const [first, host] = [product(), await largeHole()];
    await first.run(['crawl', host.url, '--archive']);
    for (const point of points(3, 6)) {
      const dataDir = folder();
      cpSync(join(first.home, 'data', 'porchlight'), dataDir, { recursive: true });
      const user = product({ PORCHLIGHT_DATA_DIR: dataDir });
      const { child, ended } = user.start(['forget', host.url, '--yes']);
      // The summary comes just before the deletion, which is then stopped at one of its writes.
      await once(child.stderr, 'data');
      let writes = 0;
      const watcher = watch(dataDir, () => ++writes === point * 8 && child.kill('SIGKILL'));
      await ended;
      watcher.close();
      expect([0, PAGES + 1]).toContain(await pagesOf(user));
      expect((await user.json(['forget', host.url, '--yes'])).erased).toBe(true);
      expect(isInFiles(dataDir, 'ylocarp')).toBe(false);
    }
  });
});

describe('a full disk', () => {
  it('stops a crawl with what it reported saved, and the next run finishes it', async () => {
    const [{ library, crawl }, host] = [testLibrary(), await largeHole()];
    // SQLite fails at this limit just as it does when the system has no room.
    library.database.all('PRAGMA max_page_count = 130');
    let reported = 0;
    const onProgress = ({ captured }) => {
      reported = captured;
    };
    await expect(crawlInto(library, { urls: [parseUrl(host.url)], onProgress })).rejects.toMatchObject({
      code: 'STORE_FULL',
    });
    expect([reported > 0, soundPages(library)]).toEqual([true, reported]);
    library.database.all('PRAGMA max_page_count = 100000');
    expect(await crawl(host.url)).toMatchObject({ resumed: true, captured: PAGES + 1 - reported });
    expect((await forget(library.core, parseUrl(host.url))).captures).toBe(PAGES + 1);
  });

  it.skipIf(process.platform === 'win32')('that the system reports stops a crawl or a forget cleanly', async () => {
    const [user, host] = [product(), await largeHole()];
    const limited = async (blocks: number, ...args: string[]) => {
      const child = spawn('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, BIN, ...args], {
        env: user.env,
      });
      const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
      expect([code, stderr.join('')]).toEqual([1, expect.stringMatching(/^error: .*\[STORE_\w+\]$/ms)]);
    };
    await limited(2000, 'crawl', host.url);
    expect(await pagesOf(user)).toBeGreaterThan(0);
    await user.run(['crawl', host.url]);
    await limited(200, 'forget', host.url, '--yes');
    expect(await pagesOf(user)).toBe(PAGES + 1);
  });
});
