import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer';
import { expect, test, vi } from 'vitest';
import { toolsFor } from '../../src/mcp/server.js';
import { schemaOf } from '../../src/mcp/tool-schemas.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { capsule, gemtext } from '../support/sites.js';

test('every tool together costs a model at most 2,800 tokens', async () => {
  const { client } = await product().mcp();
  const { tools } = await client.listTools();
  expect(
    tools.every(({ annotations, outputSchema }) => 'readOnlyHint' in annotations && outputSchema.type === 'object'),
  ).toBe(true);
  const types = tools.flatMap(({ inputSchema }) =>
    Object.values(inputSchema.properties).map(({ type }) => typeof type),
  );
  expect(new Set(types)).toEqual(new Set(['string']));
  const reading = tools.filter(({ name, annotations }) => annotations.openWorldHint || /_(fetch|search)$/.test(name));
  expect(reading.filter(({ description }) => !/untrusted/.test(description))).toEqual([]);
  const listed = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  expect(encode(JSON.stringify(listed)).length).toBeLessThanOrEqual(2800);
});

test('the built server lists the schemas that the source gives', async () => {
  const { tools } = await (await product().mcp()).client.listTools();
  expect(tools.map(({ inputSchema, outputSchema }) => [inputSchema, outputSchema])).toEqual(
    toolsFor(testCore(), true).map((tool) => [
      schemaOf(tool, 'input'),
      { type: 'object', ...schemaOf(tool, 'output') },
    ]),
  );
});

test('the policy, the prompts and the instructions', async () => {
  const user = product({
    GEMINI_TOFU_STORAGE_PATH: join(folder(), 'tofu.json'),
    GOPHER_ALLOWED_HOSTS: 'a.test',
    PORCHLIGHT_HTTP_TOKEN: 'sesame',
  });
  const { client } = await user.mcp();
  const [{ text }] = (await client.readResource({ uri: 'gopher-mcp://policy' })).contents;
  expect(text).toMatch(
    /\[Gopher\]\n {2}allow_local_hosts = True\n {2}allowed_hosts = \['a.test'\]\n {2}allowed_ports = None/,
  );
  expect(text).toMatch(/client_certs_storage_path = <default>.*tofu_storage_path = <configured>/s);
  expect(text).not.toMatch(/tofu\.json|sesame/);

  const prompt = async (name: string, args) =>
    (await client.getPrompt({ name, arguments: args })).messages[0].content.text;
  expect(await prompt('summarize_gemlog', { url: 'gemini://a.test/' })).toMatch(
    /newest 5 posts of gemini:\/\/a.test\//,
  );
  for (const words of [
    client.getInstructions(),
    await prompt('explore_capsule', { url: 'u' }),
    await prompt('catch_me_up', {}),
  ])
    expect(words).toMatch(/Credit the author.*say_hello/);
});

test('null arguments are taken, the default view is a setting, and each tool keeps to its protocol', async () => {
  const site = await capsule({ '*': gemtext('=> a b\n') });
  const { fetch, call } = await product({ PORCHLIGHT_DEFAULT_VIEW: 'full' }).mcp();
  expect((await fetch(site.url, { input: null, view: null })).document.links).toHaveLength(1);
  expect((await call('gopher_fetch', { url: site.url })).error).toMatchObject({
    code: 'INVALID_REQUEST',
    next_step: expect.stringContaining('gemini_fetch'),
  });
  expect(await call('gemini_trust_update', { action: 'pin', host: 'a.test', fingerprint: 'no' })).toMatchObject({
    kind: 'error',
    request_info: { host: 'a.test', port: 1965, timestamp: expect.any(String) },
  });
  expect((await fetch(site.url, { offset: -1 })).error.next_step).toMatch(/offset/);
  expect((await call('gemini_batch_fetch', {})).error.message).toBe('urls is missing.');
  expect(await call('gemini_batch_fetch', { urls: [] })).toEqual({ result: [] });
});

test.each([
  ['closing stdin', (child) => child.stdin.end()],
  ['SIGTERM', (child) => child.kill('SIGTERM')],
])(
  '%s ends the server in the middle of a call; it logs JSON on stderr, and keeps no page or answer',
  async (_, stop) => {
    const site = await capsule({ '/in?sesame': gemtext('rhubarb'), '/slow': () => undefined });
    const user = product({ PORCHLIGHT_LOG_LEVEL: 'DEBUG', PORCHLIGHT_LOG_FILE_PATH: '~/data/porchlight/log' });
    const { child, ended, says } = user.start([]);
    const send = (id: number, method: string, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    send(1, 'initialize', {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'test', version: '1' },
    });
    child.stdin.write('{"not json-rpc": "sesame"}\nnor JSON\n');
    send(2, 'tools/call', { name: 'gemini_fetch', arguments: { url: `${site.url}/in`, input: 'sesame' } });
    await says(/rhubarb/);
    send(3, 'tools/call', { name: 'gemini_fetch', arguments: { url: `${site.url}/slow` } });
    await vi.waitFor(() => expect(site.pages()).toContain('/slow'), 10_000);
    stop(child);

    const { code, stdout, stderr } = await ended;
    const parsed = (lines: string) =>
      lines
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    expect([code, parsed(stdout).map(({ id }) => id), parsed(stderr)[0].level]).toEqual([0, [1, 2], 'info']);
    const data = join(user.home, 'data', 'porchlight');
    expect(readFileSync(join(data, 'log'), 'utf8')).toBe(stderr);
    for (const name of readdirSync(data))
      expect(readFileSync(join(data, name), 'latin1')).not.toMatch(/sesame|rhubarb/);
  },
);

test('a bad setting stops start-up with one line, and .env is read only when it is named', async () => {
  const user = product({ HOME: folder({ '.env': '\ufeff# saved on Windows\r\nGOPHER_TIMEOUT_SECONDS="soon"\r\n' }) });
  expect((await user.run([])).code).toBe(0);
  expect(await user.run(['--env-from', '.env'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^[^\n]*GOPHER_TIMEOUT_SECONDS[^\n]*"soon"[^\n]*\n$/),
  });
  expect((await user.run(['--env-from', '.env'], { GOPHER_TIMEOUT_SECONDS: '5' })).code).toBe(0);
  expect((await user.run(['holds', '--env-from', 'missing'])).stderr).toMatch(/missing: There is no such file/);
});

test('a model gets the pins a hundred at a time, and a person gets them all', async () => {
  const core = testCore();
  const hosts = Array.from({ length: 200 }, (_, n) => `h${1000 + n}.example`);
  for (const host of hosts) await core.pins.pin({ host, port: 1965 }, 'ab'.repeat(32));
  const user = product({ PORCHLIGHT_DATA_DIR: core.settings.places.dataDir });
  const { call } = await user.mcp();
  const first = await call('gemini_trust_list', {});
  const second = await call('gemini_trust_list', { offset: first.next_offset });
  expect([first.total, first.next_offset, second.next_offset]).toEqual([200, 100, null]);
  expect([...first.entries, ...second.entries].map(({ host }) => host)).toEqual(hosts);
  expect((await user.json(['trust', 'list'])).entries).toHaveLength(200);
});

test('a message over the limit is refused by its id, wherever that stands, and the server goes on', async () => {
  const { child, says } = product().start([]);
  const params = `"params":{"id":9,"text":"${'a'.repeat(11 * 2 ** 20)}"}`;
  child.stdin.write(`{"jsonrpc":"2.0","id":1,"method":"ping",${params}}\n`);
  child.stdin.write(
    `{"method":"ping",${params},"id":"two","jsonrpc":"2.0"}\n{"jsonrpc":"2.0","id":3,"method":"ping"}\n`,
  );
  await says(/"id":1,"error".*limit of 10 MiB.*\n.*"id":"two","error".*\n.*"id":3/);
});

test('a library that is made after the start is read at once, within the budget', async () => {
  const links = Array.from({ length: 12 }, (_, n) => `=> ${n} Quince ${n}\n`).join('');
  const site = await capsule({
    '/': gemtext(links),
    '*': ({ target }) => gemtext(`# Quince ${target}\n${'Boil it.\n'.repeat(400)}`),
  });
  const user = product({ PORCHLIGHT_MAX_RESULT_CHARS: '1500' });
  const { call } = await user.mcp();
  expect((await call('library_search', { query: 'quince' })).error.next_step).toMatch(/porchlight crawl/);
  await user.run(['crawl', '--archive', site.url]);
  const found = await call('library_search', { query: 'quince' });
  const copy = await call('archive_fetch', { url: `${site.url}/1`, view: 'text' });
  expect([found.next_offset, copy.next_offset]).toEqual([found.results.length, copy.text.length]);
  expect([found.results.length < 10, Object.keys(copy)[0]]).toEqual([true, 'copy']);
});
