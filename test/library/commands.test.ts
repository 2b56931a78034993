import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { hole, makeCertificate } from '../support/sites.js';
import { asked, garden, INDEX, rules, served, site } from './support.js';

it('index and submit take a folder into search', async () => {
  const [user, host, root] = [product(), await site({}), folder({ 'a.gmi': '# Pears\nWarden' })];
  expect((await user.run(['index', root, '--base', host.url])).stdout).toContain(`publish it as ${host.url}${INDEX}`);
  expect(existsSync(join(user.home, 'data'))).toBe(false);
  host.routes[INDEX] = served(readFileSync(root + INDEX));
  expect(await user.run(['submit', host.url])).toMatchObject({ code: 0, stdout: expect.stringContaining('1 page') });
  expect((await user.json(['search', 'warden'])).results).toMatchObject([{ title: 'Pears' }]);
});

it('crawl asks many sites for their self-index before their pages, and prints no warning', async () => {
  const order = [];
  const hosts = await Promise.all(
    Array.from({ length: 16 }, () => hole({ '*': ({ target }) => String(order.push(target)) })),
  );
  const { stderr } = await product({ PORCHLIGHT_CRAWL_MAX_SOCKETS: '1' }).run(['crawl', hosts[0].url, hosts[1].url]);
  expect(order.filter((target) => !target.includes('robots'))).toEqual([INDEX, INDEX, '', '']);
  expect(stderr + (await product().run(['crawl', ...hosts.map(({ url }) => url)])).stderr).not.toContain('Warning');
});

it('crawl --followed reads the folders that are followed, as far as robots.txt allows', async () => {
  const [user, host] = [
    product(),
    await site({ '/robots.txt': rules('indexer', '/shy/'), '*': '20 text/plain\r\nPear' }),
  ];
  expect(await user.run(['crawl', '--followed'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('follow URL'),
  });
  const followed = ['/log/atom.xml', '/log/index.gmi', '/~ash/?atom', '/shy/', '/post/12/like'];
  await user.run(['follow', ...followed.map((path) => host.url + path)]);
  expect(await user.json(['crawl', '--followed'])).toMatchObject({ indexed: 2, skipped: { barred: 1 } });
  expect(asked(host)).toEqual(['/log/', '/~ash/']);
});

it('crawl exits 1 when it is refused, and says why', async () => {
  const { code, stdout } = await product().run(['crawl', (await garden({ '/robots.txt': rules('indexer', '/') })).url]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('[BLOCKED_BY_ROBOTS]')]);
});

it('crawl tells a person how to look into a changed certificate', async () => {
  const [user, host] = [product(), await garden()];
  await user.run(['fetch', host.url]);
  host.useCertificate(await makeCertificate());
  const { code, stdout } = await user.run(['crawl', host.url]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/`porchlight fetch`.*\[CERTIFICATE_CHANGED\]/)]);
});

it.skipIf(process.platform === 'win32')('crawl stops at Ctrl-C and says how to go on', async () => {
  const [user, host] = [product(), await garden({ '/diary.gmi': () => undefined })];
  const { child, ended } = user.start(['crawl', host.url]);
  await vi.waitUntil(() => host.pages().includes('/diary.gmi'), 30_000);
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 130, stdout: expect.stringContaining('1 URL is waiting') });
});

it('recheck and forget say how much, and delete only when told to', async () => {
  const [user, host] = [product(), await garden()];
  await user.run(['crawl', host.url]);
  host.routes['/robots.txt'] = rules('indexer', '/diary');
  expect((await user.run(['recheck', '--dry-run'])).stdout).toContain('Would remove 1 page from search.');
  expect(await user.run(['forget', host.url])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/3 pages in search.*--yes/s),
  });
  expect(await user.json(['forget', host.url, '--yes'])).toMatchObject({ search_pages: 3, captures: 3, erased: true });
  expect((await user.run(['forget', '--list'])).stdout).toContain(host.url);
  expect(await user.json(['forget', '--undo', host.url])).toEqual({ lifted: [`${host.url}/`] });
  expect((await user.run(['forget'])).code).toBe(2);
});
