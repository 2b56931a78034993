import { execFile, fork } from 'node:child_process';
import { promisify } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { parseGeminiHeader } from '../../src/formats/gemini-header.js';
import { parseUrl } from '../../src/formats/url.js';
import { hasContent, readPage } from '../../src/page/page.js';
import { startPortal } from '../../src/portal/portal.js';
import { gemini, gopher, web } from '../serve/clients.js';
import { testCore, testEnv } from '../support/core.js';
import { openLibrary, setRules } from '../support/library.js';
import { BIN } from '../support/product.js';

export const q = encodeURIComponent;

/** A portal in this process, with the built command as its workers, and a library to put things in. */
export async function openPortal(options = {}, variables = {}) {
  const env = testEnv({ PORCHLIGHT_LOG_LEVEL: 'WARNING', ...variables });
  const core = testCore(env);
  const library = openLibrary(core);
  const portal = await startPortal(core, {
    geminiPort: 0,
    gopherPort: 0,
    httpPort: 0,
    exempt: ['127.0.0.1'],
    coolingOff: 300,
    queryTimeout: 30,
    startWorker: () => fork(BIN, ['portal-worker'], { env, serialization: 'advanced', execArgv: [] }),
    ...options,
  });
  onTestFinished(portal.close);

  /** Puts a reply in search and in the archive, as a crawl at that time would have. */
  function keep(href: string, body: string | Buffer, time = '2026-09-01T12:00:00Z', status = '20 text/gemini') {
    const url = parseUrl(href);
    const header = url.scheme === 'gemini' ? parseGeminiHeader(Buffer.from(`${status}\r\n`)) : null;
    const reply = { url, header, body: Buffer.from(body), incomplete: null };
    const page = readPage(reply);
    library.write(() => library.captures.keep(reply, Date.parse(time), 'version'));
    if (hasContent(page)) library.write(library.search.prepare([{ page, fetchedAt: Date.parse(time) }]));
  }

  const ask = {
    gemini: (path: string) => gemini(portal.gemini.port, path),
    gopher: (selector: string) => gopher(portal.gopher.port, selector),
    web: (path: string, request = {}) => web(portal.http.port, path, request),
  };
  const post = (path: string, url: string, headers = {}) =>
    ask.web(path, { method: 'POST', body: `q=${q(url)}`, headers });
  const ended = (look: () => Promise<string>) =>
    vi.waitFor(async () => /: (done|failed)[\s\S]*/.exec(await look())?.[0] ?? Promise.reject(new Error('running')), {
      timeout: 40_000,
      interval: 100,
    });

  return {
    ...ask,
    portal,
    library,
    keep,
    post,
    /** What a command prints with `--json`, about the same library. */
    command: async (line: string) =>
      JSON.parse((await promisify(execFile)(process.execPath, [BIN, ...line.split(' '), '--json'], { env })).stdout),
    robots: (origin: string, text: string) => setRules(library, `${origin}/robots.txt`, text, Date.now()),
    /** The end of a job's page, once it has ended. */
    job: (route: string, url: string) => ended(() => ask.gemini(`/${route}?${q(url)}`)),
    async webJob(route: string, url: string) {
      const { location } = (await post(`/${route}`, url)).headers;
      return ended(async () => (await ask.web(location)).text);
    },
  };
}
