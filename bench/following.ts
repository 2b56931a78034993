// How long a check of many sites takes, what its result costs a model, and what an odd feed costs the server.
// Options: --sites 50
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { encode } from 'gpt-tokenizer';
import { mintCertificate } from '../src/trust/mint.js';
import { reportFigure, reportRatio, timed } from './support/report.js';

const siteCount = Number(parseArgs({ options: { sites: { type: 'string', default: '50' } } }).values.sites);
const SLOWEST_REPLY_MS = 1000;
const dates = { notBefore: 0, notAfter: Date.now() + 86_400_000 };
const keys = await mintCertificate({ commonName: 'localhost', hosts: ['localhost'], ...dates });
const scratch = mkdtempSync(join(tmpdir(), 'porchlight-bench-'));

/** Each site has an address of its own, since pacing goes by address. */
async function serve(index: number, isHole: boolean, delayMs: number, replyTo: (path: string, here: string) => string) {
  const answer = (socket: net.Socket): void => {
    socket.on('error', () => {});
    socket.once('data', async (request) => {
      const path = String(request)
        .trim()
        .replace(/^gemini:\/\/[^/]*/, '');
      await sleep(delayMs);
      if (path.endsWith('robots.txt')) socket.end(isHole ? '3Not found\t\terror.host\t1\r\n' : '51\r\n');
      else
        socket.end((isHole ? '' : '20 text/gemini\r\n') + replyTo(path, `${socket.localAddress}\t${socket.localPort}`));
    });
  };
  const server = (isHole ? net.createServer(answer) : tls.createServer(keys, answer)).unref();
  const address = `127.0.0.${index + 1}`;
  await once(server.listen(0, address), 'listening');
  return `${isHole ? 'gopher' : 'gemini'}://${address}:${(server.address() as net.AddressInfo).port}/`;
}

/** A front page that links to a log. Every third site is a hole. */
async function blog(index: number) {
  const site = { url: '', posts: 30, requests: 0 };
  const isHole = index % 3 === 2;
  site.url = await serve(index, isHole, (SLOWEST_REPLY_MS * (index + 1)) / siteCount, (path, here) => {
    site.requests++;
    if (!path.includes('log')) return isHole ? `1Phlog\t/log\t${here}\r\n` : '=> log/ Gemlog\n';
    const lines = Array.from({ length: site.posts }, (_, post) => {
      const label = `${new Date(Date.UTC(2026, 0, post)).toISOString().slice(0, 10)} Notes on pruning, part ${post}`;
      return isHole ? `0${label}\t/log/pruning-${post}.txt\t${here}\r\n` : `=> pruning-${post}.gmi ${label}\n`;
    });
    return lines.join('');
  });
  return site;
}

/** The built server with a new data folder, at the default pace unless `env` says otherwise. */
async function withServer<Result>(work: (call: Call) => Promise<Result>, env = {}): Promise<Result> {
  const home = mkdtempSync(join(scratch, 'home-'));
  const local = { HOME: home, GEMINI_ALLOW_LOCAL_HOSTS: 'true', GOPHER_ALLOW_LOCAL_HOSTS: 'true', ...env };
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: ['dist/porchlight.cjs'],
      env: local,
      stderr: 'ignore',
    }),
  );
  const call: Call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
  return work(call).finally(() => client.close());
}
type Call = (name: string, args: Record<string, unknown>) => Promise<{ entries?: unknown[]; total_entries?: number }>;

const sites = await Promise.all(Array.from({ length: siteCount }, (_, index) => blog(index)));

function firstCheckMs(chosen: typeof sites): Promise<number> {
  return withServer(async (call) => {
    await call('follow_update', { action: 'add', urls: chosen.map(({ url }) => url) });
    return timed(async () => {
      const { total_entries } = await call('whats_new', {});
      if (total_entries !== 3 * chosen.length) throw new Error(`The check found ${total_entries} posts.`);
    });
  });
}

const alone = await firstCheckMs(sites.slice(-1));
reportFigure('The slowest site alone, from its front page, ms', alone);
reportRatio(`${siteCount} sites, over 1.5 times that plus 2 s`, await firstCheckMs(sites), 1.5 * alone + 2000, {
  atMost: 1,
});

const [tokens, requests] = await withServer(async (call) => {
  await call('follow_update', { action: 'add', urls: sites.map(({ url }) => url) });
  await call('whats_new', { limit: 1000 });
  for (let post = 0; post < 20; post++) sites[post % siteCount].posts++;
  for (const site of sites) site.requests = 0;
  const news = await call('whats_new', { refresh: true });
  if (news.entries?.length !== 20) throw new Error(`The check gave ${news.entries?.length} posts.`);
  return [encode(JSON.stringify(news)).length, Math.max(...sites.map((site) => site.requests))];
});
reportFigure('Requests to a site whose one log is known', requests, { atMost: 1 });
reportFigure(`Tokens for 20 new posts, with ${siteCount} sites followed`, tokens, { atMost: 1500 });

const megabyteOf = (piece: (n: number) => string): string => {
  let text = '';
  for (let n = 0; text.length < 1_000_000; n++) text += piece(n);
  return text;
};
const LONG_FOLDER = '%20/.a'.repeat(160);
const atom = (base: string, entry: (n: number) => string): string =>
  `<feed xml:base="${base}">${megabyteOf(entry)}</feed>`;
/** For each format, an ordinary feed and then odd ones. All are served from a folder with a long name. */
const FEEDS: Record<string, string[]> = {
  Atom: [
    atom(
      '',
      (n) => `<entry><title>Post ${n}</title><link href="/${n}"/><summary>${'word '.repeat(35)}</summary></entry>`,
    ),
    atom('a/'.repeat(2000), () => '<entry/>'),
    atom('', (n) => `<entry><link href="${n}"/></entry>`),
    atom('', () => `<entry><title type="html">${'&lt;/a>'.repeat(5)}</title></entry>`),
    atom('', () => '<entry>&'),
    atom('', () => '<a>'),
  ],
  gemtext: [
    megabyteOf((n) => `=> /log/2026-03-05-post-number-${n}.gmi 2026-03-05 A post about the number ${n}\n`),
    megabyteOf((n) => `=>${n} 2026-03-05\n`),
    megabyteOf((n) => `20260305\n=>${n}\n`),
    megabyteOf(() => '##20260305\n'),
    megabyteOf(() => '=>log\n'),
  ],
  twtxt: [
    megabyteOf((n) => `2026-03-05T10:00:00Z\tA short post about the number ${n}, and a few more words\n`),
    `#nick=a\n${megabyteOf(() => 'a\tb\n')}`,
  ],
};
const feeds = await serve(siteCount, false, 0, (path) => {
  const [format = '', index] = path.split('/').slice(-2);
  return FEEDS[format]?.[Number(index)] ?? '';
});
await withServer(
  async (call) => {
    for (const [format, texts] of Object.entries(FEEDS)) {
      const urls = texts.map((_, index) => `${feeds}${LONG_FOLDER}/${format}/${index}`);
      await call('whats_new', { urls: urls.slice(0, 1) });
      for (const tool of ['feed_fetch', 'whats_new']) {
        const times = [];
        for (const url of urls) {
          const read = () =>
            timed(() => call(tool, { ...(tool === 'whats_new' ? { urls: [url] } : { url }), refresh: true }));
          times.push(Math.min(await read(), await read()));
        }
        const [ordinary = 0, ...odd] = times;
        reportRatio(
          `${tool}, the worst odd megabyte of ${format} over an ordinary one, ms`,
          Math.max(...odd),
          ordinary,
          { atMost: 10 },
        );
      }
    }
  },
  { GEMINI_REQUESTS_PER_MINUTE: '0' },
);
rmSync(scratch, { recursive: true, force: true });
