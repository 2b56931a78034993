import { execFileSync, spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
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

/** Compacting is not counted in Xapian's time, though its searches gain by it. */
export function buildXapian(corpus: Corpus, size: number): Promise<XapianBuild> {
  return builtOnce(`xapian-${size}`, async () => {
    const [loose, compacted] = [cachePath(`xapian-${size}-loose`), cachePath(`xapian-${size}`)];
    const indexer = spawn(driver(), ['index', loose], { stdio: ['pipe', 'pipe', 'inherit'] });
    const [printed] = await Promise.all([text(indexer.stdout), pipeline(linesOf(corpus, size), indexer.stdin)]);
    const bytes = folderBytes(loose);
    execFileSync('xapian-compact', [loose, compacted]);
    rmSync(loose, { recursive: true });
    return { cpuSeconds: Number(printed), bytes, compactedBytes: folderBytes(compacted) };
  });
}

/** Xapian times itself, so the pipe costs it nothing. */
export function openXapian(size: number, task: 'search' | 'rank'): Xapian {
  const child = spawn(driver(), [task, cachePath(`xapian-${size}`)], { stdio: ['pipe', 'pipe', 'inherit'] });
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

function* linesOf(corpus: Corpus, size: number): Generator<string> {
  for (let number = 0; number < size; number++) {
    const { url, title, sections } = corpus.page(number);
    const headings = sections.map(({ headword }) => headword).join(' ');
    yield `${url}\t${title}\t${headings}\t${sections.map((entry) => `${entry.headword} ${entry.text}`).join(' ')}\n`;
  }
}

function driver(): string {
  const program = cachePath('xapian-driver');
  const source = fileURLToPath(new URL('xapian.cpp', import.meta.url));
  if (!existsSync(program)) execFileSync('g++', ['-O2', '-o', program, source, '-lxapian']);
  return program;
}
