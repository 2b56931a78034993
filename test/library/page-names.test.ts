// One page under several names.
import { expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { forget, unforget } from '../../src/library/forget.js';
import { viewFor } from '../../src/library/view.js';
import { gemtext, hole } from '../support/sites.js';
import { rules, site, testLibrary } from './support.js';

const PEARS = gemtext('# Pears\nWardens.\n=> a.gmi More\n');

/** A crawled capsule whose front page links to these pages. */
async function crawled(pages, more = {}) {
  const links = Object.keys(pages).map((path) => `=> ${path}\n`);
  const routes = { '/': gemtext(links.join('')), '/d/a.gmi': gemtext('# Plums\n'), ...pages, ...more };
  const [kept, host] = [testLibrary(), await site(routes)];
  await kept.crawl(host.url);
  const at = (path: string) => parseUrl(host.url + path);
  const copyAt = (path: string, audience = 'person') =>
    viewFor(kept.library.core, audience as 'person').archive.copyOf(at(path));
  return { ...kept, host, at, copyAt };
}

it.each(['/d', '/d/index.gmi'])('the copy of /d/ is found as %s', async (path) => {
  const { copyAt, at } = await crawled({ '/d/': PEARS });
  expect(copyAt(path).capture.url).toBe(at('/d/').href);
});

it.each(['', '/1/', '/1/d', '/1/d/', '/1d'])("a hole's menu is found as %j", async (path) => {
  const [{ crawl, library }, host] = [testLibrary(), await hole({ '/d/': 'iPears\t\tx\t1\r\n.\r\n' })];
  host.routes[''] = `1Pears\t/d/\t127.0.0.1\t${host.port}\r\n.\r\n`;
  await crawl(host.url);
  const { capture } = viewFor(library.core, 'person').archive.locate(parseUrl(host.url + path));
  expect(capture.url).toBe(host.url + (path.includes('d') ? '/1/d/' : '/'));
});

it('another name opens no page that is barred under either', async () => {
  for (const barred of ['/d/$', '/d/index.gmi']) {
    const { copyAt } = await crawled({ '/d/': PEARS }, { '/robots.txt': rules('GPTBot', barred) });
    expect(() => copyAt('/d/index.gmi', 'model')).toThrow();
    expect(copyAt('/d/index.gmi').page).toMatchObject({ kind: 'gemtext' });
  }
});

it('a page that is forgotten goes and stays out under each name, and the rest of its folder stays', async () => {
  const { library, at, crawl, host, copies } = await crawled({ '/d/': PEARS });
  expect(await forget(library.core, at('/d/index.gmi'))).toMatchObject({ search_pages: 1, archive_pages: 1 });
  await crawl(host.url);
  expect(copies()).toEqual(['/', '/d/a.gmi']);
  await unforget(library.core, at('/d/index.gmi'));
  await crawl(host.url);
  expect(copies()).toContain('/d/');
});

it('two pages that differ are never taken for one', async () => {
  const { library, at, copyAt, copies } = await crawled({ '/d/': PEARS, '/d/index.gmi': gemtext('# Figs\n') });
  expect(['/d/', '/d/index.gmi'].map((path) => copyAt(path).capture.url)).toEqual([
    at('/d/').href,
    at('/d/index.gmi').href,
  ]);
  await forget(library.core, at('/d/index.gmi'));
  expect(copies()).toEqual(['/', '/d/', '/d/a.gmi']);
  await forget(library.core, at('/d/index.gmi'));
  expect(copies()).toEqual(['/', '/d/', '/d/a.gmi']);
});

it.each([
  ['the same', PEARS, ['/', '/d/a.gmi']],
  ['another', gemtext('# Figs\n'), ['/', '/d/', '/d/a.gmi']],
])('a 52 under one name, where the other has %s page', async (_, page, left) => {
  const { host, recheck, copies } = await crawled({ '/d/': PEARS, '/d/index.gmi': page });
  host.routes['/d/index.gmi'] = '52 Gone\r\n';
  await recheck(`${host.url}/d/index.gmi`);
  expect(copies()).toEqual(left);
});

it('an owner may ask for a removal under a name that the library does not hold', async () => {
  const { host, recheck, found } = await crawled({ '/d/': PEARS });
  delete host.routes['/d/'];
  const { sites } = await recheck(`${host.url}/d/index.gmi`);
  expect([sites[0].given_pages, found('wardens')]).toEqual([[{ url: `${host.url}/d/`, state: 'missing' }], []]);
});
