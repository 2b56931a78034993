import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { lintSite } from '../../src/lint/lint-site.js';
import { hosted } from '../host/hosted.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { forAll, home, PNG, serious } from './linting.js';

const posts = Array.from({ length: 15 }, (_, index) => index + 1);
const GEMLOG = {
  'robots.txt': `# Be kind\n${forAll('/diary/', '/cgi-bin/')}`,
  'index.gmi': home(
    '=> log/ Log',
    '=> my%20notes/caf%C3%A9%20%231.gmi Notes',
    '=> diary/ Diary',
    '=> cat.png A cat',
    '=> a+b.txt Sums',
  ),
  'log/index.gmi': home('=> 1.gmi 2026-01-01 The first', '=> ../ Home'),
  ...Object.fromEntries(posts.map((n) => [`log/${n}.gmi`, `# Post ${n}\n=> ${n < 15 ? `${n + 1}.gmi` : '/'} On\n`])),
  'my notes/café #1.gmi': home('```sh', '=> not-a-link', '```', '=> gemini://geminiprotocol.net/ Gemini'),
  'diary/index.gmi': home(),
  'a+b.txt': 'One\n.\nTwo\n',
  'cat.png': PNG,
};
const fromWindows = (text: string | Buffer) =>
  typeof text === 'string' ? `\ufeff${text.replaceAll('\n', '\r\n')}` : text;

const SITES = {
  'the sample capsule': () => fileURLToPath(new URL('../../examples/capsule', import.meta.url)),
  'a gemlog with escaped names': () => folder(GEMLOG),
  'the same from Windows': () =>
    folder(Object.fromEntries(Object.entries(GEMLOG).map(([name, text]) => [name, fromWindows(text)]))),
  'files with no index': () => folder({ 'a.txt': 'A\n', 'docs/docs/b.txt': '', 'cat.png': PNG }),
  'a hole of gophermaps': () =>
    folder({
      gophermap: '!A hole\nWelcome.\n1Phlog\tphlog\nICat\t/cat.png\nhWeb\tURL:https://floodgap.com/\n',
      'phlog/gophermap': 'Posts\n*\n',
      'phlog/2026-01-01 snow.txt': 'Snow.\n',
      'cat.png': PNG,
    }),
};

test.each(Object.entries(SITES))('%s is clean as a folder, as a capsule and as a hole', async (_name, make) => {
  const { root, port, gopherPort } = await hosted(make());
  const live = [`gemini://localhost:${port}/`, `gopher://localhost:${gopherPort}/`].map((url) =>
    lintSite(testCore(), parseUrl(url)),
  );
  const reports = await Promise.all([lintFolder(root), ...live]);
  expect(reports.map(serious)).toEqual([[], [], []]);
  expect(Math.min(...reports.map(({ pages }) => pages))).toBeGreaterThan(2);
});
