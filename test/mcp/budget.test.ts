import { createHash } from 'node:crypto';
import { encode } from 'gpt-tokenizer';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { Budget } from '../../src/mcp/budget.js';
import { toolsFor } from '../../src/mcp/server.js';
import { estimateTokens } from '../../src/mcp/token-estimate.js';
import { callTool } from '../../src/mcp/tool-call.js';
import { testCore } from '../support/core.js';
import { capsule, gemtext, hole, plain } from '../support/sites.js';

const many = (count: number, make: (n: number) => string) => Array.from({ length: count }, (_, n) => make(n)).join('');
const hash = (n: number) => createHash('sha256').update(String(n)).digest();
const noise = (from: number, to: number, count = 1000) =>
  many(count, (n) => String.fromCodePoint(from + (hash(n).readUInt32BE() % (to - from))));
const PROSE = 'The fruit is hard and sour until it is cooked, and then it turns red.\n';

/** The tools in this process, called as the server calls them. */
function tools(env = {}, clientName = 'test') {
  const core = testCore(env);
  const all = toolsFor(core, true);
  const server = { server: { getClientVersion: () => ({ name: clientName }), getClientCapabilities: () => ({}) } };
  const caller = () => ({ core, server, context: { mcpReq: { signal: new AbortController().signal } } });
  const raw = (tool, args) => callTool(all.find(({ name }) => name === tool) ?? tool, args, caller());
  return { all, call: async (tool, args) => (await raw(tool, args)).structuredContent };
}

function expectToFit(result: object, maxBytes = 36_000) {
  const json = JSON.stringify(result);
  expect(Buffer.byteLength(json)).toBeLessThanOrEqual(maxBytes);
  expect(encode(json).length).toBeLessThanOrEqual(20_000);
}

test.each([
  ['prose', PROSE.repeat(10)],
  ['base64', many(30, (n) => hash(n).toString('base64'))],
  ['hex', many(30, (n) => hash(n).toString('hex'))],
  ['numbers', many(300, (n) => `${1000 + n} `)],
  ['letters', noise(0x61, 0x7b)],
  ['ASCII art', noise(0x20, 0x7f)],
  ['Cyrillic', noise(0x410, 0x450)],
  ['Greek', noise(0x391, 0x3c9)],
  ['Arabic', noise(0x621, 0x64b)],
  ['the scripts of India', noise(0x900, 0xe00)],
  ['kana', noise(0x3041, 0x30fc)],
  ['Thai', noise(0xe01, 0xe30)],
  ['Ethiopic', noise(0x1200, 0x1248)],
  ['box drawing', noise(0x2500, 0x25a0)],
  ['Chinese', noise(0x4e00, 0x9fff)],
  ['Korean', noise(0xac00, 0xd7a4)],
  ['emoji', noise(0x1f300, 0x1f600)],
])('the estimate for %s is no lower than the real count, and under three times it', (_, text) => {
  const ratio = estimateTokens(text) / encode(text).length;
  expect(ratio).toBeGreaterThanOrEqual(1);
  expect(ratio).toBeLessThan(3);
});

test.each([
  ['English', PROSE, 35_000],
  ['Russian', 'В этом году айва созрела поздно, и почти вся она пошла на варенье до первых морозов.\n', 33_000],
  ['Chinese', '今年我们家的果子成熟得比较晚，大部分都在天气变冷之前做成了果酱。\n', 23_000],
])('the estimate leaves prose in %s most of the bytes', (_, text, least) => {
  const result = new Budget(36_000).fit(1000, (count) => [text.repeat(count)]);
  expectToFit(result);
  expect(Buffer.byteLength(JSON.stringify(result))).toBeGreaterThan(least);
});

test('an even page is fitted in a few tries, and an uneven one as closely', () => {
  const budget = new Budget(45_000);
  const even = vi.fn((size: number) => [PROSE.repeat(size / 20)]);
  const uneven = (size: number) => [PROSE.repeat(size / 70), size > 30_000 ? noise(0x21, 0x7f, 20_000) : ''];
  expect(JSON.stringify(budget.fit(Infinity, even)).length).toBeGreaterThan(44_500);
  expect(even.mock.calls.length).toBeLessThan(6);
  expect(budget.fit(Infinity, uneven)[0].length).toBeGreaterThan(29_500);
});

test('a list is fitted to the last entry, and is never left empty', () => {
  const list = (count: number) => Array(count).fill(PROSE);
  const budget = new Budget(1000);
  const { length } = budget.fit(500, list);
  expect([budget.fits(list(length)), budget.fits(list(length + 1))]).toEqual([true, false]);
  expect([budget.fit(3, list).length, budget.fit(0, list).length, new Budget(5).fit(9, list).length]).toEqual([
    3, 0, 1,
  ]);
});

test('windows of every view fit, begin with their paging fields, and lose nothing', async () => {
  const site = await capsule({ '/': gemtext(many(700, (n) => `=> ${n}.gmi 第${n}週の庭の記録と果物の話\n`)) });
  const gopher = await hole({ '*': '\r\n'.repeat(1500) });
  const { call } = tools();
  const cases = [
    ['gemini_fetch', { url: site.url, view: 'lines' }, ({ document }) => document.lines.length, 700],
    ['gemini_fetch', { url: site.url, view: 'full' }, ({ document }) => document.links.length, 700],
    ['gemini_fetch', { url: site.url, view: 'text' }, ({ text }) => text.split('\n').length - 1, 700],
    ['gemini_fetch', { url: site.url, view: 'links' }, ({ links }) => links.length, 700],
    ['gopher_fetch', { url: gopher.url }, ({ items }) => items.length, 1500],
  ];
  for (const [tool, args, countIn, total] of cases) {
    let count = 0;
    for (let offset = 0; offset !== null; ) {
      const result = await call(tool, { ...args, offset });
      expectToFit(result);
      expect(Object.keys(result).join()).toMatch(/^kind,(truncated,)?next_offset,/);
      [count, offset] = [count + countIn(result), result.next_offset];
    }
    expect(count).toBe(total);
  }
  expect(site.pages()).toEqual(['/']);
});

test.each([
  [{}, 34_000, 36_000],
  [{ PORCHLIGHT_MAX_RESULT_CHARS: '5000' }, 3500, 5000],
  [{ PORCHLIGHT_MAX_RESULT_CHARS: '45000' }, 42_000, 45_000],
  [{ PORCHLIGHT_MAX_RESULT_CHARS: '0' }, 50_000, 50_000],
  [{ GEMINI_MAX_RENDERED_CHARS: '80000' }, 80_000, 80_000],
  [{ GOPHER_MAX_RENDERED_CHARS: '80000' }, 34_000, 36_000],
  [{ GEMINI_MAX_RENDERED_CHARS: '80000', PORCHLIGHT_MAX_RESULT_CHARS: '5000' }, 3500, 5000],
])('with %j a window of prose has from %i to %i characters', async (env, least, most) => {
  const site = await capsule({ '/': plain(PROSE.repeat(2000)) });
  const { content } = await tools(env).call('gemini_fetch', { url: site.url });
  expect(content.length).toBeGreaterThanOrEqual(least);
  expect(content.length).toBeLessThanOrEqual(most);
});

test.each([
  ['Visual Studio Code - Insiders', {}, 8192],
  ['Code - OSS', { GEMINI_MAX_RENDERED_CHARS: '80000' }, 8192],
  ['codex-mcp-client', {}, 11_800],
  ['gemini-cli-mcp-client', { GEMINI_MAX_RENDERED_CHARS: '80000' }, 36_000],
  ['Visual Studio Code', { PORCHLIGHT_MAX_RESULT_CHARS: '20000' }, 20_000],
])('%s with %j gets every word, in results of up to %i bytes', async (client, env, maxBytes) => {
  const page = `${many(300, (n) => `${n} Мушмула лежит на соломе.\n`)}${'🌱 "one long line" '.repeat(1500)}\n${PROSE.repeat(600)}`;
  const site = await capsule({ '/': gemtext(page) });
  const { call } = tools(env, client);
  const windows = [];
  for (let offset = 0; offset !== null; offset = windows.at(-1).next_offset)
    windows.push(await call('gemini_fetch', { url: site.url, view: 'text', offset, sessionId: 'a' }));
  for (const window of windows) expectToFit(window, maxBytes);
  expect(windows.map(({ text }) => text).join('')).toBe(page);
  expect(Math.max(...windows.map((window) => Buffer.byteLength(JSON.stringify(window))))).toBeGreaterThan(
    0.9 * maxBytes,
  );
});

test('an argument that a tool does not know is named, in a page, a batch and an error', async () => {
  const site = await hole({ '*': 'ok\r\n' });
  const { call } = tools();
  const [url, extra] = [`${site.url}/0/a`, { toolCallId: 'a', follow_redirects: true, until: null, maxChars: 9 }];
  const ignored_arguments = ['toolCallId', 'follow_redirects'];
  expect(await call('gopher_fetch', { url, ...extra })).toMatchObject({ text: 'ok\n', ignored_arguments });
  expect(await call('gopher_batch_fetch', { url, ...extra })).toMatchObject({ result: [{}], ignored_arguments });
  expect(await call('gopher_fetch', extra)).toMatchObject({ kind: 'error', ignored_arguments });
  expect(await call('gopher_fetch', { url })).not.toHaveProperty('ignored_arguments');
});

test('a batch gives short pages whole, and equal shares of the rest to long ones', async () => {
  const site = await capsule({ '/short': gemtext(PROSE.repeat(60)), '*': gemtext(PROSE.repeat(1000)) });
  const { call } = tools();
  const urls = ['a', 'short', 'b', 'c'].map((path) => `${site.url}/${path}`);
  const batch = await call('gemini_batch_fetch', { urls, view: 'text' });
  expectToFit(batch);
  const [a, short, b] = batch.result;
  expect([short.next_offset, a.next_offset > 8000, Math.abs(a.next_offset - b.next_offset) < 500]).toEqual([
    null,
    true,
    true,
  ]);
  const rest = await call('gemini_fetch', { url: urls[0], view: 'text', offset: a.next_offset });
  expect((a.text + rest.text).startsWith(PROSE.repeat(550))).toBe(true);
  expect(site.pages()).toHaveLength(4);
});

test.each([
  ['test', 36_000, {}],
  ['Visual Studio Code', 8192, { GEMINI_CACHE_ENABLED: 'false' }],
])(
  'for %s, a cut batch goes on as a batch to its last word, and asks for nothing twice',
  async (client, maxBytes, env) => {
    const textOf = (path: string) => `# ${path}\n${PROSE.repeat(10 * path.length)}`;
    const site = await capsule({ '/gone': '52 Gone\r\n', '*': ({ target }) => gemtext(textOf(target)) });
    const paths = [...Array.from({ length: 20 }, (_, n) => `/${'p'.repeat(n + 1)}`), '/gone'];
    const urls = paths.map((path) => site.url + path);
    const { call } = tools(env, client);
    const read = Object.fromEntries(urls.map((url) => [url, '']));
    let [calls, offsets] = [0, undefined];
    do {
      const batch = await call('gemini_batch_fetch', { urls, view: 'text', refresh: true, offsets });
      expectToFit(batch, maxBytes);
      for (const { request_info, text, error } of batch.result) read[request_info.url] += text ?? error.code;
      [calls, offsets] = [calls + 1, batch.next_offsets];
    } while (offsets);
    expect(Object.values(read)).toEqual([...paths.slice(0, -1).map(textOf), 'PERMANENT_ERROR']);
    expect(site.pages().toSorted()).toEqual(paths.toSorted());
    expect(calls).toBeLessThan((1.4 * Object.values(read).join().length) / maxBytes);
    expect((await call('gemini_batch_fetch', { urls, offsets: [0] })).error.next_step).toMatch(/one offset for each/);
  },
);

test('fifty pages fit in the default view, and so do fifty results that cannot shrink', async () => {
  const site = await capsule({
    '*': ({ target }) => (target.length < 9 ? gemtext(PROSE.repeat(99)) : `51 ${noise(0x21, 0x7f)}\r\n`),
  });
  const { call } = tools();
  const batchOf = (path: string) =>
    call('gemini_batch_fetch', { urls: Array.from({ length: 50 }, (_, n) => `${site.url}/${path}${n}`) });
  const [pages, failures] = [await batchOf(''), await batchOf('not-found/')];
  expectToFit(pages);
  expect(pages.result.map(({ next_offset }) => next_offset > 0)).toEqual(Array(50).fill(true));
  expectToFit(failures);
  expect(failures.result.map(({ error }) => error.code)).toContain('RESULT_TOO_LARGE');
});

test('a list of far too many URLs gets one refusal, and a result that cannot fit is an error', async () => {
  const { call } = tools();
  expect(await call('gemini_batch_fetch', { urls: Array(250_000).fill('a') })).toEqual({
    kind: 'error',
    error: { code: 'INVALID_REQUEST', message: expect.any(String), next_step: 'Send at most 50 at a time.' },
    request_info: {},
  });
  expect((await call('gemini_batch_fetch', { urls: Array(51).fill('a') })).result).toHaveLength(51);
  const wordy = { input: z.object({}), annotations: {}, run: async () => ({ text: PROSE.repeat(1000) }) };
  expect((await call(wordy, {})).error.code).toBe('RESULT_TOO_LARGE');
});

test('when time is up, a batch gives what it has, and a site that hangs has held up no other', async () => {
  const [stuck, good] = [await hole({ '*': () => undefined }), await hole({ '*': 'ok\r\n' })];
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const urls = [...Array.from({ length: 4 }, (_, n) => `${stuck.url}/0/${n}`), `${good.url}/0/a`];
  const { call } = tools({ GOPHER_TIMEOUT_SECONDS: '120' });
  await call('gopher_fetch', { url: urls.at(-1) });
  const batch = call('gopher_batch_fetch', { urls });
  await vi.waitFor(() => expect(stuck.pages()).toHaveLength(4), 10_000);
  vi.advanceTimersByTime(49_000);
  expect((await batch).result.map(({ error, text }) => error?.code ?? text)).toEqual([
    ...Array(4).fill('ASK_AGAIN'),
    'ok\n',
  ]);
});

test('pages that hang give way to a good one on the same site', async () => {
  const site = await hole({ '/good': 'ok\r\n', '*': () => undefined });
  const urls = [...Array.from({ length: 6 }, (_, n) => `${site.url}/0/${n}`), `${site.url}/0/good`];
  const timeUp = new AbortController();
  const progress = (done: number) => done === 6 && timeUp.abort();
  const call = { signal: new AbortController().signal, timeUp: timeUp.signal, budget: new Budget(45_000), progress };
  const server = tools();
  await server.call('gopher_fetch', { url: urls.at(-1) });
  const tool = server.all.find(({ name }) => name === 'gopher_batch_fetch');
  const { result } = await tool.run({ urls }, { ...call, endsAt: performance.now() + 600 });
  expect(result.map(({ error, text }) => error?.code ?? text)).toEqual([...Array(6).fill('ASK_AGAIN'), 'ok\n']);
});
