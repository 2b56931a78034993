import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WordBag } from '../../../src/library/search/word-bag.js';
import { FETCHED_AT, many, shelf, urlOf } from './support.js';

test('after any adds, changes and removals the index answers as one built afresh does', () => {
  const word = fc.constantFrom('fig', 'pear', 'sloe', 'plum');
  const url = fc.constantFrom('a/1', 'a/2', 'b/1', 'b/2', 'c/1');
  const text = fc
    .tuple(word, fc.array(word), url)
    .map(([title, body, to]) => `# ${title}\n${body.join(' ')}\n=> //${to}`);
  const steps = fc.array(fc.tuple(url, fc.option(text, { freq: 4 })), { minLength: 10, maxLength: 30 });
  const answers = ({ search, searcher }) => ({
    stats: searcher().stats(),
    sites: searcher().sites(),
    found: ['fig', 'pear sloe', '"plum fig"', 'intitle:fig OR plum'].map((query) => {
      const { results, total } = search(query);
      return [total, results.map(({ title, snippet, duplicates }) => `${title} ${snippet} ${duplicates}`).sort()];
    }),
  });
  const holds = (changes) => {
    const changed = shelf();
    const last: Record<string, string> = {};
    for (const [url, text] of changes) {
      if (url === 'c/1') changed.index.flushPending();
      if (text === null) changed.library.write(() => changed.index.remove(urlOf(url).href));
      else changed.put({ [url]: text });
      last[url] = text;
    }
    const fresh = shelf(Object.fromEntries(Object.entries(last).filter(([, text]) => text !== null)));
    expect(answers(changed)).toEqual(answers(fresh));
  };
  fc.assert(fc.property(steps, holds), { seed: 1, numRuns: 12 });
});

test('a page that was among the best for a word leaves them when it changes or goes', () => {
  const { library, put, index, find } = shelf(many(200, (n) => [`s${n}/`, `# ${n}\nfig fig`]));
  put({ 'x/': '# Fig x', 'y/': '# Fig y' });
  expect(find('fig').slice(0, 2)).toEqual(['x/', 'y/']);
  put({ 'x/': '# Pear' });
  library.write(() => index.remove('gemini://y/'));
  expect(find('fig')).toEqual(Array.from({ length: 10 }, (_, n) => `s${n}/`));
});

test("a write is undone with the caller's transaction", () => {
  const { library, put, find } = shelf({ 'a/': 'fig' });
  const failing = () => {
    put({ 'a/': 'pear' });
    throw new Error('no room');
  };
  expect(() => library.database.transaction(failing)).toThrow('no room');
  expect([find('fig'), find('pear')]).toEqual([['a/'], []]);
});

test('a self-index is shown whole or not at all', () => {
  const { library, beginIndex, find, index, put, searcher } = shelf({ 'a/1': 'crawled fig' });
  beginIndex('a/i.gz', { 'a/1': 'fig', 'a/2': 'fig' }).commit();
  expect([find('crawled'), put({ 'a/1': 'crawled again' })]).toEqual([[], 0]);

  const large = many(1100, (n) => [`a/new${n}`, 'fig']);
  const cut = beginIndex('a/i.gz', large);
  const unchanged = () => [find('fig'), index.count('gemini://a/'), searcher().stats().pages];
  expect(unchanged()).toEqual([['a/1', 'a/2'], 2, 2]);
  expect(cut.add({ url: urlOf('a/new0'), title: null, lang: null, words: 'repeated' })).toBe(false);
  cut.abort();
  expect(unchanged()).toEqual([['a/1', 'a/2'], 2, 2]);

  const overtaken = beginIndex('a/i.gz', { 'a/3': 'fig' });
  expect(beginIndex('a/i.gz', { 'a/4': 'fig' }).commit()).toBe(1);
  expect(() => overtaken.commit()).toThrow(/replaced or removed/);
  expect([...index.pagesOf('gemini://a')]).toEqual([
    { url: 'gemini://a/4', selfIndex: 'gemini://a/i.gz', fetchedAt: FETCHED_AT },
  ]);
  expect([library.write(() => index.removeSelfIndex('gemini://a/i.gz')), find('fig'), index.origins()]).toEqual([
    1,
    [],
    [],
  ]);
});

test('merging segments and scrubbing them changes no answer', () => {
  const { library, put, index, find } = shelf();
  const kept = [];
  for (let round = 0; round < 45; round++) {
    put(many(2, (n) => [`s${round}/${n}`, `# ${round} ${n}\nripe fig${' pear'.repeat(n * 200)}`]));
    index.flushPending();
    if (round % 4 === 0) library.write(() => index.removeUnder(`gemini://s${round}/`));
    else kept.push(`s${round}/0`, `s${round}/1`);
  }
  const answers = () => ['"ripe fig"', 'fig pear OR ripe'].map((query) => find(query, { limit: 100 }).sort());
  expect(answers()).toEqual([kept.sort(), kept]);
  expect(library.database.all('SELECT id FROM search_segments').length).toBeLessThan(12);
  index.scrub();
  expect(answers()).toEqual([kept, kept]);
});

test('the last word of a very long line is found', () => {
  const { index, find, commit } = shelf();
  const words = new WordBag().add(Array.from({ length: 32_000 }, (_, n) => `w${n}`).join(' ')).add('medlar');
  const staged = index.beginSelfIndex('gemini://a/i.gz', FETCHED_AT);
  staged.add({ url: urlOf('a/'), title: null, lang: null, words });
  commit(staged);
  expect(find('w0 w31234 medlar')).toEqual(['a/']);
});

test('removing a folder takes its images and the links from and to it, and leaves its neighbours', () => {
  const { library, index, find, searcher } = shelf({
    'a/log/1': '# Fig\n=> /cat.png Cat\n=> //b/ Out',
    'a/logbook': '# Fig book\n=> /log/dog.png Dog\n=> /log/1 In',
  });
  expect(library.write(() => index.removeUnder('gemini://a/log/'))).toBe(1);
  expect([find('fig'), find('type:image')]).toEqual([['a/logbook'], []]);
  for (const url of ['b/', 'a/log/1']) expect(searcher().backlinks(urlOf(url)).total).toBe(0);
});

test('after a scrub no word of a removed or changed page is in the file', () => {
  const { library, index, put, beginIndex, find } = shelf();
  const isOnDisk = (word: string) => {
    library.database.truncateLog();
    return readFileSync(library.database.file).includes(word.slice(2));
  };
  for (let round = 0; round < 5; round++) {
    put(many(20, (n) => [`kept/${round}/${n}`, `# Fig ${round} ${n}`]));
    index.flushPending();
    put(many(20, (n) => [`gone/${round}/${n}`, `# Qzxtitlex ${round} ${n}\nqzxbodyx qzxbodyxes\n=> //kept/ qzxlinkx`]));
  }
  put({ 'kept/changed': '# qzxoldx' });
  beginIndex('self/i.gz', { 'self/qzxpathx': 'qzxbagx' }).commit();
  index.flushPending();
  const removals: [() => unknown, string[]][] = [
    [() => library.write(() => index.removeUnder('gemini://gone/')), ['qzxtitlex', 'qzxbodyx', 'qzxlinkx']],
    [() => library.write(() => index.removeSelfIndex('gemini://self/i.gz')), ['qzxbagx', 'qzxpathx']],
    [() => put({ 'kept/changed': '# New' }), ['qzxoldx']],
  ];
  for (const [remove, words] of removals) {
    expect(words.filter(isOnDisk)).toEqual(words);
    remove();
    index.scrub();
    expect(words.filter(isOnDisk)).toEqual([]);
  }
  expect(find('fig', { limit: 200 })).toHaveLength(100);
  expect(library.database.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
});

test('feeds of each format are known, and markup is not indexed', () => {
  const item = (title: string) => `0${title}\t/${title}\th\t70\r\n`;
  const { put, searcher, find } = shelf({
    'a/log/': '# Gemlog\n=> 1.gmi 2026-01-02 Figs',
    'a/about': '# About\n=> log/ My log',
    'gopher://h/1/phlog': `iPhlog\t\th\t1\r\n${item('2026-01-02 One')}${item('2026-01-03 Two')}.\r\n`,
  });
  put({ 'a/atom.xml': '<?xml version="1.0"?><feed><title>Salt &amp; sloe&#x1b;</title></feed>' }, 'text/xml');
  put(
    { 'a/rss': '<rss version="2.0"><title><![CDATA[News]]></title></rss>', 'a/twtxt.txt': '2026-01-02T10:00:00Z\tHi' },
    'text/plain',
  );
  expect(searcher().feeds().feeds).toMatchObject([
    { format: 'menu', last_post: '2026-01-03T12:00:00+00:00' },
    { format: 'gemtext', title: 'Gemlog' },
    { format: 'twtxt', last_post: '2026-01-02T10:00:00+00:00' },
    { format: 'atom', title: 'Salt & sloe', last_post: null },
    { format: 'rss', title: 'News' },
  ]);
  expect([find('sloe type:feed'), find('version')]).toEqual([['a/atom.xml'], []]);
});
