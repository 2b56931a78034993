// Linting a folder, against reading and parsing the same files: npm run bench -- lint
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { geminiUrl } from '../src/formats/gemini-url.js';
import { parseGemtext } from '../src/formats/gemtext.js';
import { lintFolder } from '../src/lint/lint-folder.js';
import { linksOf } from '../src/page/links.js';
import { readPage } from '../src/page/page.js';
import { writeCapsule } from './lint/capsule.js';
import { median, reportRatio } from './support/report.js';

const [PAGES, ROUNDS] = [10_000, 7];
const HEADER = { status: 20, meta: 'text/gemini', raw: Buffer.alloc(0) };

function pagesIn(root: string): string[] {
  return readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.gmi'));
}

/** As the reader does: decoded, cleaned and parsed, with absolute links. */
function readAndParse(root: string): void {
  for (const name of pagesIn(root)) {
    const url = geminiUrl({ host: 'localhost', port: 1965 }, `/${name}`);
    linksOf(readPage({ url, header: HEADER, body: readFileSync(join(root, name)), incomplete: null }));
  }
}

function splitIntoLines(root: string): void {
  for (const name of pagesIn(root)) parseGemtext(readFileSync(join(root, name), 'utf8'));
}

async function lint(root: string): Promise<void> {
  const { summary } = await lintFolder(root);
  if (summary.errors + summary.warnings > 0) throw new Error('The sound capsule drew findings.');
}

/** Processor time, which other work on the machine disturbs less than it does the clock. */
async function cpuMs(work: () => unknown): Promise<number> {
  globalThis.gc?.();
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const top = mkdtempSync(join(tmpdir(), 'porchlight-bench-'));
try {
  const [small, large] = [join(top, 'small'), join(top, 'large')];
  writeCapsule(small, PAGES);
  writeCapsule(large, 4 * PAGES);
  const work = [() => lint(small), () => readAndParse(small), () => splitIntoLines(small), () => lint(large)];
  const times = work.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, each] of work.entries()) times[index]?.push(await cpuMs(each));
  const [linting = 0, parsing = 0, splitting = 0, fourfold = 0] = times.map(median);
  reportRatio('10,000 pages, ms: lint / read and parse as the reader does', linting, parsing, { atMost: 3 });
  reportRatio('10,000 pages, ms: lint / read as UTF-8 and parse the lines alone', linting, splitting);
  reportRatio('ms for each 10,000 pages: at 40,000 / at 10,000', fourfold / 4, linting, { atMost: 1.3 });
} finally {
  rmSync(top, { recursive: true, force: true });
}
