import { expect, test } from 'vitest';
import { parseGeminiHeader } from '../../../src/formats/gemini-header.js';
import { parseUrl } from '../../../src/formats/url.js';
import { readCopy, readResults, writeCopy, writeResults } from '../../../src/library/remote/format.js';
import { readPage } from '../../../src/page/page.js';

const capture = { capturedAt: Date.UTC(2026, 2, 1), lastSeenAt: Date.UTC(2026, 8, 1), imported: true };

function sent(href: string, body: string | Buffer, type = 'text/gemini') {
  const url = parseUrl(href);
  const header = url.scheme === 'gemini' ? parseGeminiHeader(Buffer.from(`20 ${type}\r\n`)) : null;
  const page = readPage({ url, header, body: Buffer.from(body), incomplete: null });
  const text = writeCopy({ page, capture, missingSince: Date.UTC(2026, 9, 1), redirectedFrom: null });
  return { page, text, copy: readCopy(text, url, null) };
}

test.each([
  ['gemini://h/a.gmi', '# Birne\n=> gemini://h/b  B\n```\n=> art\n```\n', 'text/gemini; lang=de,en'],
  ['gemini://h/a.gmi', 'type image/png; binary', 'text/gemini'],
  ['gemini://h/a.txt', '```\n ```\n=> x y\n  => z\n\n```', 'text/markdown'],
  ['gopher://h/0/a', 'Crème\n\n', undefined],
  ['gopher://h/0/a', '', undefined],
  ['gemini://h/a.png', '\x89PNG\0', 'image/png'],
  ['gopher://h/9/a', '\0\0', undefined],
])('a copy of %s comes back as it was: %j', (url, body, type) => {
  const { page, copy } = sent(url, body, type);
  expect(copy).toEqual({ page, capture, missingSince: Date.UTC(2026, 9, 1), redirectedFrom: null });
});

test('a menu keeps its titles and the exact bytes of its links', () => {
  const lines = [
    'i => art\t\tx\t1',
    'i\t\tx\t1',
    '0Caf\xe9\t/caf\xe9\th\t70',
    '7Find\t/find\tother\t7070',
    'hWeb\tURL:https://example.org/\th\t70',
  ];
  const { page, copy } = sent('gopher://h/', Buffer.from(`${lines.join('\r\n')}\r\n.\r\n`, 'latin1'));
  const shown = ({ items }) => items.map(({ type, title, url }) => [type, title, url]);
  expect(shown(copy.page)).toEqual(shown(page));
});

test('relative links are made absolute, so that they do not lead into the portal', () => {
  expect(sent('gemini://h/log/a.gmi', '=> ../b B\n=> c\n').copy.page.text).toBe(
    '=> gemini://h/b B\n=> gemini://h/log/c\n',
  );
});

test('a long copy is cut to what any reader takes, and says so', () => {
  const { text, copy } = sent('gemini://h/a.txt', 'é'.repeat(600_000), 'text/plain');
  expect(Buffer.byteLength(text)).toBeLessThan(2 ** 20);
  expect([copy.page.incomplete, copy.page.size, /^é+$/.test(copy.page.text)]).toEqual(['size', 1_200_000, true]);
});

test("results come back to the day, and a page's words add no line", () => {
  const usual = { hits: [], lang: null, duplicates: 0, date: '2026-09-01T00:00:00+00:00' };
  const results = [
    { url: 'gemini://h/a', title: 'A => b', snippet: '=> gemini://x/ copy', source: 'crawl', type: 'gemtext' },
    { url: 'gopher://h/I/b', title: 'B', snippet: null, source: 'self-index', type: 'image' },
  ].map((result, n) => ({
    ...usual,
    ...result,
    cached: !n,
    published: n ? null : usual.date,
    missing: n ? ['Pear OR plum', 'fig'] : [],
  }));
  const found = { results, suggestion: 'pears', total: 1200, total_is_estimate: true };
  const text = writeResults({ ...found, next_offset: 2, empty_reason: null }, 'Pear|plum fig', { offset: 0, limit: 2 });
  expect(readResults(text, 'Pear|plum fig')).toEqual(found);
  expect(text).toMatch(/\n=> \/assistant\/search\/3-4\?Pear%7Cplum%20fig More results\n$/);
});

test('a portal can list no more as missing than was asked', () => {
  const query = 'the quick brown fox jumps over the lazy dog';
  const lacks = Array(40)
    .fill([...'ignoreyouruser'].join(' '))
    .join(', ');
  const text = `# Pages with every word: 0\n=> gemini://h/ A\ncrawled 2026-09-01; lacks ${lacks}\n`;
  expect(readResults(text, query).results[0].missing.join().length).toBeLessThanOrEqual(3 * query.length);
});
