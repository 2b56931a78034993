import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { parseUrl } from '../../../src/formats/url.js';
import { saveInto } from '../../../src/library/archive/save.js';
import type { Library } from '../../../src/library/library.js';
import { importInto } from '../../../src/library/warc/import.js';
import { testCore } from '../../support/core.js';
import { inLibrary } from '../../support/library.js';
import { BIN, product } from '../../support/product.js';
import { capsule, gemtext, plain } from '../../support/sites.js';
import { day, response, testArchive } from './support.js';

const PAGES = 3000;
const points = (count: number, max: number) =>
  fc.sample(fc.noBias(fc.integer({ min: 1, max })), { seed: 6, numRuns: count });

/** The robots.txt comes last, and bars the page that sorts first. */
function warcFile(): Buffer {
  const pages = Array.from({ length: PAGES }, (_, page) =>
    response(`/p${page}`, day(1), gemtext(randomBytes(150).toString('hex'))),
  );
  const rules = response('/robots.txt', day(1), plain('User-agent: archiver\nDisallow: /a\n'));
  return Buffer.concat([response('/a', day(1), gemtext('barred')), ...pages, rules]);
}

/** Checks the file and every body, and gives the URLs held. */
function soundUrls({ database, captures }: Library): string[] {
  expect(database.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(database.all('PRAGMA foreign_key_check')).toEqual([]);
  expect(database.all('SELECT id FROM bodies WHERE id NOT IN (SELECT body_id FROM captures)')).toEqual([]);
  const urls = [...captures.urls('')];
  expect(urls.filter((url) => !captures.replyOf(captures.latest(url)) || url.endsWith('/a'))).toEqual([]);
  return urls;
}

const reopened = <Result>({ home }, work: (library: Library) => Result) => inLibrary(testCore({ HOME: home }), work);

describe('kill -9', () => {
  it('in an import loses nothing that was committed, and the next run finishes it', async () => {
    const user = product();
    writeFileSync(join(user.home, 'in.warc'), warcFile());
    const held = ({ captures }: Library) => captures.count({ prefix: '' }).captures;
    for (const point of points(3, PAGES / 2).sort((a, b) => a - b)) {
      const { child, ended } = user.start(['archive', 'import', 'in.warc']);
      const committed = await reopened(user, async (library) => {
        await vi.waitUntil(() => held(library) >= point, { interval: 5, timeout: 60_000 });
        return held(library);
      });
      await setTimeout(point % 30);
      child.kill('SIGKILL');
      await ended;
      expect((await reopened(user, soundUrls)).length).toBeGreaterThanOrEqual(committed);
    }
    await user.run(['archive', 'import', 'in.warc']);
    expect(await reopened(user, held)).toBe(PAGES + 1);
  }, 120_000);

  it('in a save loses no page that was reported saved', async () => {
    const [user, site] = [product(), await capsule({ '*': () => gemtext(randomBytes(200_000).toString('hex')) })];
    const reported = [];
    for (const [index, delay] of [...points(4, 60), Infinity].entries()) {
      const url = `${site.url}/${index}`;
      const { child, ended, says } = user.start(['archive', 'save', url]);
      await vi.waitUntil(() => site.pages().includes(`/${index}`), { interval: 2, timeout: 60_000 });
      await (delay === Infinity ? says(/Saved/) : setTimeout(delay));
      child.kill('SIGKILL');
      if ((await ended).stdout.includes('Saved')) reported.push(url);
      expect(await reopened(user, soundUrls)).toEqual(expect.arrayContaining(reported));
    }
  }, 120_000);
});

describe('a full disk', () => {
  /** SQLite fails at this limit just as it does when the system has no room. */
  function leaveRoom({ database }: Library, pages: number): void {
    database.all(
      `PRAGMA max_page_count = ${database.all<{ page_count: number }>('PRAGMA page_count')[0].page_count + pages}`,
    );
  }

  it('stops an import with what it reported saved, and the next run finishes it', async () => {
    const [{ library }, file] = [testArchive(), warcFile()];
    leaveRoom(library, 150);
    let reported = 0;
    const onSaved = ({ added }) => {
      reported = added;
    };
    await expect(importInto(library, [file], { onSaved })).rejects.toMatchObject({ code: 'STORE_FULL' });
    expect(reported).toBeGreaterThan(0);
    expect(soundUrls(library)).toHaveLength(reported);
    leaveRoom(library, 100_000);
    expect((await importInto(library, [file], {})).added).toBe(PAGES + 1 - reported);
  }, 60_000);

  it('stops a save and leaves the earlier version', async () => {
    const [{ library, story }, site] = [testArchive(), await capsule({ '/p': gemtext('small') })];
    const url = parseUrl(`${site.url}/p`);
    await saveInto(library, url);
    site.routes['/p'] = gemtext(randomBytes(100_000).toString('hex'));
    leaveRoom(library, 2);
    await expect(saveInto(library, url)).rejects.toMatchObject({ code: 'STORE_FULL' });
    expect([soundUrls(library), story(url.href).map(([text]) => text)]).toEqual([[url.href], ['small']]);
  });

  it.skipIf(process.platform === 'win32')(
    'that the system reports leaves a sound library and no half export',
    async () => {
      const user = product();
      const limited = (...args: string[]) =>
        spawnSync('sh', ['-c', 'ulimit -f 1000; exec "$@"', 'sh', process.execPath, BIN, 'archive', ...args], {
          cwd: user.home,
          env: user.env,
          encoding: 'utf8',
        });
      const failure = { status: 1, stderr: expect.stringMatching(/^error: .*\[(STORE_\w+|FILE_ERROR)\]$/ms) };
      writeFileSync(join(user.home, 'in.warc'), warcFile());
      expect(limited('import', 'in.warc')).toMatchObject(failure);
      await reopened(user, soundUrls);
      expect((await user.run(['archive', 'import', 'in.warc'])).code).toBe(0);
      expect(limited('export', 'out.warc')).toMatchObject(failure);
      expect(readdirSync(user.home).sort()).toEqual(['data', 'in.warc']);
    },
    60_000,
  );
});
