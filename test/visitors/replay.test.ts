import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { parseRobots } from '../../src/formats/robots.js';
import { DistinctCount, TopTable } from '../../src/visitors/counting.js';
import { replayLogs } from '../../src/visitors/replay.js';
import { folder } from '../support/folders.js';
import { DAY, flood, HOUR, line, many, ROBOTS_TXT, subscriber } from './logs.js';

const A = '192.0.2.1';
const piped = (...chunks) => ({ name: 'pipe', stream: Readable.from(chunks.map((chunk) => Buffer.from(chunk))) });
const replay = (sources, options = {}) => replayLogs(sources, { robots: parseRobots(ROBOTS_TXT), now: 0, ...options });
const visitorIn = async (log: string, options = {}) => (await replay([piped(log)], options)).visitors[0];

const asksFirst = line(A, 0, '/robots.txt');
const paced = (count: number, gap: number, folder: string) =>
  many(count, (n) => line(A, gap * (n + 1), `/${folder}/${n}`));
/** Pauses of 10 s, 50 s and 2 minutes in turn. */
const reads = (count: number, folder: string, from = 0) =>
  many(count, (n) => line(A, from + 180 * Math.floor(n / 3) + [0, 10, 60][n % 3], `/${folder}/${n}`));

test.each([
  ['a keen reader', reads(90, 'log'), 'unknown', []],
  ['a reader of barred pages', reads(40, 'diary'), 'unknown', []],
  ['a reader who gets through the site in a month', many(30, (day) => reads(9, `${day}`, day * DAY)), 'unknown', []],
  ['a daily reader, over a year', many(360, (day) => reads(3, `${day}`, day * DAY)), 'unknown', []],
  ['a player who types 200 answers', reads(200, 'game?move'), 'unknown', []],
  [
    'a reader who clicks through barred menus',
    many(14, (n) => line(A, 4 * n + 3 * (n % 2), `/diary/${n}/`)),
    'unknown',
    [],
  ],
  ['a weekly reader of a barred gemlog', many(14, (n) => line(A, 7 * n * DAY, '/diary/')), 'unknown', []],
  ['a crawler that takes weeks', many(20, (day) => reads(90, `${day}`, day * DAY)), 'crawler', ['walking-site']],
  ['a flood', flood(A), 'crawler', ['too-fast', 'walking-site']],
  ['a flood of one feed', many(99, () => line(A, 0, '/atom.xml')), 'other-robot', ['too-fast']],
  ['a polite crawler', asksFirst + paced(300, 5, 'log'), 'crawler', []],
  ['a slow crawler', paced(60, 600, 'log'), 'crawler', ['walking-site']],
  ['a crawler that keeps no pace', reads(200, 'log'), 'crawler', ['walking-site']],
  ['a crawler that never asks', paced(15, 30, 'diary'), 'crawler', ['ignoring-robots']],
  ['a crawler that asks and goes on', asksFirst + paced(15, 30, 'diary'), 'crawler', ['breaking-robots']],
  ['a reader of a feed', many(3, (n) => line(A, n * DAY, '/log/atom.xml')), 'feed-reader', []],
  ['a subscriber to a barred gemlog', many(30, (n) => line(A, 4 * n * HOUR, '/diary/')), 'feed-reader', []],
  ['a subscriber to 22 pages', subscriber(A), 'feed-reader', ['too-fast']],
])('%s', async (_, log, kind, offences) => {
  expect(await visitorIn(log)).toMatchObject({ kind, offences });
});

test("the guard's options apply", async () => {
  const log = paced(12, 2, 'raw');
  expect((await visitorIn(log)).offences).toEqual([]);
  expect(await visitorIn(log, { limit: { requests: 5, seconds: 60 } })).toMatchObject({
    offences: ['too-fast'],
    refused: 7,
    longest_ban_seconds: 60,
  });
  expect((await visitorIn(log, { botPaths: ['/raw'] })).offences).toEqual(['machine-only-views']);
  expect(await visitorIn(flood(A), { exempt: ['192.0.2.0/24'] })).toMatchObject({ offences: [], refused: 0 });
});

test('an exempt address clears its whole /64', async () => {
  const log = flood('[2001:db8::1]') + line('[2001:db8::2]', HOUR, '/');
  expect(await visitorIn(log, { exempt: ['2001:db8::2'] })).toMatchObject({ range: '2001:db8::/64', offences: [] });
});

test('one barred page after robots.txt is counted, though it is no offence', async () => {
  expect(await visitorIn(line(A, 0, '/diary/a') + asksFirst + line(A, 9, '/diary/b'))).toMatchObject({
    offences: [],
    barred_requests: 2,
    barred_after_reading_robots: 1,
  });
});

test('addresses, networks, pages and days are counted', async () => {
  const log = [`[2001:db8::1]`, `[2001:db8::2]`, `[2001:db8:0:1::1]`, `[::ffff:${A}]`, A, A].map((address, n) =>
    line(address, n * 6 * HOUR, n ? `/search?secret${n}` : '/'),
  );
  const report = await replay([piped(log.join(''))]);
  expect(report).toMatchObject({
    visitors: [
      { address: A, range: undefined, requests: 3, pages: 3 },
      { address: '2001:db8::1', range: '2001:db8::/64', requests: 2 },
      { address: '2001:db8:0:1::1', range: undefined },
    ],
    networks: [
      { network: '192.0.2.0/24', addresses: 1, requests: 3 },
      { network: '2001:db8::/48', addresses: 2, requests: 3 },
    ],
    pages: [{ url: 'gemini://ash.example/search', requests: 5 }, { requests: 1 }],
    days: [
      { day: '2026-03-01', requests: 4 },
      { day: '2026-03-02', requests: 2 },
    ],
  });
  expect(JSON.stringify(report)).not.toContain('secret');
});

test('logs that are rotated, gzipped, interleaved or named twice give the result of one log', async () => {
  const lines = (asksFirst + flood(A, 1)).match(/.*\n/g);
  const later = lines.slice(50);
  const root = folder({
    log: later.filter((_, n) => n % 2).join(''),
    other: `\ufeff${later.filter((_, n) => n % 2 === 0).join('')}`.replaceAll('\n', '\r\n').trimEnd(),
    empty: '',
  });
  writeFileSync(join(root, 'log.1'), gzipSync(lines.slice(0, 50).join('')));
  const { pages, ...parts } = await replay(['log', 'empty', 'log.1', 'other', 'log'].map((name) => join(root, name)));
  expect(await replay([piped(lines.join(''))])).toMatchObject(parts);
  expect(parts).toMatchObject({ requests: 201, refused: 181, unread_lines: { count: 0 } });
});

test('a CR ends a line only in a log that has no LF', async () => {
  expect((await replay([piped(flood(A).replaceAll('\n', '\r'))])).requests).toBe(200);
  expect((await replay([piped(line(A, 0, `/\r${asksFirst.trim()}`))])).requests).toBe(1);
});

test('a ban does not reach back into an older log that is piped in later', async () => {
  expect(await visitorIn(flood(A, DAY) + reads(60, 'log'))).toMatchObject({ refused: 180, longest_ban_seconds: 60 });
});

test('a log with no times is judged by its paths alone', async () => {
  const gmid = (path: string) => `${A}:5000 GET gemini://ash.example${path} 20 text/gemini\n`;
  expect((await visitorIn(many(99, (n) => gmid(`/${n}`)))).offences).toEqual([]);
  expect(await visitorIn(gmid('/robots.txt') + many(99, (n) => gmid(`/diary/${n}`)))).toMatchObject({
    offences: ['breaking-robots'],
    longest_ban_seconds: 0,
  });
});

test('lines that are no request are counted, however long', async () => {
  const endless = [line(A, 1, '/').trimEnd(), 'x'.repeat(20_000), 'x'.repeat(20_000), '\n'];
  expect(await replay([piped(asksFirst, '\nRestarted\n', ...endless, asksFirst)])).toMatchObject({
    requests: 2,
    unread_lines: { count: 2, first: { file: 'pipe', line: 3 } },
  });
});

test.each([
  [() => piped('Restarted\n'), 'No line is a request'],
  [() => piped(gzipSync(flood(A)).subarray(0, 200)), 'gzipped log is damaged'],
  [() => folder(), 'That is a folder'],
  [() => join(folder(), 'missing'), 'no such file'],
])('a log that cannot be read is an error: %#', async (source, message) => {
  await expect(replay([source()])).rejects.toThrow(message);
});

test('counts stay bounded, and keep the busiest', () => {
  const [distinct, dropped] = [new DistinctCount(), []];
  const table = new TopTable(
    100,
    ({ count }) => count,
    (row) => dropped.push(row),
  );
  for (let n = 0; n < 10_000; n++) {
    distinct.add(n % 5000);
    table.rowFor(n % 10 ? `once ${n}` : 'busy', (name) => ({ name, count: 0 })).count++;
  }
  const kept = table.ranked();
  expect([kept[0], kept.length <= 100, kept.length + dropped.length]).toEqual([
    { name: 'busy', count: 1000 },
    true,
    9001,
  ]);
  expect(distinct.size / 5000).toBeCloseTo(1, 1);
});
