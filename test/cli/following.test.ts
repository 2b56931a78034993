// Following through the built command: at the terminal and over MCP.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { formatLinkList, formatOpml, parseFeedList } from '../../src/formats/feed-list.js';
import { feedTools } from '../../src/mcp/tools/feed.js';
import { product } from '../support/product.js';
import { testReader } from '../support/reader.js';
import { capsule, gemtext } from '../support/sites.js';

const posts = (count: number, title = 'Notes on the pear harvest') =>
  gemtext(Array.from({ length: count }, (_, n) => `=> pears-${n}.gmi 2026-03-01 ${title} ${n}\n`).join(''));

test('follow, peek, read, export and unfollow at the terminal', async () => {
  const site = await capsule({ '/': gemtext('=> log/ Gemlog\n'), '/log/': posts(1) });
  const user = product();
  expect((await user.run(['follow', site.url.replace('gemini://', '')])).stdout).toBe(`Following ${site.url}/\n`);
  expect((await user.json(['news', '--peek'])).entries).toHaveLength(1);
  expect((await user.run(['news'])).stdout).toMatch(/^2026-03-01 {2}Notes on the pear harvest 0 \(127.*\n +gemini:/);
  expect(await user.run(['news'])).toMatchObject({
    stdout: 'Nothing new.\n',
    stderr: expect.stringContaining('--refresh'),
  });
  await user.run(['following', 'export', 'sites.gmi']);
  expect(readFileSync(join(user.home, 'sites.gmi'), 'utf8')).toContain(`=> ${site.url}/\n`);
  expect(await user.json(['unfollow', `${site.url}/log/`])).toMatchObject({ total_followed: 0 });
});

test("another reader's OPML is imported, without its web feeds", async () => {
  const user = product();
  const outlines = '<outline xmlURL="gemini://a.test/f?atom"/><outline text="A & B" xmlUrl="https://b.test/"/>';
  writeFileSync(
    join(user.home, 'f'),
    `\ufeff<opml><body><outline text="Folder">${outlines}</outline></body></opml>`,
    'utf16le',
  );
  expect(await user.json(['following', 'import', 'f'])).toMatchObject({
    sites: [{ url: 'gemini://a.test/f?atom', status: 'added' }],
    skipped: 1,
  });
});

test('both kinds of list read back, and so does a bare one', () => {
  const sites = [{ url: "gemini://a.test/a&b'/", feed: 'gemini://a.test/log/' }, { url: 'gopher://b.test/' }];
  const urls = sites.map(({ url }) => url);
  for (const text of [formatOpml(sites), formatLinkList(sites), `Mine:\r\n${urls.join('\r\n* ')}`])
    expect(parseFeedList(text).urls).toEqual(urls);
});

const [ASH, ELM] = ['gemini://ash.test/log/', 'gopher://elm.test/1/phlog'];
const bookmark = (id: number, url: string, tags: string) =>
  `[${id}]\nurl = "${url}"\ntitle = "A \\"subscribed\\" site"\ntags = "${tags}"\nicon = 0x0\ncreated = 1  # 1970-01-01\n\n`;

test.each([
  [
    "Lagrange's bookmarks.ini",
    `recentfolder = 0\n\n${bookmark(1, '', '')}${bookmark(2, ASH, 'trees .subscribed .headings')}${bookmark(3, ELM, 'subscribed')}${bookmark(4, 'gemini://oak.test/', 'unsubscribed')}`,
    { bookmark: 1 },
  ],
  [
    "Amfora's subscriptions.json",
    JSON.stringify({
      feeds: { [ASH]: { link: 'gemini://ash.test/', items: [{ link: `${ASH}a.gmi` }] }, 'https://oak.test/': {} },
      pages: { [ELM]: { hash: '00' } },
    }),
    { otherProtocol: 1 },
  ],
  [
    "Newsboat's urls",
    `# Mine\n"exec:gemget '${ASH}' --output -" "~Ash"\nfilter:~/bin/atom:${ELM} trees\n\nhttps://oak.test/\n"query:New:unread = 1"\nexec:~/bin/feed\n`,
    { otherProtocol: 1, noUrl: 2 },
  ],
  ['a typed list', `Mine:\n1. [Ash](${ASH})\nElm: <${ELM}>.\n`, { noUrl: 1 }],
  ['a page of links', `=> ${ASH}\nNot gemini://oak.test/\n=> ${ELM}\n`, { noUrl: 1 }],
  [
    'OPML with a bare & and > in its titles',
    `<opml><body><outline text="A & B" xmlUrl="${ASH}"/><outline text="C > D" xmlUrl="exec:curl ${ELM}"/><outline text="E"/></body></opml>`,
    { noUrl: 1 },
  ],
])('%s is read, and what is skipped is counted', (_, text, skipped) => {
  const expected = { urls: [ASH, ELM], skipped: { otherProtocol: 0, bookmark: 0, noUrl: 0, ...skipped } };
  for (const saved of [text, text.replaceAll('\n', '\r\n')]) expect(parseFeedList(saved)).toEqual(expected);
});

test('broken JSON is refused, and not read as a list of lines', () => {
  for (const text of [`{"feeds": {"${ASH}": {`, `// Mine\n{"feeds": {\n"${ASH}": {}}}`])
    expect(() => parseFeedList(text)).toThrow('not valid');
});

test('20 posts cost a model under 1,500 tokens, and a long list comes in parts with nothing lost', async () => {
  const site = await capsule({ '/log/': posts(1) });
  const { call } = await product({ PORCHLIGHT_MAX_RESULT_CHARS: '6000' }).mcp();
  await call('follow_update', { action: 'add', urls: [`${site.url}/log/`] });
  await call('whats_new');
  site.routes['/log/'] = posts(21);
  const twenty = await call('whats_new', { refresh: true });
  expect([twenty.entries.length, encode(JSON.stringify(twenty)).length < 1500]).toEqual([20, true]);

  site.routes['/log/'] = posts(61, 'A long title. '.repeat(15));
  const parts = [await call('whats_new', { refresh: true })];
  while (parts.at(-1).truncated) parts.push(await call('whats_new', { offset: parts.at(-1).next_offset }));
  const urls = parts.flatMap(({ entries }) => entries.map(({ url }) => url));
  expect([parts.length > 1, urls.length, new Set(urls).size]).toEqual([true, 40, 40]);
  const feed = await call('feed_fetch', { url: `${site.url}/log/` });
  expect([feed.entries.length < 50, feed.next_offset]).toEqual([true, feed.entries.length]);
});

test('a caller who could be anyone is told nothing of what is followed', async () => {
  const tools = feedTools(testReader().reader, false);
  expect(tools.map(({ name }) => name)).toEqual(['feed_fetch', 'whats_new']);
  await expect(tools[1].run({}, {})).rejects.toMatchObject({ code: 'FOLLOWING_WITHHELD' });
});
