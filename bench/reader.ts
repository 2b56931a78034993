// The MCP server's start-up, latency, memory and reply sizes, each over its floor in the same run.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { encode } from 'gpt-tokenizer';
import { parseGeminiHeader } from '../src/formats/gemini-header.js';
import { parseUrl } from '../src/formats/url.js';
import { readPage } from '../src/page/page.js';
import { present } from '../src/page/present.js';
import { VIEWS } from '../src/settings/table.js';
import { startServer } from './reader/mcp-process.js';
import { INDEX, POST } from './reader/pages.js';
import { median, reportFigure, reportRatio, timed } from './support/report.js';

/** What one side does after its answer, such as making the next ClientHello, must not fall into the other's time. */
const REST_MS = 20;

async function byTurns(runs: number, ...sides: ((run: number) => unknown)[]): Promise<number[]> {
  const times = sides.map(() => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, side] of sides.entries()) {
      await sleep(REST_MS);
      times[index].push(await timed(() => side(run)));
    }
  }
  return times.map(median);
}

const home = mkdtempSync(join(tmpdir(), 'porchlight-bench-'));
const env = {
  HOME: home,
  PORCHLIGHT_DATA_DIR: home,
  GEMINI_ALLOW_LOCAL_HOSTS: 'true',
  GEMINI_REQUESTS_PER_MINUTE: '0',
};
const [site, bareClient] = ['site', 'bare-client'].map((name) => fork(new URL(`reader/${name}.ts`, import.meta.url)));
const [origin] = await once(site, 'message');
const bareNode = (script: string) => Number(execFileSync(process.execPath, ['-e', script], { env: {} }));
const bareRequest = (run: number) => bareClient.send(`${origin}/${run}`) && once(bareClient, 'message');

const starts = await byTurns(
  21,
  async () => (await startServer(env)).stop(),
  () => bareNode('0'),
);
reportRatio('start to tools/list, ms, over bare Node', ...starts, { atMost: 4.5 });

const server = await startServer(env);
reportRatio(
  'idle memory, MiB, over bare Node',
  server.memoryMiB(),
  bareNode('console.log(process.memoryUsage.rss() / 2 ** 20)'),
  { atMost: 1.6 },
);
reportRatio(
  'a new page, ms, over a bare TLS request',
  ...(await byTurns(301, (run) => server.fetch(`${origin}/${run}`), bareRequest)),
  { atMost: 1.4 },
);
reportRatio(
  'a cached page, ms, over a bare TLS request',
  ...(await byTurns(301, () => server.fetch(`${origin}/0`), bareRequest)),
  { atMost: 0.25 },
);
reportRatio('a gemlog index, characters, over the page', (await server.fetch(`${origin}/log/`)).length, INDEX.length, {
  atMost: 2.8,
});
reportRatio('a post, characters, over the page', (await server.fetch(`${origin}/post`)).length, POST.length, {
  atMost: 1.5,
});
reportRatio(
  'a post in view text, characters, over the page',
  (await server.fetch(`${origin}/post`, { view: 'text' })).length,
  POST.length,
  { atMost: 1.2 },
);

// The first half fills the cache and lets the heap settle. What the second half adds would be a leak.
const openFiles = () => (existsSync('/proc') ? readdirSync(`/proc/${server.pid}/fd`).length : Number.NaN);
const marks = [];
for (let run = 1; run <= 20_000; run++) {
  await server.fetch(`${origin}/many/${run}`);
  if (run % 500 === 0) marks.push({ memory: server.memoryMiB(), files: openFiles() });
}
const [earlier, later] = [marks.slice(10, 20), marks.slice(30)];
const middle = (some, field: string) => median(some.map((mark) => mark[field]));
reportRatio('memory, MiB, over that 10,000 fetches earlier', middle(later, 'memory'), middle(earlier, 'memory'), {
  atMost: 1.1,
});
reportRatio('open files, over those 10,000 fetches earlier', middle(later, 'files'), middle(earlier, 'files'), {
  atMost: 1.1,
});
server.stop();

const { tools, stop } = await startServer(env);
const listed = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
reportFigure(
  `tokens in the names, descriptions and input schemas of all ${tools.length} tools`,
  encode(JSON.stringify(listed)).length,
  { atMost: 2800 },
);
stop();
for (const child of [site, bareClient]) child.kill();
rmSync(home, { recursive: true, force: true, maxRetries: 5 });

const header = parseGeminiHeader(Buffer.from('20 text/gemini\r\n'));
function readInEveryView(body: Buffer): void {
  const page = readPage({ url: parseUrl(origin), header, body, incomplete: null });
  const whole = { offset: 0, maxChars: Infinity, maxItems: Infinity };
  for (const asked of [...VIEWS.map((view) => ({ view, find: null })), { view: 'lines', find: 'ab' }])
    present(page, { ...whole, ...asked }, { info: {}, cached: null });
}
const FILLINGS = {
  prose: POST,
  links: '=> ../a/./b c\n',
  'line ends': '\n',
  fences: '```\n',
  spaces: ' ',
  'one word': 'a',
  emoji: '🌱',
  'control codes': '\x1b',
};
for (const [name, filling] of Object.entries(FILLINGS)) {
  const [large, small] = [2 ** 20, 2 ** 17].map((size) => Buffer.alloc(size, filling));
  const times = await byTurns(
    7,
    () => readInEveryView(large),
    () => Array(8).fill(small).forEach(readInEveryView),
  );
  reportRatio(`1 MiB of ${name}, ms, over eight pages of 128 KiB`, ...times, { atMost: 2 });
}
