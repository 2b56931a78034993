import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { captureResult, exportReport, importReport, saveResult } from '../../../src/library/archive/results.js';
import { product } from '../../support/product.js';
import { capsule, gemtext, latin1, plain } from '../../support/sites.js';
import { day, members, response, SITE, testArchive } from './support.js';

/** A user, and their library open in this process too. */
function userWithArchive(env = {}) {
  const user = product(env);
  return { user, archive: testArchive({ HOME: user.home }) };
}

describe('at the terminal', () => {
  it('saves, lists, shows and compares versions, and needs the site only to save', async () => {
    const [user, site] = [product(), await capsule({ '/plant': gemtext('Day 400\n') })];
    const url = `${site.url}/plant`;
    expect((await user.run(['archive', 'save', url])).stdout).toMatch(/^Saved a version/);
    site.routes['/plant'] = gemtext('Day 666\x1b[2J\n');
    expect(saveResult.parse(await user.json(['archive', 'save', url])).outcome).toBe('added');
    site.stop();
    const [, oldest] = captureResult.array().parse((await user.json(['archive', 'history', url])).captures);
    const shown = await user.run(['archive', 'show', url, '--at', oldest.captured_at]);
    expect(shown).toMatchObject({
      code: 0,
      stdout: 'Day 400\n',
      stderr: expect.stringMatching(/^A copy of .* captured 20/),
    });
    expect((await user.run(['archive', 'diff', url])).stdout).toMatch(/\n-Day 400\n\+Day 666\n$/);
  });

  it('says why there is no copy, and makes no library by looking', async () => {
    const user = product();
    expect(await user.run(['archive', 'show', SITE])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no copy/),
    });
    expect((await user.json(['archive', 'history', SITE])).captures).toEqual([]);
    expect((await user.run(['archive', 'show', SITE, '--at', '2024-02-30'])).code).toBe(2);
    expect((await user.json(['archive', 'import', 'nowhere.warc'])).error.code).toBe('FILE_ERROR');
    expect(readdirSync(user.home)).toEqual([]);
  });

  it('describes a binary copy, and saves it byte for byte', async () => {
    const { user, archive } = userWithArchive();
    archive.keep('/logo', latin1('20 image/png\r\n\x89PNG\0\xff'), day(1));
    expect((await user.run(['archive', 'show', `${SITE}/logo`])).stdout).toMatch(/image\/png.*--output/);
    await user.run(['archive', 'show', `${SITE}/logo`, '--output', 'logo.png']);
    expect(readFileSync(join(user.home, 'logo.png'), 'latin1')).toBe('\x89PNG\0\xff');
  });

  it('exports one site, replaces no file unasked, and imports from a pipe', async () => {
    const { user, archive } = userWithArchive();
    for (const url of ['/p', 'gemini://example.net/']) archive.keep(url, gemtext('a'), day(1));
    const command = ['archive', 'export', 'out.warc.gz', '--site', 'example.org'];
    expect(exportReport.parse(await user.json(command))).toMatchObject({ sites: 1, captures: 1 });
    expect((await user.run(command)).stderr).toMatch(/--force/);
    const importing = product().start(['archive', 'import', '-', '--json']);
    importing.child.stdin.end(readFileSync(join(user.home, 'out.warc.gz')));
    expect(importReport.parse(JSON.parse((await importing.ended).stdout)).added).toBe(1);
  });

  it('reports a damaged record and imports the rest', async () => {
    const user = product();
    const records = members(['/a', '/b', '/c'].map((path) => response(path, day(1), gemtext(path))));
    records[1].fill(0xff, 30, 40);
    writeFileSync(join(user.home, 'in.warc.gz'), Buffer.concat(records));
    expect(await user.run(['archive', 'import', 'in.warc.gz'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Imported 2 new captures.*Skipped 1 record: damaged/s),
      stderr: expect.stringContaining('Record 2: Its gzip data is damaged.'),
    });
  });
});

describe('for a model', () => {
  it('says how to make one, and makes no file, where there is no library', async () => {
    const [user, site] = [product(), await capsule({ '/': '41 Down\r\n' })];
    const { client, fetch } = await user.mcp();
    const result = await client.callTool({ name: 'archive_fetch', arguments: { url: site.url } });
    expect(result.structuredContent).toMatchObject({ error: { code: 'NO_LIBRARY', next_step: /porchlight crawl/ } });
    expect((await fetch(`${site.url}/`)).error.next_step).not.toMatch(/archive/);
    expect(existsSync(join(user.home, 'data', 'porchlight', 'library.db'))).toBe(false);
  });

  it("gives marked copies in the reader's views and windows, under the reader's rules", async () => {
    const { user, archive } = userWithArchive({
      GEMINI_DENIED_MIME_TYPES: 'text/csv',
      GEMINI_ALLOWED_HOSTS: 'example.org',
    });
    archive.keep('/p', gemtext('# Old\n'), day(1));
    archive.keep('/p', gemtext('# Quince\nBoil the fruit.\n# Medlar\n'), day(2));
    archive.keep('/table', '20 text/csv\r\n1,2', day(1));
    archive.keep('gopher://example.org/', 'iHello\t\terror.host\t1\r\n.\r\n', day(1));
    for (const url of ['/diary', 'gemini://example.net/']) archive.keep(url, plain('private'), day(1));
    const { call } = await user.mcp();
    const copy = (path: string, args = {}) =>
      call('archive_fetch', { url: path[0] === '/' ? SITE + path : path, ...args });

    expect(await copy('/p', { view: 'text', at: '2024-01-01' })).toMatchObject({
      copy: { note: expect.stringMatching(/not the live page/), captured_at: '2024-01-01T12:00:00+00:00' },
      cached: true,
      text: '# Old\n',
    });
    expect((await copy('/p', { view: 'outline' })).outline).toHaveLength(2);
    expect(await copy('/p', { view: 'text', max_chars: 9 })).toMatchObject({ truncated: true, next_offset: 9 });
    expect((await copy('gopher://example.org/')).kind).toBe('menu');

    archive.rules('User-agent: ClaudeBot\nDisallow: /diary\n');
    const refusals = [
      copy('/diary'),
      copy('/table'),
      copy('gemini://example.net/'),
      copy('/none'),
      copy('/p', { at: 'May' }),
    ];
    expect((await Promise.all(refusals)).map(({ error }) => error.code)).toEqual([
      'BLOCKED_BY_ROBOTS',
      'CONTENT_FILTERED',
      'INVALID_REQUEST',
      'NO_COPY',
      'INVALID_REQUEST',
    ]);
  });

  it('is pointed to a copy that it may read when the site is down', async () => {
    const [{ user, archive }, site] = [userWithArchive(), await capsule({ '*': '41 Down\r\n' })];
    for (const path of ['/open', '/diary']) archive.keep(site.url + path, gemtext('a'), day(1));
    archive.rules('User-agent: GPTBot\nDisallow: /diary\n', day(1), `${site.url}/robots.txt`);
    const { fetch } = await user.mcp();
    const advice = async (path: string) => (await fetch(site.url + path)).error.next_step;
    expect(await advice('/open')).toMatch(/copy from 2024-01-01.*archive_fetch/);
    expect((await advice('/diary')) + (await advice('/none'))).not.toMatch(/archive_fetch/);
  });
});
