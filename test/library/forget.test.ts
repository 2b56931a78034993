import { expect, it } from 'vitest';
import { covers } from '../../src/formats/scope.js';
import { parseUrl } from '../../src/formats/url.js';
import { forget, unforget } from '../../src/library/forget.js';
import { viewFor } from '../../src/library/view.js';
import { lacksSecondHost } from '../support/loopback.js';
import { gemtext, plain } from '../support/sites.js';
import { garden, INDEX, packed, site, testLibrary } from './support.js';

it.each([
  ['gemini://h/', 'gemini://h/a/b?c', true],
  ['gemini://h/log', 'gemini://h/log/a', true],
  ['gemini://h/log/', 'gemini://h/log', true],
  ['gemini://h/log/', 'gemini://h//%6Cog%2Fa', true],
  ['gemini://h/log', 'gemini://h/logbook', false],
  ['gemini://h/log?1', 'gemini://h/log?2', false],
  ['gemini://h/', 'gemini://h:1966/', false],
  ['gopher://h/1/log', 'gopher://h/0log/a.txt', true],
  ['gopher://h/', 'gopher://h/9/a', true],
])('forgetting %s covers %s: %s', (scope, url, isCovered) =>
  expect(covers(parseUrl(scope), parseUrl(url))).toBe(isCovered),
);

it('deletes a page, and keeps it out until that is undone', async () => {
  const [{ library, crawl, submit, found, copies }, host] = [
    testLibrary(),
    await garden({ '/i.gz': packed('=> diary.gmi medlar') }),
  ];
  const diary = parseUrl(`${host.url}/diary.gmi`);
  await crawl(host.url, { archive: true });
  expect(await forget(library.core, diary)).toMatchObject({
    search_pages: 1,
    archive_pages: 1,
    captures: 1,
    erased: true,
  });
  host.requests.length = 0;
  await crawl(host.url, { archive: true });
  expect((await crawl(diary.href)).refused).toMatchObject([{ error: { code: 'FORGOTTEN' } }]);
  expect([found('medlar'), copies(), host.pages().includes('/diary.gmi')]).toEqual([[], ['/', '/quince.gmi'], false]);
  expect(viewFor(library.core, 'person').inventory.forgotten()).toMatchObject([{ url: diary.href }]);
  expect((await submit(`${host.url}/i.gz`)).dropped.forgotten).toBe(1);
  await unforget(library.core, diary);
  await submit(`${host.url}/i.gz`);
  expect(found('medlar')).toEqual(['/diary.gmi']);
});

it('makes no request to a forgotten site, and cannot be undone for a part of it', async () => {
  const [{ library, crawl, submit, recheck, found }, host] = [
    testLibrary(),
    await site({ [INDEX]: packed('=> a pear') }),
  ];
  await submit(host.url);
  expect(await forget(library.core, parseUrl(host.url))).toMatchObject({ search_pages: 1, self_indexes: 1 });
  const before = host.connections;
  await expect(submit(host.url)).rejects.toMatchObject({ code: 'FORGOTTEN' });
  await crawl(host.url);
  await recheck(host.url);
  expect([found('pear'), host.connections]).toEqual([[], before]);
  await expect(unforget(library.core, parseUrl(`${host.url}/a`))).rejects.toMatchObject({ code: 'NOT_FORGOTTEN' });
});

it.skipIf(lacksSecondHost)(
  'leaves no word, path or rule of a site in the files, while the library stays open',
  async () => {
    const { library, crawl, isOnDisk, found } = testLibrary();
    const pages = (word: string) => ({
      '/robots.txt': plain(`Disallow: /${word}rule`),
      '/': gemtext(Array.from({ length: 60 }, (_, page) => `=> ${word}path${page} ${word}label\n`).join('')),
      '*': ({ target }) =>
        target === INDEX ? '51\r\n' : gemtext(`# ${word}title\n${word}body ${target.repeat(target.length)}\n`),
    });
    const [doomed, other] = [await site(pages('xylocarp')), await site(pages('quandong'), '127.0.0.2')];
    await crawl([doomed.url, other.url], { archive: true });
    expect(isOnDisk('ylocarp')).toBe(true);
    await forget(library.core, parseUrl(doomed.url));
    expect([isOnDisk('ylocarp'), found('quandongbody').length > 0]).toEqual([false, true]);
  },
);

it('holds against a crawl that is under way', async () => {
  const { library, crawl, found, isOnDisk, copies } = testLibrary();
  const host = await site({
    '/': gemtext('=> xylocarp\n'),
    '/xylocarp': ({ socket }) =>
      void forget(library.core, parseUrl(host.url)).then(() => socket.end(gemtext('medlar\n=> b'))),
  });
  await crawl(host.url, { archive: true });
  expect([found('medlar'), copies(), isOnDisk('ylocarp')]).toEqual([[], [], false]);
});
