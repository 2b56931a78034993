// Random histories of one capsule. After each step, every way of reading shows each audience only what a simple model allows.
// Each command is a process of its own, as a core, and one server runs beside them all with whatever it has cached.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { savePage } from '../../src/library/archive/save.js';
import { backUp } from '../../src/library/backup.js';
import { saveWaitingRules } from '../../src/library/change.js';
import { forget, unforget } from '../../src/library/forget.js';
import { withLibraryRules } from '../../src/library/rules/watch-rules.js';
import { searchSite } from '../../src/library/site-search/site-search.js';
import { viewFor } from '../../src/library/view.js';
import { importWarc } from '../../src/library/warc/import.js';
import { Reader } from '../../src/reader/reader.js';
import { testCore } from '../support/core.js';
import { folder as newFolder } from '../support/folders.js';
import { gemtext, plain } from '../support/sites.js';
import { response } from './archive/support.js';
import { DAY, INDEX, packed, site, testLibrary } from './support.js';

const PAGES = ['/a', '/b', '/~ash/c'];
const FOLDERS = ['/', '/~ash/'];
const AUDIENCES = ['person', 'model', 'web'] as const;
const NO_FILE = { missing: '51\r\n', refused: '53\r\n', parked: gemtext('# For sale\n') };

type Rules = { agent: string; path: string };
const textOf = ({ agent, path }: Rules) => plain(`User-agent: ${agent}\nDisallow: ${path}\n`);

const agent = fc.constantFrom('GPTBot', 'GPTBot', 'webproxy', 'webproxy', 'indexer', 'archiver', '*', 'nobody');
const rules = fc.record({ agent, path: fc.constantFrom('/', '/', '/a', '/~ash/') });
const robots = fc.oneof(rules, fc.constantFrom(...Object.keys(NO_FILE), 'busy'));
const page = fc.constantFrom(...PAGES);
const step = fc.oneof(
  { weight: 5, arbitrary: fc.tuple(fc.constant('robots'), fc.constantFrom('/', ...FOLDERS), robots) },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom('edit', 'save', 'read', 'read'), page) },
  { weight: 4, arbitrary: fc.tuple(fc.constantFrom('crawl', 'recheck')) },
  fc.tuple(fc.constant('outage'), fc.constantFrom(null, null, '41\r\n', '52\r\n', ...Object.values(NO_FILE))),
  fc.tuple(fc.constant('import'), fc.constantFrom('/a', '/b'), robots),
  fc.tuple(fc.constant('jump'), fc.integer({ min: -40, max: 40 })),
  fc.tuple(fc.constantFrom('forget', 'save'), page),
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom('ask', 'ask', 'searchSite'), page) },
  fc.tuple(fc.constant('whileBusy'), page, rules),
);

/** These change the site alone, so the library need not be looked at again. */
const AT_THE_SITE = ['robots', 'edit', 'outage'];

/** Each text of a page has a word of its own. The model knows which rules bind each word, from what the site has sent. */
class Model {
  readonly #words = new Map<string, { path: string; boundBy: Record<string, Rules>; deletedFrom: Set<string> }>();
  readonly #inForce: Record<string, Rules> = {};
  readonly #lastReal: Record<string, Rules> = {};

  sentRules(folder: string, sent: Rules | null) {
    this.#inForce[folder] = sent;
    if (!sent) return;
    this.#lastReal[folder] = sent;
    for (const word of this.#words.values()) {
      if (!word.path.startsWith(folder)) continue;
      word.boundBy[folder] = sent;
      if (folder === '/') word.boundBy.warc = null;
      for (const store of ['search', 'archive']) if (bars(sent, folder, word.path, store)) word.deletedFrom.add(store);
    }
  }

  sentPage(path: string, word: string) {
    this.#words.set(word, { path, boundBy: { ...this.#inForce }, deletedFrom: new Set() });
  }

  /** A page that was only read is not kept. */
  sentLive(path: string, word: string) {
    if (!this.#words.has(word))
      this.#words.set(word, { path, boundBy: {}, deletedFrom: new Set(['search', 'archive']) });
  }

  imported(path: string, word: string, file: Rules | string) {
    const known = this.#lastReal['/'] ?? this.#lastReal.warc;
    const deletedFrom = new Set(file === 'busy' && !known ? ['search', 'archive'] : ['search']);
    this.#words.set(word, { path, boundBy: { '/': this.#lastReal['/'] }, deletedFrom });
    if (typeof file === 'string') return;
    if (bars(file, '/', path, 'archive')) deletedFrom.add('archive');
    // The file is years old, so what the site itself has said comes later.
    if (this.#lastReal['/']) return;
    this.#lastReal.warc = file;
    for (const each of this.#words.values())
      if (each.boundBy.warc || each.deletedFrom === deletedFrom) each.boundBy.warc = file;
  }

  forgot(path: string) {
    for (const word of this.#words.values()) if (word.path === path) word.deletedFrom = new Set(['search', 'archive']);
  }

  /** The newest few that search must not show. */
  barredWords(audience: string): string[] {
    return [...this.#words.keys()].filter((word) => !this.allows(word, 'search', audience)).slice(-3);
  }

  /** By the last robots.txt that was sent to any process. */
  allowsLive(word: string): boolean {
    const { path } = this.#words.get(word);
    return !Object.entries(this.#inForce).some(([folder, file]) => file && bars(file, folder, path, 'model'));
  }

  isDeleted(word: string): boolean {
    return this.#words.get(word).deletedFrom.size === 2;
  }

  allows(word: string, store: string, audience: string): boolean {
    const { path, boundBy, deletedFrom } = this.#words.get(word);
    const isBarred = ([folder, file]) => file && [store, audience].some((to) => bars(file, folder, path, to));
    return !deletedFrom.has(store) && !Object.entries(boundBy).some(isBarred);
  }
}

function bars({ agent, path }: Rules, folder: string, page: string, to: string): boolean {
  const names = {
    search: ['indexer'],
    archive: ['archiver'],
    model: ['GPTBot', 'webproxy', 'indexer'],
    web: ['webproxy'],
  };
  const isAddressed = to in names && (agent === '*' || names[to].includes(agent));
  return isAddressed && page.startsWith(path) && (folder === 'warc' || page.startsWith(folder));
}

async function world() {
  const [kept, host, model] = [testLibrary(), await site({}), new Model()];
  const files: Record<string, Rules | string> = { '/': 'missing', '/~ash/': 'missing' };
  let [outage, count, isLive] = [null, 0, false];
  const [server, backup] = [new Reader(withLibraryRules(kept.anew())), newFolder()];
  const other = await site({ [INDEX]: packed('=> /a pear\n') });
  const newWord = () => `zq${[...String(++count)].map((digit) => 'bcdfghjklm'[digit]).join('')}x`;
  const words = Object.fromEntries(PAGES.map((path) => [path, newWord()]));
  const replyFor = (file: Rules | string) => (typeof file === 'string' ? (NO_FILE[file] ?? '41\r\n') : textOf(file));
  const textWith = (word: string) =>
    gemtext(`# Fruit ${word}\n=> / ${word}\n=> ${word}.png\n=> /x 2024-01-01 ${word}\n`);

  host.routes['/'] = () => outage ?? gemtext(PAGES.map((path) => `=> ${path}\n`).join(''));
  // It has no title, so it takes one from the links to it.
  host.routes['/x'] = () => outage ?? plain('fruit of some kind, and so on and\n');
  for (const folder of FOLDERS) {
    host.routes[`${folder}robots.txt`] = () => {
      const reply = outage ?? replyFor(files[folder]);
      if (!reply.startsWith('41'))
        model.sentRules(folder, outage || typeof files[folder] === 'string' ? null : (files[folder] as Rules));
      return reply;
    };
  }
  for (const path of PAGES) {
    host.routes[path] = () => {
      if (!outage) model[isLive ? 'sentLive' : 'sentPage'](path, words[path]);
      return outage ?? textWith(words[path]);
    };
  }
  const refused = (error) => void expect(error.code).toBeDefined();
  async function live(read: () => Promise<{ searched?: string }>) {
    isLive = true;
    const result = await read().catch(refused);
    isLive = false;
    const isAllowed = (word) =>
      result.searched === 'library' ? model.allows(word, 'search', 'model') : model.allowsLive(word);
    expect(wordsIn(result ?? null).filter((word) => !isAllowed(word))).toEqual([]);
  }
  const searchAt = (core, url: string, query: string) => searchSite(core, parseUrl(url), query, { audience: 'model' });
  // Its certificate is pinned now, since the clock may later be set back.
  await server.fetch(other.url);
  const steps = {
    robots: (folder, file) => Object.assign(files, { [folder]: file }),
    edit: (path) => Object.assign(words, { [path]: newWord() }),
    outage(reply) {
      outage = reply;
    },
    jump: (days) => kept.clock.advance(days * DAY),
    crawl: () => kept.crawl(host.url, { archive: true }),
    recheck: () => kept.recheck(),
    save: (path) => savePage(kept.anew(), parseUrl(host.url + path)).catch(refused),
    read: (path) => live(() => new Reader(withLibraryRules(kept.anew())).fetch(host.url + path)),
    ask: (path) => live(() => server.fetch(host.url + path)),
    searchSite: (path) => live(() => searchAt(server.core, host.url + path, 'fruit')),
    async backup() {
      await backUp(kept.anew(), backup, { force: true });
      const bytes = readdirSync(backup).map((name) => readFileSync(join(backup, name), 'latin1'));
      // An image is named after a word, and a crawl remembers the URLs that it has asked for.
      expect(wordsIn(bytes.join().replace(/\w+\.png/g, '')).filter((word) => model.isDeleted(word))).toEqual([]);
      const restored = testCore({ PORCHLIGHT_DATA_DIR: backup });
      expect(wordsShown(restored, 'person', host.url, [])).toEqual({ search: [], archive: [] });
      await restored.close();
    },
    /** A new robots.txt is read while another command holds the library's lock. */
    async whileBusy(path, file) {
      steps.robots('/', file);
      kept.library.database.begin();
      await steps.read(path);
      await searchAt(kept.anew(), other.url, 'pear');
      await steps.backup();
      kept.library.database.rollBack();
      saveWaitingRules(server.core);
    },
    async forget(path) {
      await forget(kept.anew(), parseUrl(host.url + path));
      await unforget(kept.anew(), parseUrl(host.url + path));
      model.forgot(path);
    },
    async import(path, file) {
      const [word, at] = [newWord(), Date.UTC(2020, 0, count)];
      const records = [
        response(host.url + path, at, textWith(word)),
        response(`${host.url}/robots.txt?me`, at, replyFor(file)),
      ];
      await importWarc(kept.anew(), records);
      model.imported(path, word, file);
    },
  };
  return { steps, model, host, core: kept.library.core };
}

const wordsIn = (shown: unknown) => [...new Set(JSON.stringify(shown).match(/zq[b-m]+x/g))];

/** The words that an audience can get out of each store, by every road. */
function wordsShown(core, audience, origin: string, words: string[]) {
  const { index, archive, diff, exportWarc } = viewFor(core, audience);
  const attempt = (read: () => unknown) => {
    try {
      return read();
    } catch (error) {
      expect(error.code).toBeDefined();
      return null;
    }
  };
  const all = { limit: 50 };
  const search = [
    index.search('fruit', all),
    index.search('type:image', all),
    index.backlinks(parseUrl(`${origin}/`)),
    index.feeds(),
    index.sites(),
    index.search('fruit absent', all),
    index.latest(all),
    index.site(parseUrl(origin)),
    index.pages(parseUrl(origin), all),
    // A word is given away by a result that has it, by a list that is longer than it shows, and by a suggestion.
    ...words.flatMap((word) => {
      const { results } = index.search(`${word} absent`, all);
      const isFound = results.some(({ missing }) => !missing.includes(word));
      const others = results.map(({ title, snippet }) => [title, snippet]);
      return [others, isFound || index.lengthOf(`${word} absent`) > results.length ? word : ''];
    }),
    ...words.map((word) => index.search(word.replace('zq', 'zw')).suggestion),
  ];
  const copies = PAGES.map((path) => parseUrl(origin + path)).map((url) => [
    attempt(() => archive.copyOf(url).page),
    attempt(() => archive.copyOf(url, { at: 0, nearest: true }).page),
    attempt(() => diff(url, {})),
    archive.historyOf(url).map(({ capturedAt }) => attempt(() => archive.copyOf(url, { at: capturedAt }).page)),
  ]);
  const exported = Buffer.concat([...exportWarc({ gzip: false }).chunks]).toString();
  return { search: wordsIn(search), archive: wordsIn([copies, exported]) };
}

const RUNS = Number(process.env.MODEL_RUNS ?? 4);
const histories = fc.sample(fc.noBias(fc.array(step, { minLength: 25, maxLength: 25 })), { seed: 13, numRuns: RUNS });

it.each(histories.map((history, number) => ({ history, number })))('history $number', async ({ history }) => {
  const { steps, model, host, core } = await world();
  const done = [];
  const reopening = [
    ['outage', null],
    ...FOLDERS.map((folder) => ['robots', folder, { agent: 'anybody', path: '/' }]),
    ['recheck'],
    ...PAGES.map((path) => ['save', path]),
  ];
  for (const [name, ...values] of [['crawl'], ...PAGES.map((path) => ['ask', path]), ...history, ...reopening] as [
    string,
    ...unknown[],
  ][]) {
    done.push(JSON.stringify([name, ...values]));
    await steps[name](...values);
    if (AT_THE_SITE.includes(name)) continue;
    for (const audience of name === 'ask' ? ['model'] : AUDIENCES) {
      const leaks = Object.entries(wordsShown(core, audience, host.url, model.barredWords(audience))).flatMap(
        ([store, words]) =>
          words.filter((word) => !model.allows(word, store, audience)).map((word) => `${word} in ${store}`),
      );
      expect(leaks, `${audience}, after\n${done.join('\n')}`).toEqual([]);
    }
    // This comes last, since the server may read robots.txt again, and so mend what the step has lost.
    if (name === 'recheck' || name === 'whileBusy') await steps.ask(PAGES[done.length % PAGES.length]);
  }
  // A library that showed nothing would pass all of the above.
  const [person, ...others] = AUDIENCES.map((audience) =>
    wordsShown(core, audience, host.url, model.barredWords(audience)),
  );
  expect(person.archive.length).toBeGreaterThanOrEqual(PAGES.length);
  expect(others).toEqual([person, person]);
});
