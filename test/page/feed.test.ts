import { expect, test } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { feedOf, logOf, parseFeed } from '../../src/page/feed.js';
import { readPage } from '../../src/page/page.js';

const page = (path: string, text: string, meta = 'text/gemini') =>
  readPage({ url: parseUrl(`gemini://h${path}`), header: { status: 20, meta }, body: Buffer.from(text) });
const menu = (...lines: string[]) =>
  readPage({
    url: parseUrl('gopher://h/1/p'),
    header: null,
    body: Buffer.from(`${lines.map((line) => `${line}\th\t70\r\n`).join('')}.\r\n`),
  });
const prose = (lines: number) => 'A long thought about pears and plums.\n'.repeat(lines);
const each = (days: number[], line: (day: number) => string) => days.map((day) => `${line(day)}\n`).join('');
const sections = (...days: number[]) => each(days, (day) => `## 2026-02-0${day} 10:00 UTC\nWords.`);
const links = (...days: number[]) => each(days, (day) => `=> ${day}.gmi 2026-02-0${day} Pears`);

test.each([
  ['one post', '/poems.gmi', `# Poems\n=> / Home\n${links(1)}`],
  ['two posts and an introduction', '/gemlog/', `# Log\n${prose(12)}${links(2, 1)}`],
  ['posts on a front page', '/', `# Ash\n${prose(12)}${links(2, 1)}`],
  ['summaries', '/garden.gmi', each([3, 2, 1], (day) => links(day) + prose(8))],
  ['the posts of other sites', '/planet.gmi', each([3, 2, 1], (n) => `=> //s${n}/a 2026-02-0${n} Pears`)],
  ['a tinylog with one entry', '/flightlog.gmi', `# Flight\n${prose(2)}${sections(1)}`],
  ['a journal under any name', '/old.gmi', `# Old\n${sections(3, 2, 1)}${prose(50)}`],
  ['a diary that runs forward', '/diary.gmi', `# Diary\n${sections(1, 2, 3)}`],
])('a log: %s', (_, path, text) => expect(logOf(page(path, text))?.format).toBe('gemtext'));

test.each([
  ['footnotes', prose(8) + each([1, 2, 3], (n) => `=> https://w/2011/05/1${n}/a/ ${n}: https://w/2011/05/1${n}/a/`)],
  ['footnotes on its own site', prose(8) + each([1, 2, 3], (n) => `=> /2011/05/1${n}/a/ [${n}] /2011/05/1${n}/a/`)],
  ['dated sources', prose(40) + each([1, 2, 3, 4], (n) => `=> https://w/${n} The Times, ${n} May 2011`)],
  ['links to earlier posts', each([1, 2, 3], (n) => `${prose(20)}=> 2025-01-0${n}-pears.gmi As I wrote`)],
  ['the posts before and after', `${prose(1)}=> a Previous: 2026-01-01 Pears\n=> b 2026-01-03 Plums →\n`],
  ['comments under a heading', `${prose(1)}## 3 comments\n${sections(3, 2, 1)}`],
  ['comments', prose(40) + sections(1, 2, 3, 4, 5, 6, 7, 8)],
])('an article with %s has no posts', (_, text) => expect(feedOf(page('/essay.gmi', `# Essay\n${text}`))).toBeNull());

test.each([
  ['an essay with two dated links', '/essay.gmi', prose(8) + links(1, 3)],
  ['a dated post with others beneath it', '/2026-02-05-figs.gmi', prose(3) + links(1, 2, 3)],
  ['a list under a long text', '/figs.gmi', prose(40) + each([1, 2, 3], (n) => `=> 2025-01-0${n}-a.gmi Pears`)],
  ['a post with its date as a heading', '/figs.gmi', `# Figs\n${sections(1)}`],
  ['any folder', '/files/', '=> a.gmi a.gmi   2 KiB   Dec 26 2026\n'],
])('%s is a feed only to someone who asks', (_, path, text) => {
  expect([logOf(page(path, text)), feedOf(page(path, text))?.format]).toEqual([null, 'gemtext']);
});

test('a listing that is named as a log is one, but dates no post', () => {
  const listing = page(
    '/posts/',
    each([1, 2, 3, 4], (n) => `=> ${n}.gmi ${n}.gmi   2 KiB   Dec 26 2026`),
  );
  expect(logOf(listing).entries.map(({ updated }) => updated)).toEqual([null, null, null, null]);
});

test('a table of dates is twtxt only to someone who asks', () => {
  const table = page('/rain.txt', '2026-01-02 4 mm\n2026-01-03 0 mm\n', 'text/plain');
  expect([logOf(table), feedOf(table).format]).toEqual([null, 'twtxt']);
});

test('a feed is known by its first element, whatever comes before it', () => {
  const formatOf = (text: string) => logOf(page('/a', text, 'text/plain'))?.format;
  expect(formatOf('<?xml version="1.0"?><!-- <html> --><a:feed xmlns:a="x"/>')).toBe('atom');
  expect(formatOf('<html><feed/></html>')).toBeUndefined();
});

test("a twtxt file's comment is not its title", () => {
  const twtxt = page('/a.txt', '# twtxt is an open, distributed\n2026-01-02T10:00:00Z\tHi\n', 'text/plain');
  expect(parseFeed(twtxt)).toMatchObject({ format: 'twtxt', title: null });
});

test("a server's footer is no title of a phlog, and nor is a drawing", () => {
  const footer = 'i    Gophered by Gophernicus/3.1.1 on Debian\t';
  expect(parseFeed(menu('02024-03-05 A\t/a', footer)).title).toBeNull();
  expect(parseFeed(menu(footer)).title).toBeNull();
  expect(parseFeed(menu('iXMMMMM  MMMX\t', 'iMy phlog\t', '02024-03-05 A\t/a')).title).toBe('My phlog');
});

test('a page is judged once, however many features ask', () => {
  const log = page('/log/', links(1, 2, 3));
  expect(logOf(log).entries).toBe(logOf(log).entries);
});

test.each([
  '5 марта 2024 г. — Pears',
  '5 березня 2024 р. Pears',
  '5 Mart 2024 Pears',
  '5. maaliskuuta 2024 Pears',
  '5 Μαρτίου 2024 Pears',
  '5. 3. 2024 Pears',
  '2024. 03. 05. Pears',
  '2024年3月5日（火） Pears',
  '【2024/03/05】Pears',
  '2024\u201103\u201105 Pears',
])('the label %s gives its day and its title', (label) => {
  const { entries } = feedOf(page('/log/', `=> a.gmi ${label}\n`));
  expect(entries).toMatchObject([{ title: 'Pears', updated: Date.UTC(2024, 2, 5, 12) }]);
});

test('a span of hours is no time zone', () => {
  const { entries } = feedOf(page('/log/', '=> a.gmi 5 March 2024 10:00–11:00 Pruning\n'));
  expect(entries[0].updated).toBe(Date.UTC(2024, 2, 5, 10));
});
