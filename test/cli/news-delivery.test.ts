// Posts are marked as seen only once they have left the process, on every way out.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, test, vi } from 'vitest';
import { fakeClock } from '../support/core.js';
import { person, titles } from '../support/follower.js';
import { BIN, connect, product } from '../support/product.js';
import { capsule, gemtext } from '../support/sites.js';

const LOG = gemtext('=> a 2026-03-02 Pears\n=> b 2026-03-01 Plums\n');
const BOTH = ['Pears', 'Plums'];

async function follower() {
  const [site, user] = [await capsule({ '/log/': LOG }), product()];
  const me = person({}, user.home, fakeClock());
  await me.follow(`${site.url}/log/`);
  const stored = async (column: string) => (await me.core.state.sql.rows(`SELECT ${column} AS it FROM follows`))[0].it;
  /** Once the other process has read the site and is done with its posts. */
  const unseen = async () => {
    const claims = () => me.core.state.sql.rows('SELECT 1 FROM deliveries WHERE claim IS NOT NULL');
    await vi.waitUntil(async () => (await stored('read_at')) && (await claims()).length === 0, { timeout: 20_000 });
    return titles(await me.news({ refresh: true, peek: true }));
  };
  return { site, user, me, unseen };
}

test.skipIf(process.platform === 'win32')('news | head leaves the posts unseen', async () => {
  const { user, me } = await follower();
  const { stdout } = await promisify(execFile)('sh', ['-c', '"$0" "$1" news | head -1', process.execPath, BIN], user);
  expect([stdout, titles(await me.news())]).toEqual([expect.stringContaining('Pears'), BOTH]);
});

test('so does a stdio client that has stopped reading', async () => {
  const { site, user, unseen } = await follower();
  const { child, says } = user.start([]);
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'test', version: '1' };
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  await says(/serverInfo/);
  site.routes['/log/'] = () => child.stdout.destroy() && LOG;
  send({ id: 2, method: 'tools/call', params: { name: 'whats_new', arguments: {} } });
  expect(await unseen()).toEqual(BOTH);
});

test.each([
  ['streamable-http', 'legacy'],
  ['streamable-http', 'auto'],
  ['sse', 'legacy'],
])('and a client that has gone from %s (%s), though not one that stays', async (transport, mode) => {
  const { site, user, unseen } = await follower();
  const [url] = await user.start(['--transport', transport, '--port', 0]).says(/http:\/\/[^"]+/);
  const Transport = transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  const open = () => connect(new Transport(new URL(url)), { versionNegotiation: { mode } });
  const [leaving, staying] = [await open(), await open()];

  site.routes['/log/'] = () => undefined;
  const call = leaving.call('whats_new').catch(() => 'gone');
  await vi.waitUntil(() => site.pages().length > 0, { timeout: 20_000 });
  await leaving.client.close();
  // The server has heard of that by the time that it answers another request.
  await staying.call('follow_update', { action: 'list' });
  site.routes['/log/'] = LOG;
  site.requests.at(-1).socket.end(LOG);
  expect(await call).toBe('gone');

  await vi.waitFor(
    async () => expect(titles(await staying.call('whats_new', { refresh: true }))).toEqual(BOTH),
    20_000,
  );
  expect(await unseen()).toEqual([]);
});
