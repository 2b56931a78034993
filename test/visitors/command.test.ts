import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { flood, line, many, ROBOTS_TXT, subscriber } from './logs.js';

const trespasser = line('192.0.2.3', 0, '/robots.txt') + many(15, (n) => line('192.0.2.3', 30 * n, `/diary/${n}`));
const LOG = flood('192.0.2.2') + trespasser + subscriber('192.0.2.4') + flood('127.0.0.1');

test("the report names who did what, passes on no visitor's control code, and stores nothing", async () => {
  const hostile =
    '192.0.2.5 ash.example:70 - [01/Mar/2026:12:00:00 +0000] "GET 0/\x1b[2J\x07%1B\u009b\u202ex HTTP/1.0" 404 0 "" ""\n';
  const root = folder({ log: LOG + hostile.repeat(15), 'robots.txt': ROBOTS_TXT });
  const user = product();
  const before = readdirSync(user.home, { recursive: true });
  const { stdout } = await user.run(['visitors', join(root, 'log'), '--robots', join(root, 'robots.txt')]);
  expect(stdout).toMatch(/^695 requests from 5 addresses, on 2026-03-01\. Robots sent 98% of them\./);
  expect(stdout).toMatch(/would have banned 4 addresses.*\n.*\n +192\.0\.2\.4 +feed reader +264 +60 s +too fast\n/);
  expect(stdout).toMatch(/1 then broke it\n.*\n +192\.0\.2\.3 +crawler +16 +15 /);
  expect(stdout).toContain('gopher://ash.example/0/%1Bx\n');
  expect(stdout).toMatch(/2026-03-01 +695 +█+░+\n/);
  expect(stdout).toContain('on Gemini it bans only for speed');
  expect(stdout).not.toMatch(/[^\n -~█░]/);
  expect(readdirSync(user.home, { recursive: true })).toEqual(before);
});

test('--offenders spares a hasty feed reader and this computer', async () => {
  const { child, ended } = product().start(['visitors', '--offenders']);
  child.stdin.end(LOG);
  expect(await ended).toMatchObject({
    stdout: '192.0.2.2\n',
    stderr: expect.stringMatching(/Left out: 1 feed reader.*\n200 requests came from this computer/),
  });
});

test('a log with no addresses is explained, and its pages are still counted', async () => {
  const log = '[2026-03-01T12:00:00Z INFO  agate] [::1]:1965 - "gemini://ash.example/" 20 "text/gemini"\n';
  const { code, stdout } = await product().run(['visitors', join(folder({ log }), 'log')]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^1 request, on.*1 +gemini:\/\/ash\.example\/.*--log-ip/s)]);
});
