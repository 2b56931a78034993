// What an owner reads when a job has ended.
import { gzipSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { JOB_LIMITS } from '../../src/portal/jobs/queue.js';
import { capsule, gemtext, hole, plain } from '../support/sites.js';
import { openPortal, q } from './portal.js';

const INDEX = '/search-index.gmi.gz';
const indexOf = (text: string) => Buffer.concat([Buffer.from('20 text/gemini+gzip\r\n'), gzipSync(text)]);
const NO_WEB = 'User-agent: webproxy\nDisallow: /\n';
const silence = () => undefined;

describe('Submit and Remove', () => {
  it('say what the web shows, what was dropped and hidden, and that an old result is old', async () => {
    const { webJob, gopher, post, web } = await openPortal();
    const site = await capsule({ [INDEX]: indexOf('=> a x\n=> b x\n=> c x\n') });
    site.routes['/robots.txt'] = plain('User-agent: webproxy\nDisallow: /a\n');
    expect(await webJob('submit', site.url)).toContain('over Gemini and Gopher, but only 2 on the web');

    Object.assign(site.routes, { [INDEX]: indexOf('=> a x\n=> b x\n'), '/robots.txt': plain(NO_WEB) });
    const removal = await webJob('remove', site.url);
    expect(removal).toContain('Deleted: 1 page from search. Hidden: 1 page from the web');
    expect(removal).toContain('2 pages in search. The web shows none of that.');
    expect(removal).not.toContain('not read again');
    expect(await gopher(`/submit\t${site.url}`)).toContain('The site was not read again');
    expect((await web((await post('/submit', site.url)).headers.location)).text).toContain('an earlier request');
  });

  it('refuse an index that was built for another address, though the site invites the crawler', async () => {
    const { job } = await openPortal();
    const invitation = plain('User-agent: porchlight\nDisallow:\n');
    const site = await capsule({ [INDEX]: indexOf('=> gemini://other.example/ x\n'), '/robots.txt': invitation });
    const [submission, removal] = [await job('submit', site.url), await job('remove', site.url)];
    expect(submission).toMatch(/^: failed[\s\S]*--base/);
    expect(removal).toContain('The library holds nothing of that site.');
    expect(site.pages()).toEqual([INDEX]);
  });

  it('crawl a hole once it invites the crawler, and let go of a page that it has deleted', async () => {
    const { job, gemini } = await openPortal();
    const site = await hole({ '/a': 'quince', '/b': 'medlar' });
    site.routes[''] = site.item('0', 'A', '/a') + site.item('0', 'B', '/b');
    expect(await job('submit', `${site.url}/0/b`)).toMatch(/^: failed[\s\S]*User-agent: porchlight\nDisallow:\n/);
    expect(site.pages()).toEqual(['/b', INDEX]);
    site.routes['robots.txt'] = 'User-agent: porchlight\nDisallow:\n';
    expect(await job('submit', site.url)).toContain('3 pages can now be found.');

    delete site.routes['/a'];
    expect(await job('remove', `${site.url}/0/a`)).toMatch(
      /Deleted: 1 page from search[\s\S]*not found on your server/,
    );
    expect(await gemini('/search?quince')).not.toContain(`${site.url}/0/a`);
  });
});

describe('a check', () => {
  it('keeps its findings at the time limit, and names no flag', async () => {
    const { job } = await openPortal({ jobTimeout: 2 });
    const site = await capsule({
      '/robots.txt': plain('User-agent: porchlight-lint\nDisallow:\n'),
      '/': gemtext('# Home\n=> gemini://other.example/ Away\n=> /silent Silent\n'),
      '/silent': silence,
    });
    const report = await job('lint', site.url);
    expect(report).toMatch(/^: done[\s\S]*only part of the site[\s\S]*link-host/);
    expect(report).not.toMatch(/\s--[a-z]/);
  });

  it('lists every place of a finding', async () => {
    const { webJob, job } = await openPortal();
    const site = await capsule({ '/': gemtext(`# Home\n${'=>\n'.repeat(12)}`) });
    const places = Array.from({ length: 11 }, (_, n) => `${site.url}/ line ${n + 3}`);
    const onWeb = /<details><summary>11 more places.*<\/details>/.exec(await webJob('lint', site.url))[0];
    for (const report of [onWeb, await job('lint', site.url)])
      expect(report.match(/gemini:\S+ line \d+/g)).toEqual(places);
  });

  it('leaves the web once a removal or the library has read a no to webproxy', async () => {
    const { post, web, gemini, webJob, robots } = await openPortal();
    const sites = await Promise.all([1, 2].map(() => capsule({ '/': gemtext('#Secret\n') })));
    const paths = [];
    for (const { url } of sites) paths.push((await post('/lint', url)).headers.location);
    for (const path of paths)
      await vi.waitFor(async () => expect((await web(path)).text).toContain('What robots may do'), 30_000);

    sites[0].routes['/robots.txt'] = plain(NO_WEB);
    expect(await webJob('remove', sites[0].url)).toContain('now hidden from the web');
    expect((await web(paths[1])).text).toContain('What robots may do');
    robots(sites[1].url, NO_WEB);
    for (const path of paths) {
      expect((await web(path)).text).toContain('now bars webproxy');
      expect((await web(path)).text).not.toContain('What robots may do');
      expect(await gemini(path)).toContain('What robots may do');
    }
  });
});

describe('every job', () => {
  it('says to submit it again once a restart has lost it', async () => {
    const { gemini, gopher, web } = await openPortal();
    const path = `/job/${'0'.repeat(24)}`;
    for (const page of [await gemini(path), await gopher(path), (await web(path)).text]) {
      expect(page).toMatch(/restart.*Submit it again/);
    }
  });

  it.each([
    ['a silent server', silence, /robots.txt could not be read[\s\S]*its server is running/],
    ['a 44', '44 3600\r\n', /(pause|slow down)[\s\S]*(later|Ask again after that)/],
  ])('says what to do about %s, and deletes nothing', async (_, reply, advice) => {
    const { job, keep, gemini } = await openPortal({}, { GEMINI_TIMEOUT_SECONDS: '1' });
    const site = await capsule({ '/robots.txt': reply });
    keep(`${site.url}/`, '# Medlar\n');
    for (const page of await Promise.all(['lint', 'submit', 'remove'].map((route) => job(route, site.url)))) {
      expect(page).toMatch(/^: failed/);
      expect(page).toMatch(advice);
    }
    expect(await gemini('/search?medlar')).toContain(site.url);
  });

  it('is refused when the queue is full, with the time to wait, on all three protocols', async () => {
    const { gemini, gopher, post } = await openPortal({}, { GEMINI_ALLOWED_HOSTS: '127.0.0.1' });
    // The two that run keep the rest from starting.
    for (const _ of [1, 2]) await post('/lint', (await hole({ 'robots.txt': silence })).url);
    let last = '';
    for (let n = 2; n < JOB_LIMITS.unfinished; n++) last = await gemini(`/lint?${q(`gemini://host${n}.invalid/`)}`);
    expect(last).toContain('number 18 in the queue');
    const [url, refusal] = ['gemini://late.invalid/', 'The queue is full. Try again in 60 s.'];
    expect(await gemini(`/lint?${q(url)}`)).toBe(`40 ${refusal}\r\n`);
    expect(await gopher(`/lint\t${url}`)).toContain(`3${refusal}`);
    expect(await post('/lint', url)).toMatchObject({ status: 429, text: expect.stringContaining(refusal) });
  });
});
