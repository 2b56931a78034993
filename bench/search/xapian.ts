import { execFileSync, spawn } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { smallWordsIn } from '../../src/library/search/languages.js';
import { builtOnce, cachePath, folderBytes } from './cache.js';
import type { Corpus } from './corpus.js';

export interface XapianBuild {
  readonly cpuSeconds: number;
  readonly bytes: number;
  readonly compactedBytes: number;
}

export interface XapianAnswer {
  readonly rankingMs: number;
  readonly wholeMs: number;
  readonly urls: readonly string[];
}

export interface Xapian {
  search(query: string): Promise<XapianAnswer>;
  close(): void;
}

/** Each core builds a part, and compacting joins them. That is not counted in Xapian's time, though its searches gain by it. */
export function buildXapian(corpus: Corpus, size: number): Promise<XapianBuild> {
  return builtOnce(`xapian-${size}`, async () => {
    const [compacted, count] = [cachePath(`xapian-${size}`), availableParallelism()];
    const shards = Array.from({ length: count }, (_, shard) => cachePath(`xapian-${size}-shard-${shard}`));
    const build = async (folder: string, shard: number): Promise<number> => {
      const indexer = spawn(driver(), ['index', folder, '-'], { stdio: ['pipe', 'pipe', 'inherit'] });
      const lines = linesOf(corpus, Math.floor((size * shard) / count), Math.floor((size * (shard + 1)) / count));
      return Number((await Promise.all([text(indexer.stdout), pipeline(lines, indexer.stdin)]))[0]);
    };
    const cpuSeconds = (await Promise.all(shards.map(build))).reduce((sum, seconds) => sum + seconds);
    const bytes = shards.reduce((sum, folder) => sum + folderBytes(folder), 0);
    execFileSync('xapian-compact', [...shards, compacted]);
    for (const folder of shards) rmSync(folder, { recursive: true });
    return { cpuSeconds, bytes, compactedBytes: folderBytes(compacted) };
  });
}

/** Xapian times itself, so the pipe costs it nothing. */
export function openXapian(size: number, task: 'search' | 'rank'): Xapian {
  const child = spawn(driver(), [task, cachePath(`xapian-${size}`), [...smallWordsIn(null)].join(' ')], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async search(query) {
      child.stdin.write(`${query}\n`);
      const [ranking, whole, ...urls] = String((await lines.next()).value).split('\t');
      return { rankingMs: Number(ranking), wholeMs: Number(whole), urls };
    },
    close: () => child.stdin.end(),
  };
}

function* linesOf(corpus: Corpus, first: number, end: number): Generator<string> {
  for (let number = first; number < end; number++) {
    const { url, title, sections } = corpus.page(number);
    const headings = sections.map(({ headword }) => headword).join(' ');
    yield `${url}\t${title}\t${headings}\t${sections.map((entry) => `${entry.headword} ${entry.text}`).join(' ')}\n`;
  }
}

function driver(): string {
  const program = cachePath('xapian-driver');
  const source = fileURLToPath(new URL('xapian.cpp', import.meta.url));
  const builtAt = statSync(program, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (builtAt < statSync(source).mtimeMs) execFileSync('g++', ['-O2', '-o', program, source, '-lxapian']);
  return program;
}
