// The archive at two sizes, the second ten times the first: npm run bench -- archive [CAPTURES]

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { diffLines } from '../src/formats/line-diff.js';
import { createCore } from '../src/gate/core.js';
import { Library } from '../src/library/library.js';
import { viewFor } from '../src/library/view.js';
import { loadSettings } from '../src/settings/settings.js';
import { type Measured, measure } from './archive/command.js';
import { CRAWL_INTERVAL, FIRST_CRAWL, fill, urlOf, VERSIONS } from './archive/fill.js';
import { seededRandom } from './support/random.js';
import { median, percentile, reportFigure, reportRatio, timed } from './support/report.js';

interface Sample {
  readonly captures: number;
  readonly folder: string;
}

const LARGE = Number(process.argv[2] ?? 500_000);
const SHOWS = 5000;
const SIZES = `${LARGE.toLocaleString('en')} / ${(LARGE / 10).toLocaleString('en')} captures`;

const root = mkdtempSync(join(tmpdir(), 'porchlight-bench-'));
try {
  const samples = [LARGE, LARGE / 10].map(build) as [Sample, Sample];
  showCopies(samples);
  exchange(samples);
  await compareHugePages();
} finally {
  rmSync(root, { recursive: true, force: true });
}

function open(folder: string): Library {
  const core = createCore(loadSettings({ PORCHLIGHT_DATA_DIR: folder }));
  return new Library(core, core.settings.places.libraryFile);
}

function build(captures: number): Sample {
  const folder = join(root, String(captures));
  const library = open(folder);
  fill(library, captures / VERSIONS);
  const { bytes } = library.captures.count({ prefix: '' });
  reportRatio(
    `MiB on disk / MiB served, ${captures} captures`,
    statSync(library.database.file).size / 2 ** 20,
    bytes / 2 ** 20,
  );
  library.close();
  return { captures, folder };
}

/** A random page at a random time, from each library in turn, so that noise falls on both alike. */
function showCopies(samples: readonly Sample[]): void {
  const random = seededRandom(1);
  const sides = samples.map(({ captures, folder }) => ({
    pages: captures / VERSIONS,
    library: open(folder),
    times: [] as number[],
  }));
  for (let round = 0; round < SHOWS; round++) {
    for (const { pages, library, times } of sides) {
      const url = urlOf(Math.floor(random() * pages), pages);
      const at = FIRST_CRAWL + Math.floor(random() * VERSIONS * CRAWL_INTERVAL);
      const start = performance.now();
      viewFor(library.core, 'model').archive.copyOf(url, { at });
      times.push(performance.now() - start);
    }
  }
  const [large = [], small = []] = sides.map(({ times }) => times);
  reportRatio(`show a copy, median ms, ${SIZES}`, median(large), median(small), { atMost: 2 });
  reportRatio(`show a copy, 95th percentile ms, ${SIZES}`, percentile(large, 95), percentile(small, 95));
  for (const { library } of sides) library.close();
}

function exchange(samples: readonly Sample[]): void {
  const runs = samples.map(({ captures, folder }) => {
    const file = join(folder, 'all.warc.gz');
    const exported = measure(folder, 'archive', 'export', file);
    const imported = measure(join(folder, 'second'), 'archive', 'import', file);
    assert.deepEqual([exported.result.captures, imported.result.added], [captures, captures]);
    return { export: exported, import: imported };
  });
  for (const command of ['export', 'import'] as const) {
    const [large, small] = runs.map((run) => run[command]) as [Measured, Measured];
    reportRatio(`${command}, peak MiB, ${SIZES}`, large.peakMiB, small.peakMiB, { atMost: 1.5 });
    reportRatio(`${command}, captures a CPU second, ${SIZES}`, LARGE / large.cpuSeconds, LARGE / 10 / small.cpuSeconds);
  }
}

async function compareHugePages(): Promise<void> {
  const lines = (word: string): string[] => Array.from({ length: 200_000 }, (_, line) => `${word} ${line}`);
  const [before, rewritten] = [lines('old'), lines('new')];
  reportFigure('diff of 200,000 lines, none shared, ms', await timed(() => diffLines(before, rewritten)));
  reportFigure('diff of 200,000 lines, reversed, ms', await timed(() => diffLines(before, before.toReversed())));
}
