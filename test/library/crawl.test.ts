import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { viewFor } from '../../src/library/view.js';
import { hasCopy } from '../support/library.js';
import { lacksSecondHost } from '../support/loopback.js';
import { gemtext, hole, makeCertificate, plain } from '../support/sites.js';
import { asked, DAY, garden, hangUp, INDEX, packed, rules, site, testLibrary } from './support.js';

const links = (...targets: string[]) => gemtext(targets.map((target) => `=> ${target}\n`).join(''));

describe('scope', () => {
  it.skipIf(lacksSecondHost)('is what lies under the URLs given, through a redirect too', async () => {
    const other = await garden({}, '127.0.0.2');
    const host = await site({
      '/log/': links('a', 'out', '../logbook', other.url),
      '/log/a': plain('a'),
      '/log/out': '30 /\r\n',
    });
    await testLibrary().crawl(`${host.url}/log/`);
    expect([host.pages(), other.connections]).toEqual([[`/log${INDEX}`, '/log/', '/log/a', '/log/out'], 0]);
  });

  it.skipIf(lacksSecondHost)(
    'widens to other sites on request, which get a smaller budget and no versions',
    async () => {
      const { crawl, library } = testLibrary({
        PORCHLIGHT_CRAWL_MAX_DISCOVERED_PAGES: '2',
        PORCHLIGHT_CRAWL_MAX_DISCOVERED_SITES: '1',
      });
      const [second, third] = [await garden({}, '127.0.0.2'), await garden({}, '127.0.0.3')];
      const host = await site({ '/log/': links('/', second.url, third.url) });
      const report = await crawl(`${host.url}/log/`, { discover: true, archive: true });
      expect([asked(host), asked(second), third.connections]).toEqual([['/log/'], ['/', '/quince.gmi'], 0]);
      expect(report).toMatchObject({ waiting: 1, set_aside: [{ site: second.url, error: null }] });
      expect([`${host.url}/log/`, `${second.url}/`].map((url) => library.captures.latest(url).isVersion)).toEqual([
        true,
        false,
      ]);
    },
  );

  it('takes up at the next run what a budget left', async () => {
    const [{ crawl, found }, host] = [testLibrary(), await garden()];
    await crawl(host.url, { maxPages: 2 });
    await crawl(host.url, { maxPages: 2 });
    expect(found('jelly')).toEqual(['/diary.gmi', '/quince.gmi']);
  });
});

describe('consent', () => {
  it('to search and to copies is given apart', async () => {
    const { crawl, found, copies } = testLibrary();
    const host = await garden({
      '/robots.txt': `${rules('archiver', '/diary')}User-agent: indexer\nDisallow: /quince\n`,
    });
    await crawl(host.url, { archive: true });
    expect([found('jelly'), copies(), asked(host)]).toEqual([['/diary.gmi'], ['/'], ['/', '/diary.gmi']]);
  });

  it('that is taken back deletes at the next crawl, and given again is acted on', async () => {
    const [{ crawl, found, copies, clock, isOnDisk }, host] = [testLibrary(), await garden()];
    await crawl(host.url);
    host.routes['/robots.txt'] = rules('*', '/');
    expect(await crawl(host.url)).toMatchObject({ removed_from_search: 3, removed_from_archive: 3 });
    expect([found('jelly'), copies(), isOnDisk('edlar')]).toEqual([[], [], false]);
    delete host.routes['/robots.txt'];
    clock.advance(DAY);
    await crawl(host.url);
    expect(found('jelly')).toHaveLength(2);
  });

  it("includes an archiver's Crawl-delay when versions are kept", async () => {
    const [{ crawl, clock }, host] = [
      testLibrary(),
      await garden({ '/robots.txt': plain('User-agent: archiver\nCrawl-delay: 30') }),
    ];
    const start = clock.now();
    await crawl(host.url, { archive: true });
    expect(clock.now() - start).toBeGreaterThanOrEqual(60_000);
  });
});

it('answers no prompt, even where only a link with the answer shows it, and sends no identity', async () => {
  const { crawl, copies } = testLibrary();
  const routes = {
    '/': links('sign?hello', 'list?2', 'inside'),
    '/sign': '10 Say\r\n',
    '/inside': '60\r\n',
    '*': plain('list'),
  };
  const host = await site(routes);
  await crawl(host.url, { archive: true });
  await crawl(`${host.url}/sign?again`);
  expect(asked(host).filter((target) => target.includes('?'))).toEqual(['/list?2']);
  expect([copies(), host.identitiesSeen]).toEqual([['/', '/list', '/list?2'], []]);
});

describe('a link that acts', () => {
  it('is counted once and not asked for, even without its query', async () => {
    const host = await site({ '/': links('post/12/like', 'a', 'note?action=delete'), '/a': links('post/12/like') });
    const report = await testLibrary().crawl(host.url, { archive: true });
    expect([asked(host), report.skipped.action, report.waiting]).toEqual([['/', '/a'], 2, 0]);
  });

  it('is left alone in the queue of an older library, where its referrer may be gone', async () => {
    const [{ crawl, library }, host] = [testLibrary(), await garden()];
    await crawl(host.url);
    const insert = `INSERT INTO crawl_leads (crawl, origin, url, via, is_waiting, due_at) VALUES (1, ?, ?, '[]', 1, 0)`;
    library.write(() => library.database.run(insert, host.url, `${host.url}/logout`));
    expect([(await crawl([])).skipped.action, asked(host).includes('/logout')]).toEqual([1, false]);
  });

  it('is read if it was named, and nothing is looked for below it', async () => {
    const host = await site({ '/post/12/like': plain('Liked') });
    await testLibrary().crawl(`${host.url}/post/12/like`);
    expect(host.pages()).toEqual(['/post/12/like']);
  });
});

it('asks once for a named page that is gone, although a link to it has a query', async () => {
  const host = await site({ '/': links('old?2'), '/old': '52\r\n' });
  await testLibrary().crawl([`${host.url}/old`, host.url]);
  expect(asked(host)).toEqual(['/old', '/']);
});

it('asks for files that are not text only to archive them', async () => {
  const { crawl, copies, found } = testLibrary();
  const host = await site({
    '/': gemtext('=> a.png A heron\n=> blob\n'),
    '/a.png': '20 image/png\r\nxx',
    '/blob': '20 audio/ogg\r\nxx',
  });
  expect((await crawl(host.url)).skipped.not_text).toBe(2);
  expect([asked(host), copies(), found('heron')]).toEqual([['/', '/blob'], ['/'], ['/', '/a.png']]);
  await crawl(host.url, { archive: true });
  expect(copies()).toEqual(['/', '/a.png', '/blob']);
});

it('reads a Gopher hole, by the rules for veronica, without its searches and binaries', async () => {
  const [{ crawl, found }, host] = [
    testLibrary(),
    await hole({ 'robots.txt': 'User-agent: veronica\nDisallow: /no\n' }),
  ];
  const items = [
    ['0', '/a'],
    ['0', '/no'],
    ['7', '/find'],
    ['9', '/zip'],
    ['8', 'guest'],
  ];
  Object.assign(host.routes, {
    '': items.map(([type, selector]) => host.item(type, 'Item', selector)).join(''),
    '/a': 'medlar',
  });
  await crawl(host.url);
  expect([found('medlar'), asked(host)]).toEqual([['/0/a'], ['', '/a']]);
  host.routes['/a'] = '3Too many requests\t\terror.host\t1\r\n.\r\n';
  await crawl(host.url);
  expect(found('medlar')).toEqual(['/0/a']);
  delete host.routes['/a'];
  await crawl(host.url);
  expect(found('medlar')).toEqual([]);
});

describe('a self-index', () => {
  it('is taken in place of a crawl, and versions can still be kept', async () => {
    const [{ crawl, found, copies }, host] = [testLibrary(), await garden({ [INDEX]: packed('=> quince.gmi jelly') })];
    expect(await crawl(host.url)).toMatchObject({ read: 0, self_indexes: [{ pages: 1 }] });
    expect(host.pages()).toEqual([INDEX]);
    await crawl(host.url, { archive: true });
    expect([found('jelly'), copies().length]).toEqual([['/quince.gmi'], 3]);
  });

  it("spares only its own user's folder", async () => {
    const routes = { '/': links('~ash/', '~elm/'), [`/~ash${INDEX}`]: packed('=> a pear'), '/~elm/': plain('pear') };
    const [{ crawl, found }, host] = [testLibrary(), await site(routes)];
    await crawl(host.url);
    expect([found('pear'), asked(host)]).toEqual([
      ['/~ash/a', '/~elm/'],
      ['/', '/~elm/'],
    ]);
  });

  it.each([
    ['/~ash.elm/', [`/~ash.elm${INDEX}`]],
    ['/log/index.gmi', [`/log${INDEX}`]],
    ['/log', [`/log${INDEX}`]],
    ['/log/a.gmi', []],
  ])('for a crawl of %s is looked for at %j', async (start, places) => {
    const host = await site({});
    await testLibrary().crawl(host.url + start);
    expect(host.pages()).toEqual([...places, start]);
  });

  it('is not looked for at a link that acts', async () => {
    const host = await garden({ [INDEX]: '30 /logout\r\n' });
    expect([(await testLibrary().crawl(host.url)).read, host.pages().includes('/logout')]).toEqual([3, false]);
  });

  it.skipIf(lacksSecondHost)('is not looked for beyond a redirect that leaves the crawl', async () => {
    const other = await site({ [INDEX]: packed('=> a pear') }, '127.0.0.2');
    const report = await testLibrary().crawl((await garden({ [INDEX]: `30 ${other.url}${INDEX}\r\n` })).url);
    expect([report.read, other.connections]).toEqual([3, 0]);
  });
});

describe('a later run', () => {
  it('revisits a page that changes at every run, and one that does not ever more seldom', async () => {
    let day = 0;
    const [{ crawl, clock, found }, host] = [testLibrary(), await garden({ '/diary.gmi': () => plain(`day${day}`) })];
    for (; day < 20; day++) {
      await crawl(host.url);
      clock.advance(DAY);
    }
    const visits = (path: string) => host.pages().filter((target) => target === path).length;
    expect([visits('/diary.gmi'), found('day19')]).toEqual([20, ['/diary.gmi']]);
    expect(visits('/quince.gmi')).toBeLessThanOrEqual(8);
  });

  it.each([
    ['52', [], false],
    ['51', [], true],
    ['31 /quince.gmi', [], false],
    ['40', ['/diary.gmi'], true],
    ['50', ['/diary.gmi'], true],
  ])('after a %s finds %j, and has a copy: %s', async (status, results, isCopied) => {
    const [{ crawl, found, library }, host] = [testLibrary(), await garden()];
    await crawl(host.url);
    host.routes['/diary.gmi'] = `${status}\r\n`;
    await crawl(host.url);
    expect([found('medlar'), hasCopy(library, `${host.url}/diary.gmi`)]).toEqual([results, isCopied]);
  });

  it.skipIf(lacksSecondHost)(
    'skips and reports a host that is down or whose certificate changed, and deletes nothing',
    async () => {
      const { crawl, found } = testLibrary();
      const hosts = [await garden(), await garden({}, '127.0.0.2'), await site({ '/': plain('pear') }, '127.0.0.3')];
      const urls = hosts.map(({ url }) => url);
      await crawl(urls);
      hosts[0].useCertificate(await makeCertificate());
      hosts[1].routes['/robots.txt'] = hangUp;
      const { read, set_aside, removed_from_search } = await crawl(urls);
      expect(set_aside.map(({ error }) => error.code).sort()).toEqual(['CERTIFICATE_CHANGED', 'ROBOTS_UNAVAILABLE']);
      expect([read, removed_from_search, found('medlar').length > 0]).toEqual([1, 0, true]);
    },
  );

  it('resumes one that was stopped, and asks for nothing twice', async () => {
    const [{ crawl }, host, stop] = [testLibrary(), await garden(), new AbortController()];
    const onProgress = ({ read }) => read === 2 && stop.abort();
    expect(await crawl(host.url, { signal: stop.signal, onProgress })).toMatchObject({ finished: false, waiting: 1 });
    expect(await crawl(host.url)).toMatchObject({ resumed: true, finished: true, read: 1, waiting: 0 });
    expect(host.pages()).toEqual([INDEX, '/', '/quince.gmi', '/diary.gmi']);
  });

  it('goes no deeper into a trap', async () => {
    const [{ crawl }, host] = [testLibrary(), await site({ '*': gemtext('=> more/ More\n') })];
    expect((await crawl(host.url)).traps).toHaveLength(1);
    const deepest = () => Math.max(...asked(host).map((target) => target.split('more').length));
    const before = deepest();
    for (const _ of [1, 2, 3]) await crawl(host.url);
    expect(deepest()).toBe(before);
  });
});

it.each([
  ['51 No\r\n', 'PERMANENT_ERROR'],
  ['10 Name\r\n', 'INVALID_REQUEST'],
  ['30 /logout\r\n', 'INVALID_REDIRECT'],
  ['31 gemini://elsewhere.invalid/\r\n', 'INVALID_REDIRECT'],
])('says why a start that answers %j led nowhere', async (reply, code) => {
  expect((await testLibrary().crawl((await site({ '/': reply })).url)).refused).toMatchObject([{ error: { code } }]);
});

it('finds a word at the end of a page of very many lines, and counts links across a redirect', async () => {
  const { crawl, found, library } = testLibrary();
  const host = await site({
    '/': links('old'),
    '/old': '31 /long\r\n',
    '/long': gemtext(`${'a\n\n'.repeat(200_000)}medlars\n`),
  });
  await crawl(host.url);
  expect(found('medlar')).toEqual(['/long']);
  expect(viewFor(library.core, 'person').index.backlinks(parseUrl(`${host.url}/long`)).total).toBe(1);
});
