import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/folders.js';

test("a benchmark gets neither the shell's proxy nor its settings", () => {
  const bench = folder({
    'run.mjs': readFileSync('bench/run.mjs'),
    'names.ts': 'console.log(Object.keys(process.env))',
  });
  const env = { ALL_PROXY: 'x', socks5_proxy: 'x', PORCHLIGHT_DATABASE_URL: 'x', GEMINI_ALLOWED_HOSTS: 'x', KEPT: 'x' };
  const names = execFileSync(process.execPath, [join(bench, 'run.mjs')], { env, encoding: 'utf8' });
  expect(Object.keys(env).filter((name) => names.includes(name))).toEqual(['KEPT']);
});
