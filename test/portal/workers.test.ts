import { fork } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WorkerPool } from '../../src/portal/workers/pool.js';
import { folder } from '../support/folders.js';

// A stand-in for the library: one query blocks its process for ever, as SQLite can, and one crashes it.
const WORKER = `
process.on('message', ({ route: { argument } }) => {
  if (argument === 'slow') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  if (argument === 'crash') process.exit(1);
  process.send({ result: { body: argument } });
});
process.send({ result: null }, () => {});`;

function openPool(limitMs: number, source = WORKER) {
  const script = join(folder({ 'worker.cjs': source }), 'worker.cjs');
  const children = [];
  const startWorker = () => children[children.push(fork(script, { execArgv: [] })) - 1];
  const pool = new WorkerPool({ startWorker, queryLimitMs: limitMs, libraryFile: `${script}.db`, log() {} });
  onTestFinished(() => pool.close());
  const read = (argument: string, visitor = 'someone') =>
    pool.read({ kind: 'page', route: { route: 'search', argument }, client: { medium: 'gemini' } }, visitor);
  return { pool, read, children };
}

describe("the portal's workers", () => {
  it("serve others while one visitor's queries hang", async () => {
    const { pool, read, children } = openPool(60_000);
    const slow = Promise.all(Array.from({ length: 6 }, () => read('slow')));
    expect(await read('quick', 'another')).toEqual({ body: 'quick' });
    expect(children).toHaveLength(3);
    await pool.close();
    expect(await slow).toEqual(['failed', 'failed', 'busy', 'busy', 'busy', 'busy']);
  });

  it('end a query at its time limit, outlive a crash, and go on', async () => {
    const { read, children } = openPool(1500);
    expect([await read('slow'), await read('crash')]).toEqual(['too-slow', 'failed']);
    expect(children[0].signalCode).toBe('SIGKILL');
    expect([await read('a'), await read('b')]).toEqual([{ body: 'a' }, { body: 'b' }]);
    expect(children).toHaveLength(3);
    children[2].kill('SIGKILL');
    await vi.waitFor(() => expect(children[2].signalCode).toBe('SIGKILL'));
    expect(await read('c')).toEqual({ body: 'c' });
  });

  it('give every waiting visitor their own answer', async () => {
    const { read } = openPool(60_000);
    const words = Array.from({ length: 40 }, (_, n) => `word ${n}`);
    const pages = await Promise.all(words.map((word, n) => read(word, `visitor ${n % 3}`)));
    expect(pages.map(({ body }) => body)).toEqual(words);
  });

  it('report a worker that cannot start', async () => {
    expect(await openPool(60_000, 'process.exit(1)').read('a')).toBe('failed');
  });
});
