// Search against Xapian on the same pages: npm run bench -- search [--pages N]… [--reuse]
// Xapian's databases are built once and kept in .cache/search. With --reuse, so are ours.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { viewFor } from '../src/library/view.js';
import { builtOnce, cachePath } from './search/cache.js';
import { compareLatency, compareRanks, topTen } from './search/compare.js';
import { Corpus, DICTIONARY_FILE } from './search/corpus.js';
import { buildOurs, openOurs } from './search/ours.js';
import { knownPages, queryMix, questions } from './search/queries.js';
import { buildXapian, openXapian } from './search/xapian.js';
import { reportFigure, reportRatio } from './support/report.js';

const MIB = 2 ** 20;
const GOALS = { pairsAndQuestions: 2, median: 2, slowest: 10 };
/** From this size on, the goals are tighter. */
const LARGE = 500_000;
const { values: options } = parseArgs({
  options: { pages: { type: 'string', multiple: true, default: ['50000', '500000'] }, reuse: { type: 'boolean' } },
});

if (!existsSync(DICTIONARY_FILE) || ['g++', 'xapian-compact'].some((tool) => spawnSync(tool, ['--version']).error)) {
  console.log('Skipped. On Debian: apt install dict-gcide g++ libxapian-dev xapian-tools');
  process.exit(0);
}

const corpus = new Corpus();
const [mix, asked] = [queryMix(corpus), questions(corpus, 80)];

for (const size of options.pages.map(Number)) {
  console.log(`\n${size.toLocaleString('en')} pages, Porchlight / Xapian`);
  await compareIndexing(size);
  await compareSearching(size);
}
const { cpuSeconds } = await buildOurs('ours-singly', corpus, 2000, 1);
reportFigure('\npages a CPU second with a commit for each, as in a crawl', 2000 / cpuSeconds);

async function compareIndexing(size: number): Promise<void> {
  const name = `ours-${size}`;
  const theirs = await buildXapian(corpus, size);
  if (!options.reuse) rmSync(cachePath(`${name}.json`), { force: true });
  const ours = await builtOnce(name, () => buildOurs(name, corpus, size, 1000));
  reportRatio('pages indexed a CPU second', size / ours.cpuSeconds, size / theirs.cpuSeconds, { atLeast: 2 });
  reportRatio('disk, MiB', ours.bytes / MIB, theirs.bytes / MIB);
  reportRatio('disk once Xapian is compacted, MiB', ours.bytes / MIB, theirs.compactedBytes / MIB, { atMost: 1 });
  const peak = (from: number, to: number): number => Math.max(...ours.residentBytes.slice(from, to)) / MIB;
  reportRatio('our memory in the second half of indexing over the first, MiB', peak(5, 10), peak(0, 5), {
    atMost: 1.25,
  });
}

async function compareSearching(size: number): Promise<void> {
  const library = openOurs(`ours-${size}`);
  const [whole, ranking] = [openXapian(size, 'search'), openXapian(size, 'rank')];
  console.log('a whole search, with ten titles and snippets');
  await compareLatency(
    mix,
    asked,
    (query) => viewFor(library.core, 'model').index.search(query),
    async (query) => (await whole.search(query)).wholeMs,
    size < LARGE ? GOALS : { ...GOALS, median: 0.7, slowest: 2 },
  );
  console.log('ranking alone: the ten best and a total');
  await compareLatency(
    mix,
    asked,
    (query) => topTen(library, query),
    async (query) => (await ranking.search(query)).rankingMs,
    size < LARGE ? GOALS : { ...GOALS, pairsAndQuestions: 1.5, slowest: 2 },
  );
  for (const [name, pages] of knownPages(corpus, size, 500)) await compareRanks(library, ranking, name, pages);
  reportFigure('peak memory of a process that answers the mix, MiB', searchingMemory(size) / MIB);
  for (const each of [library, whole, ranking]) each.close();
}

function searchingMemory(size: number): number {
  const script = fileURLToPath(new URL('search/memory.ts', import.meta.url));
  const input = [...mix.values(), asked].flat().join('\n');
  return Number(execFileSync(process.execPath, ['--import', 'tsx', script, `ours-${size}`], { input }));
}
