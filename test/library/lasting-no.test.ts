import { copyFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { saveWaitingRules } from '../../src/library/change.js';
import { OpenLibrary } from '../../src/library/open-library.js';
import { withLibraryRules } from '../../src/library/rules/watch-rules.js';
import { MIGRATIONS } from '../../src/library/schema.js';
import { searchSite } from '../../src/library/site-search/site-search.js';
import { viewFor } from '../../src/library/view.js';
import { importWarc } from '../../src/library/warc/import.js';
import { Reader } from '../../src/reader/reader.js';
import { Sqlite } from '../../src/store/sqlite.js';
import { fakeClock, PACED, testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { gemtext, plain } from '../support/sites.js';
import { day, response } from './archive/support.js';
import { DAY, garden, INDEX, packed, rules, site, testLibrary } from './support.js';

const NO_AI_OR_WEB = plain('User-agent: GPTBot\nUser-agent: webproxy\nDisallow: /\n');

async function crawled(robots = NO_AI_OR_WEB, options = {}) {
  const [kept, host] = [testLibrary(), await garden({ '/robots.txt': robots })];
  await kept.crawl(host.url, options);
  const diary = parseUrl(`${host.url}/diary.gmi`);
  const versions = (audience, core = kept.library.core) =>
    viewFor(core, audience)
      .archive.historyOf(diary)
      .filter(({ kind }) => kind === 'content').length;
  return { ...kept, host, diary, versions };
}

describe('a robots.txt that goes missing', () => {
  it.each([
    '51 Not found\r\n',
    '53 Not my host\r\n',
    '60 Who?\r\n',
    gemtext('# For sale\nAllow us to make an offer.\n'),
    plain(''),
  ])('lifts nothing when the site answers %j to everything', async (reply) => {
    const { host, recheck, found, versions, diary, library } = await crawled();
    host.routes = { '*': reply, '/robots.txt': reply };
    await recheck();
    expect([found('medlar', 'model'), found('medlar', 'web')]).toEqual([[], []]);
    expect(['model', 'web', 'person'].map((audience) => versions(audience))).toEqual([0, 0, 1]);
    expect(() => viewFor(library.core, 'model').archive.copyOf(diary)).toThrow(/last robots.txt/);
  });

  it('frees a page that is read again, and not its earlier versions, until a real file comes', async () => {
    const { host, crawl, found, versions } = await crawled(NO_AI_OR_WEB, { archive: true });
    Object.assign(host.routes, { '/robots.txt': '51\r\n', '/diary.gmi': gemtext('Sloes today.') });
    await crawl(host.url, { archive: true });
    expect([found('sloes', 'model'), found('quince', 'web'), versions('model')]).toEqual([
      ['/diary.gmi'],
      ['/quince.gmi'],
      1,
    ]);
    host.routes['/robots.txt'] = rules('*', '');
    await crawl(host.url, { archive: true });
    expect(versions('model')).toBe(2);
  });

  it('still holds after an export and an import', async () => {
    const { host, recheck, library, versions } = await crawled();
    host.routes = {};
    await recheck();
    const other = testCore();
    await importWarc(other, viewFor(library.core, 'person').exportWarc({ gzip: false }).chunks);
    expect(['model', 'web', 'person'].map((audience) => versions(audience, other))).toEqual([0, 0, 1]);
  });
});

describe('a no that the reader reads', () => {
  it('counts at once, and for other processes', async () => {
    const { host, anew, found, versions, diary } = await crawled('51\r\n');
    host.routes['/robots.txt'] = rules('ClaudeBot', '/diary');
    await new Reader(withLibraryRules(anew())).fetch(diary.href);
    expect([found('jelly', 'model'), versions('model'), versions('person')]).toEqual([['/quince.gmi'], 0, 1]);
  });

  it.each(['an MCP tool', 'fetch', 'robots', 'lint'])('counts when %s has read it', async (part) => {
    const [user, host] = [product(), await garden()];
    await user.json(['crawl', host.url]);
    const { client, fetch } = await user.mcp();
    host.routes['/robots.txt'] = rules('ClaudeBot', '/');
    await (part === 'an MCP tool' ? fetch(host.url) : user.run([part, host.url]));
    const copy = await client.callTool({ name: 'archive_fetch', arguments: { url: `${host.url}/diary.gmi` } });
    expect(copy.structuredContent).toMatchObject({ error: { code: 'BLOCKED_BY_ROBOTS' } });
  });

  it('leaves no trace of a site that the library does not hold', async () => {
    const [{ anew, isOnDisk }, other] = [await crawled(), await garden({ '/robots.txt': rules('*', '/zqxjkvw') })];
    await new Reader(withLibraryRules(anew())).fetch(other.url);
    expect(isOnDisk('zqxjkvw')).toBe(false);
  });

  it('counts for other processes while the library is locked, and is saved afterwards, though not by a view', async () => {
    const { host, anew, library, versions, diary } = await crawled('51\r\n');
    host.routes['/robots.txt'] = rules('ClaudeBot', '/diary');
    library.database.begin();
    await new Reader(withLibraryRules(anew())).fetch(diary.href);
    expect(versions('model', anew())).toBe(0);
    library.database.rollBack();
    const before = library.database.dataVersion();
    expect([versions('person', anew()), library.database.dataVersion()]).toEqual([0, before]);
    saveWaitingRules(anew());
    expect([versions('model', anew()), versions('person', anew())]).toEqual([0, 1]);
  });

  it("waits for the real library, and is not spent on a site search's library in memory", async () => {
    const { host, anew, library, found, isOnDisk } = await crawled('51\r\n');
    const [core, other] = [withLibraryRules(anew()), await site({ [INDEX]: packed('=> /a pear\n') })];
    host.routes['/robots.txt'] = rules('*', '/diary');
    library.database.begin();
    await new Reader(core).fetch(host.url);
    expect((await searchSite(core, parseUrl(other.url), 'pear', { audience: 'model' })).total).toBe(1);
    library.database.rollBack();
    saveWaitingRules(anew());
    expect([found('jelly', 'model'), isOnDisk('medlar')]).toEqual([['/quince.gmi'], false]);
  });

  it('deletes and erases, and leaves library.db whole without its log', async () => {
    const { host, anew, library, diary, isOnDisk } = await crawled();
    host.routes['/robots.txt'] = rules('*', '/diary');
    await new Reader(withLibraryRules(anew())).fetch(diary.href);
    expect([isOnDisk('edlar'), statSync(`${library.database.file}-wal`).size]).toEqual([false, 0]);
  });

  it('binds pages that are imported later', async () => {
    const [core, host] = [withLibraryRules(testCore()), await garden({ '/robots.txt': NO_AI_OR_WEB })];
    await new Reader(core).fetch(host.url);
    await importWarc(core, [response(`${host.url}/`, day(1), gemtext('# Garden'))]);
    const read = () => viewFor(core, 'model').archive.copyOf(parseUrl(host.url));
    expect(read).toThrow(/robots.txt has changed/);
    saveWaitingRules(core);
    expect(read).toThrow(/Line 3/);
  });

  it('withholds the site while it cannot be saved', async () => {
    const { host, anew, versions, diary } = await crawled('51\r\n');
    const core = withLibraryRules(anew());
    core.shared(OpenLibrary).current().database.exec('PRAGMA query_only = ON');
    host.routes['/robots.txt'] = rules('ClaudeBot', '/diary');
    expect(await new Reader(core).fetch(`${host.url}/quince.gmi`)).toMatchObject({ kind: 'gemtext' });
    expect([viewFor(core, 'model').index.search('jelly').total, versions('model', core)]).toEqual([0, 0]);
    core.shared(OpenLibrary).current().database.exec('PRAGMA query_only = OFF');
    saveWaitingRules(core);
    expect(viewFor(core, 'model').index.search('jelly').total).toBe(1);
    expect(() => viewFor(core, 'model').archive.copyOf(diary)).toThrow(/Line 2/);
  });
});

describe('a clock that is set back', () => {
  it('does not make a newer robots.txt look old', async () => {
    const { host, clock, recheck, copies } = await crawled();
    clock.advance(-30 * DAY);
    host.routes['/robots.txt'] = rules('*', '/');
    await recheck();
    expect(copies()).toEqual([]);
  });

  it('leaves an export that can be imported', async () => {
    const [kept, host, other] = [testLibrary(), await garden({ '/robots.txt': NO_AI_OR_WEB }), testCore()];
    kept.clock.advance(30 * DAY);
    await kept.crawl(host.url);
    kept.clock.advance(-30 * DAY);
    expect(await importWarc(other, viewFor(kept.anew(), 'person').exportWarc({ gzip: false }).chunks)).toMatchObject({
      added: 3,
      robots_files: 1,
    });
  });

  it('does not make a short outage look years long', async () => {
    const { host, clock, recheck, copies } = await crawled();
    host.stop();
    clock.advance(-1000 * DAY);
    await recheck();
    clock.advance(1000 * DAY);
    await recheck();
    expect(copies()).toHaveLength(3);
  });

  it('costs a visited host one turn, and no more', async () => {
    const [clock, host] = [fakeClock(), await garden()];
    const reader = new Reader(testCore(PACED, { clock }));
    await reader.fetch(host.url);
    clock.advance(-DAY);
    const before = clock.now();
    host.routes['/robots.txt'] = rules('*', '/diary');
    expect(await reader.fetch(`${host.url}/quince.gmi`)).toMatchObject({ kind: 'gemtext' });
    expect(await reader.fetch(`${host.url}/diary.gmi`)).toMatchObject({ error: { code: 'BLOCKED_BY_ROBOTS' } });
    expect(clock.now() - before).toSatisfy((waited: number) => waited >= 1000 && waited < 5000);
  });
});

it.each([
  { GEMINI_ALLOWED_HOSTS: 'other.example' },
  { GEMINI_ALLOWED_PORTS: '1965' },
  { GEMINI_DENIED_MIME_TYPES: 'text/*' },
])('what %j keeps from the reader, it keeps from a model in search too', async (setting) => {
  const { library, diary } = await crawled('51\r\n');
  const core = testCore({ ...setting, PORCHLIGHT_DATA_DIR: library.core.settings.places.dataDir });
  const { index, archive } = viewFor(core, 'model');
  expect([index.search('jelly').total, index.backlinks(diary).total]).toEqual([0, 0]);
  expect(() => archive.copyOf(diary)).toThrow();
  expect(viewFor(core, 'person').index.search('jelly').total).toBe(2);
});

it.each([
  ['the site', { '/robots.txt': rules('*', '/private') }, '/private/page'],
  ['the site, with a query', { '/robots.txt': rules('*', '/*?') }, '/robots.txt?secret'],
  ['another user', { '/~elm/robots.txt': rules('*', '/') }, '/~elm/page'],
])("a redirect of a user's robots.txt is not followed to a page barred by %s", async (_, routes, target) => {
  const host = await site({ ...routes, '/~ash/robots.txt': `30 ${target}\r\n`, '*': gemtext('# Page') });
  const result = await new Reader(testCore()).fetch(`${host.url}/~ash/`);
  expect(result).toMatchObject({ error: { code: 'ROBOTS_UNAVAILABLE' } });
  expect(host.requests.map((request) => request.target)).not.toContain(target);
});

describe('deleted means gone', () => {
  it('for words that were edited out of a page', async () => {
    const { host, crawl, isOnDisk } = await crawled();
    expect(isOnDisk('edlar')).toBe(true);
    host.routes['/diary.gmi'] = gemtext('Nothing today.');
    await crawl(host.url);
    expect(isOnDisk('edlar')).toBe(false);
  });

  it.each([
    ['says no', { '/robots.txt': rules('*', '/') }],
    ['answers 52', { '*': '52 Gone\r\n' }],
  ])('for the URLs of a site that %s', async (_, routes) => {
    const { host, recheck, crawl, isOnDisk } = await crawled();
    host.routes = routes;
    await recheck();
    await crawl(host.url);
    expect([isOnDisk('diary.gmi'), isOnDisk('quince.gmi')]).toEqual([false, false]);
  });

  it('or the report says that it is not, and the next run finishes it', async () => {
    const { host, recheck, library, isOnDisk } = await crawled();
    const reader = Sqlite.open(library.database.file, MIGRATIONS);
    onTestFinished(() => reader.close());
    reader.exec('BEGIN; SELECT count(*) FROM captures');
    host.routes['/robots.txt'] = rules('*', '/');
    expect(await recheck()).toMatchObject({ removed_from_archive: 3, erased: false });
    reader.exec('COMMIT');
    expect([(await recheck()).erased, isOnDisk('edlar')]).toEqual([true, false]);
  });

  // Windows does not let an open file be removed.
  it.skipIf(process.platform === 'win32').each(['removed', 'moved over', 'copied over'])(
    'for a reader whose library.db is %s',
    async (how) => {
      const [first, second] = [await crawled(), testLibrary()];
      await second.crawl((await site({ '/': gemtext('# Sloes') })).url);
      const [core, file] = [first.anew(), first.library.database.file];
      const totals = () => ['medlar', 'sloes'].map((word) => viewFor(core, 'person').index.search(word).total);
      expect(totals()).toEqual([1, 0]);
      const spare = `${folder()}/library.db`;
      copyFileSync(second.library.database.file, spare);
      if (how === 'removed') rmSync(file);
      else (how === 'moved over' ? renameSync : copyFileSync)(spare, file);
      expect(totals()).toEqual([0, how === 'removed' ? 0 : 1]);
    },
  );
});
