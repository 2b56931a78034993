// Each core stands for one process. They share a data folder, and nothing else.
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { searchSite } from '../../src/library/site-search/site-search.js';
import { Reader } from '../../src/reader/reader.js';
import { INDEX, isInFiles, packed, rules, site } from '../library/support.js';
import { fakeClock, testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { gemtext, hole, plain } from '../support/sites.js';

const MINUTE = 60_000;

function processes() {
  const [clock, dataDir] = [fakeClock(), folder()];
  const start = () => new Reader(testCore({ PORCHLIGHT_DATA_DIR: dataDir }, { clock }));
  const server = start();
  const outcome = async (url: string, reader = server) => (await reader.fetch(url)).error?.code ?? 'read';
  return { clock, dataDir, start, server, outcome };
}

const robotsRequests = ({ requests }) => requests.filter(({ target }) => target.endsWith('robots.txt')).length;

describe('a robots.txt that another process has read', () => {
  it.each(['/', '/~ash/'])('binds a cached page in %s, and so does a later yes', async (place) => {
    const [{ start, outcome }, host] = [processes(), await site({ '*': gemtext('# Diary\n') })];
    const url = `${host.url}${place}diary`;
    const outcomes = [await outcome(url)];
    for (const file of [rules('GPTBot', '/'), '51\r\n']) {
      host.routes[`${place}robots.txt`] = file;
      await outcome(url, start());
      outcomes.push(await outcome(url));
    }
    expect(outcomes).toEqual(['read', 'BLOCKED_BY_ROBOTS', 'read']);
  });

  it('binds a hole, which leaves no name behind, and no digest after ten minutes', async () => {
    const [{ clock, dataDir, start, server, outcome }, host] = [processes(), await hole({ '/~zqxjkvw/a': 'text' })];
    const url = `${host.url}/0/~zqxjkvw/a`;
    await outcome(url);
    host.routes['/~zqxjkvw/robots.txt'] = 'User-agent: *\nDisallow: /\n';
    await outcome(url, start());
    expect([await outcome(url), isInFiles(dataDir, 'zqxjkvw')]).toEqual(['BLOCKED_BY_ROBOTS', false]);
    clock.advance(11 * MINUTE);
    await outcome((await site({})).url, start());
    expect(await server.core.state.sql.rows('SELECT * FROM robots_reads')).toHaveLength(1);
  });

  it("binds a self-index that is in a site search's memory", async () => {
    const [{ start, server, outcome }, host] = [
      processes(),
      await site({ [INDEX]: packed('=> /a quince\n=> /b pear\n'), '/': gemtext('# Home\n') }),
    ];
    const search = () => searchSite(server.core, parseUrl(host.url), 'quince', { audience: 'model' });
    expect((await search()).total).toBe(1);
    host.routes['/robots.txt'] = rules('ClaudeBot', '/a');
    await outcome(`${host.url}/a`, start());
    expect((await search()).total).toBe(0);
  });

  it('costs the site nothing if the rules are the same, however long the server is idle', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const [{ clock, start, outcome }, host] = [processes(), await site({ '/': gemtext('# Home\n') })];
    host.routes['/robots.txt'] = () => plain(`${'# now\n'.repeat(host.requests.length)}User-agent: *\nDisallow: /a\n`);
    await outcome(host.url);
    for (const _ of [1, 2, 3]) {
      await outcome(host.url, start());
      clock.advance(11 * MINUTE);
      await vi.advanceTimersByTimeAsync(11 * MINUTE);
    }
    expect([await outcome(host.url), robotsRequests(host)]).toEqual(['read', 4]);
  });

  it('binds a server that slept until the note of it was gone', async () => {
    const [{ clock, start, outcome }, host] = [processes(), await site({ '/': gemtext('# Home\n') })];
    await outcome(host.url);
    host.routes['/robots.txt'] = rules('*', '/');
    await outcome(host.url, start());
    clock.advance(11 * MINUTE);
    await outcome((await site({})).url, start());
    expect(await outcome(host.url)).toBe('BLOCKED_BY_ROBOTS');
  });
});
