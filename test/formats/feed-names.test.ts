import { expect, test } from 'vitest';
import { isNamedAsLog, kindByName } from '../../src/formats/feed.js';

test.each([
  ['log', ['gemlog', 'My phlog', 'flightlog.gmi', 'Atom feed', 'Tagebuch', 'Diário', 'ブログ']],
  ['writings', ['Notes', 'archives', 'Beiträge', 'archivio', 'Новости']],
  ['list', ['Site map', 'All recipes', 'Page 2', 'Seite 2', 'Índice', '目次']],
  ['page', ['About me', 'Kontakt', 'FAQ']],
  [null, ['catalog', 'Prolog', 'logic', 'postscript', 'Page', 'walls']],
])('names that promise %s', (kind, names) => {
  expect(names.map(kindByName)).toEqual(names.map(() => kind));
});

test('a path is named as a log only by its end', () => {
  const logs = ['/gemlog/', '/flightlog.gmi', '/tagebuch/index.gmi', '/%E6%97%A5%E8%A8%98/', '/news', '/2026/'];
  expect([...logs, '/blog-roll.gmi', '/first-post.gmi', '/catalog/', '/notes/'].filter(isNamedAsLog)).toEqual(logs);
});
