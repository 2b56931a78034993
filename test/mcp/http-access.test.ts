import { once } from 'node:events';
import { request } from 'node:http';
import { SSEClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, test } from 'vitest';
import { Budget } from '../../src/mcp/budget.js';
import { accessCheck, knowsItsCallers } from '../../src/mcp/http/access.js';
import { toolsFor } from '../../src/mcp/server.js';
import { updateIdentity } from '../../src/reader/identity-requests.js';
import { testCore } from '../support/core.js';
import { connect, product } from '../support/product.js';
import { capsule, plain } from '../support/sites.js';

test.each([
  ['127.0.0.1', [], { host: 'localhost:8000' }, undefined],
  ['127.0.0.1', [], { host: '[::1]:8000', origin: 'http://localhost:5173' }, undefined],
  ['127.0.0.1', [], { host: 'elsewhere.example' }, 421],
  ['127.0.0.1', [], { host: 'localhost.elsewhere.example' }, 421],
  ['127.0.0.1', [], {}, 421],
  ['127.0.0.1', [], { host: 'localhost', origin: 'https://elsewhere.example' }, 403],
  ['127.0.0.1', [], { host: 'localhost', origin: 'null' }, 403],
  ['0.0.0.0', [], { host: 'anything.example' }, undefined],
  ['0.0.0.0', [], { host: 'mcp.example', origin: 'https://elsewhere.example' }, 403],
  ['0.0.0.0', [], { host: 'rebound.example', origin: 'http://rebound.example' }, 403],
  ['0.0.0.0', ['mcp.example'], { host: 'MCP.example:9', origin: 'https://mcp.example' }, undefined],
  ['0.0.0.0', ['mcp.example:8000'], { host: 'mcp.example:9' }, 421],
  ['0.0.0.0', ['mcp.example:443'], { host: 'mcp.example' }, undefined],
  ['192.0.2.7', ['mcp.example'], { host: '192.0.2.7:8000' }, undefined],
  ['0.0.0.0', ['mcp.example'], { host: 'anything.example' }, 421],
])('bound to %s and allowing %j, %j gets %s', (host, allowedHosts, headers, status) => {
  expect(accessCheck({ host, allowedHosts, token: null })(headers)?.status).toBe(status);
});

test.each([
  ['127.0.0.1', [], null, true],
  ['::1', ['localhost:9000', 'porch.localhost', '[::1]:*'], null, true],
  ['127.0.0.1', ['localhost', 'mcp.example:443'], null, false],
  ['127.0.0.1', ['mcp.example'], 'sesame', true],
  ['0.0.0.0', ['localhost'], null, false],
])('bound to %s, allowing %j and with the token %s, callers are known: %s', (host, allowedHosts, token, isKnown) => {
  expect(knowsItsCallers({ host, allowedHosts, token })).toBe(isKnown);
});

test('an unknown caller has no identity tools, cannot change pins, and is sent with no identity', async () => {
  const site = await capsule({ '*': ({ identity }) => plain(identity ?? 'nobody') });
  const core = testCore();
  await updateIdentity(core, { action: 'create', url: site.url });
  const [known, unknown] = [true, false].map(
    (isKnown) => new Map(toolsFor(core, isKnown).map((tool) => [tool.name, tool])),
  );
  expect([...known.keys()].filter((name) => !unknown.has(name))).toEqual([
    'follow_update',
    'gemini_send',
    'gemini_trust_update',
    'gemini_client_cert_list',
    'gemini_client_cert_update',
  ]);
  expect((await unknown.get('gemini_fetch').run({ url: site.url }, { budget: new Budget(Infinity) })).content).toBe(
    'nobody',
  );
  expect(site.identitiesSeen).toEqual([]);
});

describe.each([
  ['streamable-http', 'POST', '/mcp', 400],
  ['sse', 'GET', '/sse', 200],
])('%s', (transport, method, path, admitted) => {
  test('wants its token and its own Host everywhere but at /health, and ends cleanly at SIGTERM', async () => {
    const server = product({ PORCHLIGHT_HTTP_TOKEN: 'sesame' }).start(['--transport', transport, '--port', 0]);
    const [, port] = await server.says(/127\.0\.0\.1:(\d+)/);
    const statusOf = async (options) => {
      const [response] = await once(request({ host: '127.0.0.1', port, path, method, ...options }).end(), 'response');
      response.on('error', () => {});
      return response.statusCode;
    };
    const authorization = 'Bearer sesame';
    expect(await statusOf({})).toBe(401);
    expect(await statusOf({ headers: { authorization: 'Bearer sesam' } })).toBe(401);
    expect(await statusOf({ headers: { authorization, host: 'elsewhere.example' } })).toBe(421);
    expect(await statusOf({ headers: { authorization } })).toBe(admitted);
    expect(await statusOf({ headers: { authorization }, method: 'GET', path: '/' })).toBe(404);
    expect(await statusOf({ headers: { host: 'elsewhere.example' }, method: 'GET', path: '/health' })).toBe(200);

    const second = await product().run(['--transport', transport, '--port', port]);
    expect([second.code, second.stderr]).toEqual([1, expect.stringContaining('another program uses that port')]);
    server.child.kill('SIGTERM');
    expect(await server.ended).toMatchObject({ code: 0, stdout: '', stderr: expect.not.stringContaining('sesame') });
  });
});

test('--mount-path moves the SSE routes, and is wrong usage with any other transport', async () => {
  const user = product();
  const [origin] = await user
    .start(['--transport', 'sse', '--port', 0, '--mount-path', '/porch/'])
    .says(/http:\/\/[\d.:]+/);
  const { client } = await connect(new SSEClientTransport(new URL(`${origin}/porch/sse`)));
  expect(client.getServerVersion().name).toBe('porchlight');
  expect((await user.run(['--mount-path', '/porch'])).code).toBe(2);
});

const INITIALIZE = {
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};
const post = (url: string, message: object, headers = {}) =>
  fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, ...message }),
  });

test('a public name with no token withholds the identity tools, and says so', async () => {
  const server = product().start(['--transport', 'streamable-http', '--port', 0, '--allowed-host', 'mcp.example']);
  const [url] = await server.says(/http:\/\/[^"]+/);
  await server.says(/withheld. Set PORCHLIGHT_HTTP_TOKEN/);
  const session = (await post(url, INITIALIZE)).headers.get('mcp-session-id');
  const { result } = await (await post(url, { method: 'tools/list' }, { 'mcp-session-id': session })).json();
  expect(result.tools.map(({ name }) => name).filter((name) => /cert|update|gemini_fetch/.test(name))).toEqual([
    'gemini_fetch',
  ]);
});

test('a message that starts with a byte order mark is answered, on stdio and over HTTP', async () => {
  const body = `\uFEFF${JSON.stringify({ jsonrpc: '2.0', id: 1, ...INITIALIZE })}\r\n`;
  const stdio = product().start([]);
  stdio.child.stdin.write(body);
  const [url] = await product()
    .start(['--transport', 'streamable-http', '--port', 0])
    .says(/http:\/\/[^"]+/);
  const answer = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  expect(await answer.text()).toContain('serverInfo');
  await stdio.says(/serverInfo/);
});

test('a client with a loose Accept is answered in JSON', async () => {
  const [url] = await product()
    .start(['--transport', 'streamable-http', '--port', 0])
    .says(/http:\/\/[^"]+/);
  for (const accept of ['*/*', 'application/json']) {
    const session = (await post(url, INITIALIZE, { accept })).headers.get('mcp-session-id');
    const listed = await post(url, { method: 'tools/list' }, { accept, 'mcp-session-id': session });
    expect((await listed.json()).result.tools.length).toBeGreaterThan(8);
  }
  expect((await post(url, INITIALIZE, { accept: 'text/html' })).status).toBe(406);
});

test('an SSE client that stops reading is dropped', async () => {
  const site = await capsule({ '*': plain('a'.repeat(1_000_000)) });
  const server = product({ GEMINI_MAX_RENDERED_CHARS: '0' }).start(['--transport', 'sse', '--port', 0]);
  const [origin] = await server.says(/http:\/\/[\d.:]+/);
  const [events] = await once(request(`${origin}/sse`).end(), 'response');
  const [path] = /\/messages\S+/.exec(
    await once(
      events.on('error', () => {}),
      'data',
    ),
  );
  events.pause();
  await post(origin + path, INITIALIZE);
  const call = { method: 'tools/call', params: { name: 'gemini_fetch', arguments: { url: site.url } } };
  let id = 2;
  while (id < 200 && (await post(origin + path, { ...call, id })).status === 202) id++;
  await server.says(/8 MiB unread/);
  expect((await post(origin + path, call)).status).toBe(404);
});
