import { gzipSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { hasCopy } from '../support/library.js';
import { capsule, gemtext, plain } from '../support/sites.js';
import { openPortal, q } from './portal.js';

const indexOf = (text: string) => Buffer.concat([Buffer.from('20 text/gemini+gzip\r\n'), gzipSync(text)]);
const BROKEN_SITE = { '/': gemtext('# Home\n=> /a A\n'), '/a': gemtext('# A\n=> /lost Lost\n') };

describe("the portal's jobs", () => {
  it('take a site in, and let it go on its own word', async () => {
    const { gemini, job, webJob, post } = await openPortal();
    const site = await capsule({});
    site.routes['/search-index.gmi.gz'] = indexOf(`=> ${site.url}/a medlar\n=> gemini://other.example/ medlar\n`);
    expect(await webJob('submit', `${site.url}/search-index.gmi.gz`)).toMatch(
      /1 page can now be found[\s\S]*1 line outside/,
    );
    expect(await gemini('/search?medlar')).toContain(`${site.url}/a`);

    site.routes['/robots.txt'] = plain('User-agent: indexer\nDisallow: /\n');
    expect(await job('remove', `${site.url}/any/page`)).toContain('Deleted: 1 page from search');
    expect(await gemini('/search?medlar')).toContain('Nothing was found');
    const asked = site.requests.length;
    expect((await post('/remove', site.url)).status).toBe(303);
    expect(site.requests).toHaveLength(asked);
  });

  it('hold a submission to its quota', async () => {
    const { job } = await openPortal({}, { PORCHLIGHT_SUBMIT_SITE_QUOTA: '100' });
    const site = await capsule({});
    site.routes['/search-index.gmi.gz'] = indexOf(`=> ${site.url}/a ${'medlar '.repeat(100)}\n`);
    expect(await job('submit', `${site.url}/search-index.gmi.gz`)).toMatch(/^: failed[\s\S]*room/);
  });

  it('check one page, answer no prompt, and then leave the site alone', async () => {
    const { job, gemini, post, webJob } = await openPortal();
    const site = await capsule(BROKEN_SITE);
    expect(await job('lint', `${site.url}/?spam`)).toContain('User-agent: porchlight-lint');
    expect(site.pages()).toEqual(['/', '/.well-known/security.txt']);
    expect(await gemini(`/lint?${q(`${site.url}/a`)}`)).toMatch(/^40 That site has just had its turn/);
    expect(await post('/lint', `${site.url}/a`)).toMatchObject({
      status: 429,
      headers: { 'retry-after': expect.any(String) },
    });
    expect(await webJob('lint', site.url)).toContain('its report is shown only there');
    expect(site.requests).toHaveLength(3);
  });

  it('walk a site that invites the linter, but for the web only as far as webproxy may', async () => {
    const { job, webJob } = await openPortal();
    const inviting = (more: string) =>
      capsule({ ...BROKEN_SITE, '/robots.txt': plain(`User-agent: porchlight-lint\nDisallow:\n\n${more}`) });
    const barring = (path: string) => inviting(`User-agent: webproxy\nDisallow: ${path}\n`);
    const [open, partly, shy] = await Promise.all([barring('/'), barring('/a'), barring('/')]);
    const reports = await Promise.all([job('lint', open.url), webJob('lint', partly.url), webJob('lint', shy.url)]);
    expect(reports[0]).toContain('broken-link');
    expect(reports[1]).toMatch(/^: done/);
    expect(partly.pages()).not.toContain('/a');
    expect(reports[2]).toMatch(/^: failed[\s\S]*stay out/);
    expect(shy.pages()).toEqual([]);
  });

  it('cannot be aimed at a private address', async () => {
    const { job } = await openPortal({}, { GEMINI_ALLOW_LOCAL_HOSTS: undefined });
    const site = await capsule(BROKEN_SITE);
    const [lint, submit] = await Promise.all(['lint', 'submit', 'remove'].map((route) => job(route, site.url)));
    for (const page of [lint, submit]) expect(page).toMatch(/^: failed[\s\S]*public Gemini and Gopher servers only/);
    expect(site.connections).toBe(0);
  });

  it("start on the web only with a POST from the portal's own form, and stall nobody", async () => {
    const { web, post, gemini, portal } = await openPortal();
    const silent = await capsule({ '/robots.txt': () => undefined });
    expect((await web(`/lint?q=${q(silent.url)}`)).text).toContain(`value="${silent.url}"`);
    for (const headers of [
      { 'Sec-Fetch-Site': 'cross-site' },
      { Origin: 'https://other.example' },
      { Origin: 'null' },
    ]) {
      expect((await post('/lint', silent.url, headers)).status).toBe(403);
    }
    expect(await post('/lint', 'ftp://<b>')).toMatchObject({
      status: 400,
      text: expect.stringMatching(/value="ftp:\/\/&lt;b&gt;"/),
    });
    expect(silent.connections).toBe(0);

    const { location } = (await post('/lint', silent.url)).headers;
    await vi.waitFor(() => expect(silent.requests).toHaveLength(1), 30_000);
    expect(await web(location)).toMatchObject({
      text: expect.stringMatching(/Check: running/),
      headers: { refresh: '3' },
    });
    expect(await gemini('/search?medlar')).toMatch(/^20 /);
    await portal.close();
    await vi.waitFor(() => expect(silent.open.size).toBe(0));
  });

  it('include a recheck that nobody asked for', async () => {
    const site = await capsule({ '/robots.txt': plain('User-agent: *\nDisallow: /\n') });
    const { keep, library } = await openPortal({}, { PORCHLIGHT_RECHECK_INTERVAL_HOURS: '0.0001' });
    keep(`${site.url}/`, '# Medlar\n');
    await vi.waitFor(() => expect(hasCopy(library, `${site.url}/`)).toBe(false), 30_000);
  });
});
