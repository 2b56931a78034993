// Logs as people really write them.
import { expect, test } from 'vitest';
import { decodeText } from '../../src/formats/charset.js';
import { parseFeedTime } from '../../src/formats/feed-dates.js';
import { parseGemtextFeed, parseMenuFeed } from '../../src/formats/feed-lines.js';
import { findPostDate } from '../../src/formats/feed-post.js';
import { parseXmlFeed } from '../../src/formats/feed-xml.js';
import { parseGopherMenu } from '../../src/formats/gopher-menu.js';
import { parseSince } from '../../src/formats/time.js';
import { parseUrl } from '../../src/formats/url.js';

const PAGE = parseUrl('gemini://h/log/');
const when = (time) => (time === null ? null : new Date(time).toISOString().slice(0, 16).replace('T12:00', ''));
const rows = ({ entries }) =>
  entries.map(({ title, url, updated }) => [
    when(updated),
    title,
    url.replace(/^(gemini:\/\/h\/log\/|gopher:\/\/h:70\/0\/)/, ''),
  ]);
const gemlog = (...lines: string[]) => rows(parseGemtextFeed(lines.join('\n'), PAGE));
const menu = (...lines: string[]) =>
  parseMenuFeed(parseGopherMenu(Buffer.from(lines.map((line) => `${line}\th\t70\r\n`).join(''))));

test.each([
  ['Fri, 11 Feb 2022 19:58:02 CET', '2022-02-11T18:58'],
  ['Mon, 11 Jul 2022 19:58:02 CEST', '2022-07-11T17:58'],
  ['Fri, 11 Feb 2022 19:58:02 -07:00', '2022-02-12T02:58'],
  ['Friday, 11 February 22 9:58 est', '2022-02-11T14:58'],
  ['Fri, 11 Feb 2022 19:58:02 GMT+1', '2022-02-11T18:58'],
  ['Fri, 11 Feb 2022 19:58:02 +0530 (IST)', '2022-02-11T14:28'],
  ['Fri, 11 Feb 2022 19:58:02 XYZ', '2022-02-11T19:58'],
  ['2022-02-11 19:58 AEDT', '2022-02-11T08:58'],
  ['Feb 11, 2022 at 7:58 pm', '2022-02-11T19:58'],
  ['Fri Feb  4 19:58:02 CET 2022', '2022-02-04T18:58'],
  ['1970-01-01 00:00UTC', '1970-01-01T00:00'],
])('the time %j', (written, time) => expect(when(parseFeedTime(written))).toBe(time));

test.each([
  '2024-3-5 Pears',
  '[2024-03-05] Pears',
  'Pears (2024-03-05)',
  'Pears, March 5th, 2024',
  'Pears - 5 Mar 2024',
  'Tuesday, 5th of March 2024: Pears',
  '05.03.2024 Pears',
  '5. März 2024 – Pears',
  '5 de marzo de 2024 | Pears',
  '5 марта 2024 Pears',
  '2024年3月5日 Pears',
  '05Mar2024 Pears',
  '2024-03-05-Pears',
])('the label %j', (label) => expect(gemlog(`=> a ${label}`)).toEqual([['2024-03-05', 'Pears', 'a']]));

test.each(['Marathon 5, 2024', 'Version 1.2.3.2024', 'ISBN 9782024030512', 'The best of 2024', '2024-13-01 No'])(
  '%j is no post',
  (label) => expect(gemlog(`=> a ${label}`)).toEqual([]),
);

test('the order of day and month comes from the page, and is not guessed', () => {
  expect(gemlog('=> a 03/04/2024 A', '=> b 25/03/2024 B')[0]).toEqual(['2024-04-03', 'A', 'a']);
  expect(gemlog('=> a 03/04/2024 A', '=> b 03/25/2024 B')[0]).toEqual(['2024-03-04', 'A', 'a']);
  expect(gemlog('=> a 03/04/2024 A')).toEqual([[null, 'A', 'a']]);
});

test('a log that follows the specification is read by it alone', () => {
  const lines = ['## Since 2020-01-01', '=> a 2024-03-05 10:00 Pears', '=> 2024-01-01-b.gmi B', '=> c Me (5 May 2020)'];
  expect(gemlog(...lines)).toEqual([['2024-03-05', '10:00 Pears', 'a']]);
});

test('dates in file names and folders, but not those of pictures or of other sites', () => {
  expect(
    gemlog(
      '=> 2024-04-20-pears.gmi Pears',
      '=> 2023/12/15/ripe_plums/index.gmi',
      '=> log20230102.txt Sloes',
      '=> 2024-04-20.jpg A pear',
      '=> gemini://other/2024-01-01-a.gmi Cited',
    ),
  ).toEqual([
    ['2024-04-20', 'Pears', '2024-04-20-pears.gmi'],
    ['2023-12-15', 'ripe plums', '2023/12/15/ripe_plums/index.gmi'],
    ['2023-01-02', 'Sloes', 'log20230102.txt'],
  ]);
});

test('a tinylog has an entry for each heading, whatever it links to', () => {
  expect(
    gemlog(
      '# Ash',
      '## 2024-03-05 10:00 +0100',
      '',
      'Pruned.',
      '=> a 2024-01-01 Cited',
      '## 4 March 2024: Rain',
      'Wet.',
    ),
  ).toEqual([
    ['2024-03-05T09:00', 'Pruned.', ''],
    ['2024-03-04', 'Rain', ''],
  ]);
  expect(gemlog('# 2024-03-05 One post', 'Its text.')).toEqual([]);
});

test.each([
  ['headings', ['## 2024-03-05', '=> a Pears', '## 2024-03-04', '=> b Plums']],
  ['lines above', ['5 March 2024', '=> a Pears', '', '4 March 2024', '=> b Plums', '=> / Home']],
  ['lines below', ['=> a Pears', 'Posted on 2024-03-05', '=> b Plums', 'Posted on 2024-03-04']],
  ['a year above', ['## 2024', '=> a Mar 5: Pears', '=> b 03-04 Plums', '=> c 12 Monkeys']],
])('dates in %s', (_, lines) => {
  expect(gemlog(...lines)).toEqual([
    ['2024-03-05', 'Pears', 'a'],
    ['2024-03-04', 'Plums', 'b'],
  ]);
});

test.each([
  ['a blank line after each', ['=> a Pears', '2024-03-05', '', '=> b Plums', '2024-03-04', '', '=> c About']],
  ['a blank line before each', ['=> c About', '', '2024-03-05', '=> a Pears', '', '2024-03-04', '=> b Plums']],
  ['blank lines everywhere', ['2024-03-05', '', '=> a Pears', '', '2024-03-04', '', '=> b Plums']],
  ['summaries', ['=> a Pears', 'Ripe.', '2024-03-05', '', '=> b Plums', 'Sour.', '2024-03-04', '', '=> c About']],
  ['a link to elsewhere', ['=> a Pears', '2024-03-05', '=> b Plums', '2024-03-04', '=> /old/c Older']],
  ['a footer', ['=> a Pears', '2024-03-05', '=> b Plums', '2024-03-04', '', '=> c About', 'Updated 2025-01-01']],
  ['a way back', ['=> a Pears', '2024-03-05', '=> b Plums', '2024-03-04', '', '=> ../ Home', '2025-01-01']],
])('dates are paired with their links on a page with %s', (_, lines) => {
  expect(gemlog(...lines)).toEqual([
    ['2024-03-05', 'Pears', 'a'],
    ['2024-03-04', 'Plums', 'b'],
  ]);
});

test('one title with a date hides no other post, and stays whole', () => {
  const titles = ['Pears', 'Plums', 'Quince (updated 2023-05-12)', '2021-05-12 was wet'];
  const found = rows(menu(...titles.flatMap((title, n) => [`0${title}\t/${n}`, `i  2022-01-0${n + 1}\t`, 'i\t'])));
  expect(found).toEqual(titles.map((title, n) => [`2022-01-0${n + 1}`, title, String(n)]));
});

test('posts that are dated in different ways are all found', () => {
  const titles = (...lines: string[]) => gemlog(...lines).map(([, title]) => title);
  expect(titles('=> a 2024-03-05 A', '=> 2024-03-04.gmi B', '=> 2024-03-03.gmi C')).toEqual(['A', 'B', 'C']);
  expect(titles('=> a 2024-03-05 A', '=> b B (4 March 2024)', '=> c 2024-03-03 C')).toEqual(['A', 'B', 'C']);
});

test('one dated name in a listing hides no other file', () => {
  const names = ['pears/', 'fair-on-march-31st-2010/', 'plums/'];
  expect(gemlog('=> ../ Parent folder', ...names.map((name) => `=> ${name} ${name}`))).toEqual([
    [null, 'pears', 'pears/'],
    ['2010-03-31', 'fair on', 'fair-on-march-31st-2010/'],
    [null, 'plums', 'plums/'],
  ]);
});

test("a footer's date makes no post", () => expect(gemlog('=> a About', 'Updated 2024-03-05')).toEqual([]));

test("in a server's listing, a file's name dates it, and failing that the day it changed", () => {
  const listing = ['=> 2018-01-08_Pears.gmi 2018-01-08_Pears.gmi   2 KiB   Dec 26 2026', '=> x/ x/      Dec  6 2026'];
  expect(gemlog(...listing)).toEqual([['2018-01-08', 'Pears', '2018-01-08_Pears.gmi']]);
  expect(parseGemtextFeed(listing[1], PAGE)).toMatchObject({ isListing: true, entries: [{ title: 'x' }] });
  const long = 'pears-and-plums-and-quinces-and-medlars-and-sloes';
  expect(gemlog(`=> ${long}/ ${long.slice(0, 36)}.../    Dec 26 2026`)[0][1]).toBe(long);
  expect(gemlog('=> 2022-01-22-Pears%20and%20off-cuts.gmi')[0][1]).toBe('Pears and off-cuts');
  expect(gemlog('=> fs20250828.txt')[0][1]).toBe('fs20250828');
  const name = '20240721-1116-a-very-long-name-that-is-cut-short';
  expect(rows(menu(`0${name.slice(0, 40)}  2026-Dec-26 08:45   1.2 KB\t/${name}`))).toEqual([
    ['2024-07-21T11:16', 'a very long name that is cut short', name],
  ]);
});

test('menus: joined dates, mail dates, dates in selectors, and posts that share a file', () => {
  expect(rows(menu('020241221-1230-pears\t/1', '0Fri, 11 Feb 2022 19:58:02 +0100: Plums\t/1'))).toEqual([
    ['2024-12-21T12:30', 'pears', '1'],
    ['2022-02-11T18:58', 'Plums', '1'],
  ]);
  expect(rows(menu('0Pears\t/2024-03-05.txt'))).toEqual([['2024-03-05', 'Pears', '2024-03-05.txt']]);
});

test('an old year stands in a gemlog, and a mistyped one gives way to the file name in a menu', () => {
  expect(gemlog('=> a 1660-01-01 A diary')).toEqual([['1660-01-01', 'A diary', 'a']]);
  expect(rows(menu('02918-08-18 Dolls\t/20180818.txt'))).toEqual([['2018-08-18', 'Dolls', '20180818.txt']]);
});

test.each([
  ['2024-03-05 Pears', '2024-03-05'],
  ['/phlog/fs20240305.txt', '2024-03-05'],
  ['/2024/03/05/pears.gmi', '2024-03-05'],
  ['pears.gmi   2 KiB   Dec 26 2026', null],
  ['posts/        Dec 26 2026', null],
])('the date of the post %j', (text, day) => expect(when(findPostDate(text))).toBe(day));

test.each([
  ['https://example.org/log/', 'https://example.org/log/a.html'],
  ['https://example.org', 'https://example.org/a.html'],
  ['gopher://h/1/log/', 'gopher://h/1/log/a.html'],
  ['../old/?x', 'gemini://h/old/a.html'],
  ['a/'.repeat(2000), 'gemini://h/log/a.html'],
])('xml:base %#', (base, url) => {
  const { entries } = parseXmlFeed(`<feed xml:base="${base}"><entry><link href="a.html"/></entry></feed>`, PAGE);
  expect(entries[0].url).toBe(url);
});

test('a flood of faults is cut off, and what came before it is kept', () => {
  const { entries } = parseXmlFeed(`<feed><entry><title>A</title></entry>${'<entry>&'.repeat(50_000)}`, PAGE);
  expect([entries[0].title, entries.length < 20_000]).toEqual(['A', true]);
});

test('items that share a link are all kept, and true repeats are not', () => {
  const items = ['A', 'B', 'A'].map((title) => `<item><title>${title}</title><link>/</link></item>`);
  const { entries } = parseXmlFeed(`<rss><channel>${items.join('')}</channel></rss>`, PAGE);
  expect(entries.map(({ title }) => title)).toEqual(['A', 'B']);
});

test.each(['\n\n', '<!-- made by a script -->\n'])('an encoding that is declared after %j', (lead) => {
  const bytes = Buffer.from(`${lead}<?xml version="1.0" encoding="KOI8-R"?><a>\xd3\xc1\xc4</a>`, 'latin1');
  expect(decodeText(bytes).text).toContain('сад');
});

test('since is a date, or a span back from now', () => {
  const now = Date.parse('2026-03-15T12:00Z');
  expect(['7d', '2W', '3 hours', '2026-03-01T12:00', '7', '1m'].map((text) => when(parseSince(text, now)))).toEqual([
    '2026-03-08',
    '2026-03-01',
    '2026-03-15T09:00',
    '2026-03-01',
    null,
    '2026-02-15',
  ]);
});
