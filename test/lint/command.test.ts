import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { capsule, gemtext } from '../support/sites.js';
import { forAll, home, linking } from './linting.js';

test('an error is shown with its file, line and fix, and makes the exit status 1', async () => {
  const root = folder({ 'index.gmi': linking('gone.gmi'), 'robots.txt': 'User-agent: *\nDisallow /x\n' });
  const { code, stdout, stderr } = await product().run(['lint', root]);
  expect([code, stderr]).toEqual([1, '']);
  expect(stdout).toContain(`${join(root, 'index.gmi')}\n    2  error    This link leads to no file.  broken-link\n`);
  expect(stdout).toMatch(/What robots may do.*A corrected robots.txt.*Not checked.*2 errors, 0 warnings/s);
});

test('warnings fail a run only past --max-warnings, and an ignored rule gives none', async () => {
  const root = folder({ 'index.gmi': home(), 'index.gmi.bak': '' });
  const flags = [[], ['--max-warnings', 0], ['--max-warnings', 0, '--ignore', 'orphan-page,exposed-endpoint']];
  const runs = await Promise.all(flags.map((more) => product().run(['lint', root, '--format', 'gemtext', ...more])));
  expect(runs.map(({ code }) => code)).toEqual([0, 1, 0]);
  expect(runs[0].stdout).toMatch(/^# Lint report for .*\[warning\] .* · exposed-endpoint/s);
});

test('a site with a past is mended, and the rest of its faults are recorded', async () => {
  const root = folder({ 'index.gmi': linking('A.gmi', 'gone.gmi'), 'a.gmi': home(), 'old/index.gmi': linking('x') });
  const baseline = join(folder(), 'baseline.json');
  const lint = (...flags: string[]) => product().run(['lint', root, '--ignore-path', 'old', ...flags]);
  const first = await lint('--fix', '--write-baseline', baseline);
  expect([first.code, first.stdout]).toEqual([0, expect.stringMatching(/- => A.gmi\n +\+ => a.gmi\n.*1 error/s)]);
  const second = await lint('--baseline', baseline);
  expect([second.code, second.stdout]).toEqual([0, expect.stringContaining('Nothing new to report')]);
});

test.each([
  [['nowhere'], 1, 'nowhere: There is no such file or folder.'],
  [['https://example.org/'], 1, 'must start with gemini:// or gopher://'],
  [['.', '--ignore', 'broken-links'], 2, 'there is no rule "broken-links"'],
  [['.', '--dry-run'], 2, 'Give both'],
  [['.', '--own-server'], 2, 'needs a live URL'],
])('lint %j says what is wrong', async (args, status, words) => {
  const { code, stderr } = await product().run(['lint', ...args]);
  expect([code, stderr]).toEqual([status, expect.stringContaining(words)]);
});

test.skipIf(process.platform === 'win32')(
  'Ctrl-C gives a report of what was read, and blames no page in flight',
  async () => {
    const site = await capsule({
      '/': gemtext(linking('gone.gmi', 'slow.gmi', 'later.gmi')),
      '/slow.gmi': () => undefined,
    });
    const { child, ended } = product().start(['lint', site.url, '--json']);
    await vi.waitUntil(() => site.pages().includes('/slow.gmi'), 30_000);
    child.kill('SIGINT');
    const { code, stdout } = await ended;
    const { findings, not_checked } = JSON.parse(stdout);
    expect([code, findings.filter(({ severity }) => severity !== 'advice')]).toMatchObject([
      130,
      [{ rule: 'broken-link', line: 2, count: 1 }],
    ]);
    expect(not_checked).toContainEqual(expect.objectContaining({ why: 'The run was stopped before its end.' }));
  },
);

test('capsule_check gives a report that fits its schema, as the reader', async () => {
  const site = await capsule({ '/robots.txt': gemtext(`${forAll('/x')}User-agent: GPTBot\nDisallow: /a\n`) });
  const { call } = await product().mcp();
  const { findings } = await call('capsule_check', { url: `${site.url}/a` });
  expect([findings[0].rule, site.pages()]).toEqual(['robots-mime-type', ['/.well-known/security.txt']]);
});
