// What `fetch` does for a person beyond printing the page.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, product } from '../support/product.js';
import { findProgram, skipsWithout } from '../support/programs.js';
import { capsule, gemtext } from '../support/sites.js';

// util-linux's `script` gives a command a terminal.
const script = process.platform === 'linux' ? findProgram('script') : undefined;

test('a dead site points to its archived copy, and a missing page does not', async () => {
  const site = await capsule({ '/': gemtext('# Pears\n') });
  const user = product();
  await user.run(['archive', 'save', site.url]);
  site.routes['/'] = '51 No\r\n';
  expect((await user.run(['fetch', site.url])).stderr).not.toContain('archive');
  site.stop();
  expect(await user.run(['fetch', site.url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`porchlight archive show ${site.url}/`),
  });
});

test('a section comes alone, with the warning that an identity went unencrypted', async () => {
  const site = await capsule({ '/': gemtext('## Pears\nWardens.\n## Figs\nBrown.\n') }, { maxVersion: 'TLSv1.2' });
  const user = product();
  await user.run(['identity', 'create', 'ash', '--url', site.url]);
  const { stdout, stderr } = await user.run(['fetch', site.url, '--section', 'pears']);
  expect([stdout.trim(), stderr]).toEqual(['## Pears\nWardens.', expect.stringContaining('unencrypted')]);
});

test.skipIf(skipsWithout('script', Boolean(script)))('only a long page on a terminal goes through $PAGER', async () => {
  const site = await capsule({ '/long': gemtext('pear\n'.repeat(100)), '/short': gemtext('pear\n') });
  const { env } = product();
  const firstPear = async (path: string, PAGER = 'sed s/^/paged-/') => {
    const command = `"$NODE" "$BIN" fetch ${site.url}${path}`;
    const options = { env: { ...env, PAGER, NODE: process.execPath, BIN } };
    return /\S*pear/.exec((await promisify(execFile)(script, ['-qc', command, '/dev/null'], options)).stdout)?.[0];
  };
  const shown = await Promise.all([
    firstPear('/long'),
    firstPear('/short'),
    firstPear('/long | cat'),
    firstPear('/long', 'no-such-pager'),
  ]);
  expect(shown).toEqual(['paged-pear', 'pear', 'pear', 'pear']);
});

test('a page that is barred only to AI is refused with the reason', async () => {
  const rules = 'User-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nDisallow: /diary\n';
  const site = await capsule({ '/robots.txt': `20 text/plain\r\n${rules}` });
  const user = product();
  const [home, diary] = await Promise.all(['/', '/diary'].map((path) => user.run(['fetch', site.url + path])));
  expect([home.code, diary.code]).toEqual([1, 1]);
  expect(home.stderr).toMatch(/Line 2 .* asks AI to stay out.*\n.*cannot tell a person from an assistant at a shell/);
  expect(diary.stderr).toMatch(/asks this kind of visitor.*\n +That is the owner's choice/);
});
