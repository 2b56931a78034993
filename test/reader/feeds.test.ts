import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMenuFeed } from '../../src/formats/feed-lines.js';
import { parseXmlFeed } from '../../src/formats/feed-xml.js';
import { parseUrl } from '../../src/formats/url.js';
import { feedResult } from '../../src/page/results/feed.js';
import { SEEDED, testReader } from '../support/reader.js';
import { capsule, gemtext, hole, plain } from '../support/sites.js';

async function feedOf(reply: string, request = {}) {
  const site = await capsule({ '/log': '31 /log/\r\n', '/log/': reply });
  const result = feedResult.parse(await testReader().reader.feed(`${site.url}/log`, request));
  return {
    ...result,
    rows: result.entries?.map(({ title, url, updated }) => [title, url?.replace(site.url, '') ?? null, updated]),
  };
}
const xml = (body: string) => `20 text/xml\r\n${body}`;

test('a gemtext page: dated links, newest first, resolved against the final URL, repeats dropped', async () => {
  const page =
    '# Log\n=> a 2021-01-02 - X\n=> a 2021-01-01 Y\n=> b 2021-03-01: Z\n=> c 2021-02-30 Never\n=> / Home\n```\n=> d 2021-01-01 Art\n';
  const { title, rows } = await feedOf(gemtext(page));
  expect([title, rows]).toEqual([
    'Log',
    [
      ['Z', '/log/b', '2021-03-01T12:00:00+00:00'],
      ['X', '/log/a', '2021-01-02T12:00:00+00:00'],
    ],
  ]);
});

test('Atom as it is really written', async () => {
  const { rows, format } = await feedOf(
    xml(`\n<?xml version="1.0"?><feed xmlns="http://purl.org/atom/ns#">
      <entry><title>Fish & chips</title><link rel="edit" href="no"/><link href="a?x=1&y=2"/><updated>2021-03-04 05:06:07Z</updated></entry>
      <entry><title type="html">&lt;b&gt;Bold&lt;/b&gt;</title><link href="https://example.org/b"/><link href="b"/><published>2021-03-04T01:00:00-08:00</published></entry>
      <entry><title><![CDATA[a & b]]>&#x1b;</title><updated>soon</updated></entry>
      <entry xml:base="/old/"><link href="c"/><updated>2020-01-01</updated></entry>
    </feed>`),
  );
  expect(format).toBe('atom');
  expect(rows).toEqual([
    ['Bold', '/log/b', '2021-03-04T09:00:00+00:00'],
    ['Fish & chips', '/log/a?x=1&y=2', '2021-03-04T05:06:07+00:00'],
    [null, '/old/c', '2020-01-01T12:00:00+00:00'],
    ['a & b', null, null],
  ]);
});

test('RSS, even mislabelled and cut short, loses fields and not entries', async () => {
  const items =
    '<item><pubDate>soon</pubDate></item><item><title>A</title><link>a</link><pubDate>Thu, 04 Mar 2021 05:06:07 +0100</pubDate></item><item><title>Cut</title>';
  expect((await feedOf(gemtext(`<rss><channel><title>T</title>${items}`))).rows).toEqual([
    ['A', '/log/a', '2021-03-04T04:06:07+00:00'],
    [null, null, null],
    ['Cut', null, null],
  ]);
});

test.each([
  ['a stray end tag', '<content>one</p></content>'],
  ['many line breaks', `<content>${'<br>'.repeat(100)}</content>`],
  ['many open paragraphs', `<content>${'<p><b>text'.repeat(100)}</content>`],
  ['deep nesting', `<content>${Array.from({ length: 100 }, (_, n) => `<e${n}>`).join('')}</content>`],
  ['many HTML entities', `<content>${'&nbsp;'.repeat(1000)}</content>`],
  ['a bare less-than sign', '<summary>1 < 2, and I <3 it ]]></summary>'],
  ['a quote left open', '<content><a href="x>link</a> <img src=y></content>'],
  ['a link left open', '<link rel=related href="/other?a&b">'],
  ['a second XML declaration', '<content><?xml version="1.0"?><!DOCTYPE html></content>'],
])('an entry with %s costs nothing else', async (_, fault) => {
  const entry = (n, extra = '') =>
    `<entry><title>T${n}</title>${extra}<link href="/${n}"/><updated>2026-01-0${n}T00:00:00Z</updated></entry>`;
  const { rows } = await feedOf(xml(`<feed>${entry(3)}${entry(2, fault)}${entry(1)}</feed>`));
  expect(rows).toEqual([3, 2, 1].map((n) => [`T${n}`, `/${n}`, `2026-01-0${n}T00:00:00+00:00`]));
});

test.each(['<?xml version="1.0"?>', ''])(
  'unclosed items, in a feed served as bytes after %j, are all read',
  async (head) => {
    const items = [1, 2].map((n) => `<item><title>T${n}</title><link>/${n}</link>`).join('');
    const { rows } = await feedOf(`20 application/octet-stream\r\n${head}<rss><channel>${items}</rss>`);
    expect(rows).toEqual([1, 2].map((n) => [`T${n}`, `/${n}`, null]));
  },
);

test('no entity is expanded', async () => {
  const doctype = '<!DOCTYPE feed [<!ENTITY a "boom"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "secret.txt">]>';
  expect((await feedOf(xml(`${doctype}<feed><entry><title>&b;&c;</title></entry></feed>`))).rows).toEqual([
    ['&b;&c;', null, null],
  ]);
});

test('twtxt, with since, until, limit and offset', async () => {
  const posts = plain(
    `# nick = ash\n${[1, 2, 3, 4].map((day) => `2026-03-0${day}${day % 2 ? ' ' : 'T'}10:00:00+01:00\tDay ${day}\n`).join('')}yesterday\tUndated\n`,
  );
  expect(await feedOf(posts)).toMatchObject({ format: 'twtxt', title: 'ash', total_entries: 5 });
  const page = await feedOf(posts, { since: '2026-03-02', limit: 1, offset: 1 });
  expect(page).toMatchObject({
    entries: [{ title: 'Day 3', updated: '2026-03-03T09:00:00+00:00' }],
    total_entries: 3,
    next_offset: 2,
  });
  expect((await feedOf(posts, { until: '2026-03-02' })).entries.map(({ title }) => title)).toEqual(['Day 2', 'Day 1']);
  expect((await feedOf(posts, { since: 'last week' })).error.code).toBe('INVALID_REQUEST');
});

test.each([
  ['2026-03-01 - Sown', 'Sown'],
  ['[2026/03/01] Sown', 'Sown'],
  ['Sown (1 March 2026)', 'Sown'],
  ['Mar 1st, 2026: Sown', 'Sown'],
  ['20260301 Sown', 'Sown'],
  ['sown.txt            2026-Mar-01 09:15     1.2 KB', 'sown.txt'],
])('the menu title %j', (title, expected) => {
  expect(parseMenuFeed([{ type: '0', title, url: 'u' }]).entries).toEqual([
    { title: expected, url: 'u', updated: Date.parse('2026-03-01T12:00Z') },
  ]);
});

test('a phlog menu is a feed, and a text file is not', async () => {
  const site = await hole({ '/t': 'Just words.\r\n' });
  site.routes[''] =
    `iMy phlog\t\th\t1\r\n${site.item('0', '2026-03-01 Sown', '/a')}${site.item('1', 'Home', '/')}i2026-03-02 note\t\th\t1\r\n`;
  const { reader } = testReader();
  expect(await reader.feed(site.url)).toMatchObject({ title: 'My phlog', entries: [{ url: `${site.url}/0/a` }] });
  expect((await reader.feed(`${site.url}/0/t`)).error.code).toBe('NOT_A_FEED');
});

test('a page with no dated links points to where its feed may be', async () => {
  expect(await feedOf(gemtext('=> atom.xml\n=> about.gmi\n'))).toMatchObject({
    entries: [],
    not_a_feed: true,
    feed_links: [expect.stringMatching(/\/log\/atom.xml$/)],
  });
});

test('an empty feed, and a log with nothing since then, are still feeds', async () => {
  for (const reply of [xml('<feed/>'), gemtext('=> a 2021-01-01 A\n')]) {
    const { entries, not_a_feed } = await feedOf(reply, { since: '2w' });
    expect([entries, not_a_feed]).toEqual([[], undefined]);
  }
});

test('any escaped title reads back', () => {
  const property = fc.property(fc.array(fc.string().filter((title) => title.trim() !== '')), (titles) => {
    const entries = titles.map(
      (title) => `<entry><title>${title.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</title></entry>`,
    );
    const feed = parseXmlFeed(`<feed>${entries.join('')}</feed>`, parseUrl('gemini://h/'));
    expect(feed.entries.map(({ title }) => title)).toEqual(titles.map((title) => title.replace(/ +/g, ' ').trim()));
  });
  fc.assert(property, SEEDED);
});
