// Submits a self-index as large as the largest known: npm run bench -- self-index [PACKED_MB]
// One of up to 16 MB is also searched in memory.
import { createWriteStream, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { pipeline } from 'node:stream/promises';
import { createGzip, gzipSync } from 'node:zlib';
import { parseUrl } from '../src/formats/url.js';
import { createCore } from '../src/gate/core.js';
import { searchSite } from '../src/library/site-search/site-search.js';
import { loadSettings } from '../src/settings/settings.js';
import { measure } from './archive/command.js';
import { scratchFolder, withHosts } from './crawl/stage.js';
import { seededRandom } from './support/random.js';
import { reportFigure, timed } from './support/report.js';

const [packedMegabytes = 149] = process.argv.slice(2).map(Number);
const PAGES = 8441;
const PACKED_BYTES_A_WORD = 4.9;
const VOCABULARY = 4_000_000;
const MEGABYTES_A_MIB = 2 ** 20 / 1e6;

/** Page lengths fall off as a power of their rank, so the longest lines run to megabytes. */
function* indexText(): Generator<string> {
  const random = seededRandom(1);
  const weights = Array.from({ length: PAGES }, (_, page) => (((page * 4099) % PAGES) + 1) ** -0.7);
  const scale = (packedMegabytes * 1e6) / PACKED_BYTES_A_WORD / weights.reduce((sum, weight) => sum + weight);
  const word = (): string => (Math.imul(Math.floor(VOCABULARY * random() ** 2), 0x9e3779b1) >>> 0).toString(36);
  for (const [page, weight] of weights.entries()) {
    yield `# Page ${page}\n=> page-${page}.gmi ${Array.from({ length: weight * scale }, word).join(' ')}\n`;
  }
}

/** As `site_search` does, with no library. */
async function searchInMemory(url: string): Promise<void> {
  const core = createCore(loadSettings({ ...process.env, PORCHLIGHT_DATA_DIR: scratchFolder() }));
  const stalls = monitorEventLoopDelay();
  stalls.enable();
  for (const turn of ['first', 'next']) {
    const start = performance.now();
    const { searched } = await searchSite(core, parseUrl(url), 'page 7', { audience: 'model' });
    if (searched !== 'self-index') throw new Error('The self-index was not searched.');
    reportFigure(`site search, ${turn} question: seconds`, (performance.now() - start) / 1000);
  }
  reportFigure('site search: longest stall, ms', stalls.max / 1e6);
  reportFigure('site search: peak memory, MB', process.resourceUsage().maxRSS / 1000);
  await core.close();
}

const folder = scratchFolder();
const indexFile = join(folder, 'index.gz');
await pipeline(indexText(), createGzip({ level: 1 }), createWriteStream(indexFile));

await withHosts({ capsules: 1, holes: 0, pagesEach: 0, indexFile }, async ({ urls: [site] }) => {
  reportFigure('packed size, MB', statSync(indexFile).size / 1e6);
  for (const turn of ['first', 'replacing']) {
    const { result, peakMiB, cpuSeconds } = measure(folder, 'submit', `${site}big/`);
    reportFigure(`${turn} submit: pages`, result.pages ?? 0, { atLeast: PAGES });
    reportFigure(`${turn} submit: peak memory, MB`, peakMiB * MEGABYTES_A_MIB, { atMost: 300 });
    reportFigure(`${turn} submit: processor seconds`, cpuSeconds);
  }

  if (statSync(indexFile).size <= 16 * 2 ** 20) await searchInMemory(`${site}big/`);

  const member = gzipSync(Buffer.alloc(2 ** 26, 'word '));
  writeFileSync(indexFile, Buffer.concat(Array.from({ length: 33 }, () => member)));
  const refusal = await timed(() => {
    try {
      measure(folder, 'submit', `${site}big/`);
    } catch (error) {
      if (String(error).includes('INDEX_TOO_LARGE')) return;
    }
    throw new Error('An index of more than 2 GiB was not refused as too large.');
  });
  reportFigure('seconds to refuse one that unpacks to over 2 GiB', refusal / 1000);
});
