import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { WARCParser } from 'warcio';
import { gemtext, latin1, plain } from '../../support/sites.js';
import { day, hashOf, response, SITE, testArchive } from './support.js';

const RULES = 'User-agent: GPTBot\nDisallow: /plant\n';
const HOLE = 'gopher://example.org:7070';

function filledArchive() {
  const archive = testArchive();
  const { keep, rules } = archive;
  rules(RULES);
  rules(RULES, day(1), `${HOLE}/0robots.txt`);
  const story = [gemtext('a'), gemtext('a'), '31 /new\r\n', '31 /new\r\n', '51 No\r\n', '51 Never\r\n', gemtext('a')];
  for (const [index, sent] of story.entries()) keep('/plant', sent, day(index + 1) + index);
  keep('/logo.png', latin1('20 image/png\n\x89PNG\0\r\n\r\nWARC/1.1\r\n'), day(1), 'version', 'unconfirmed');
  for (const number of [1, 2]) {
    keep('/long', gemtext('the start'), day(number), 'copy', 'size');
    keep('/empty', gemtext(''), day(number));
    keep(`${HOLE}/0/caf%E9`, latin1('caf\xe9\r\n.\r\n'), day(number));
    keep(`${HOLE}/0/caf%E9`, '3Gone\t\terror.host\t1\r\n.\r\n', day(number) + 1);
    keep(`${HOLE}/`, 'iHello\t\terror.host\t1\r\n.\r\n', day(number));
  }
  return archive;
}

function contents({ library: { captures } }) {
  return [...captures.urls('')].flatMap((url) =>
    captures.timeline
      .history(url)
      .map((capture) => ({ ...capture, id: 0, imported: false, body: captures.replyOf(capture).body })),
  );
}

it.each([false, true])('comes back whole, with its rules (gzip: %s)', async (gzip) => {
  const [first, second] = [filledArchive(), testArchive()];
  const report = await second.import(first.export(gzip));
  expect(contents(second)).toEqual(contents(first));
  expect(report).toMatchObject({ added: contents(first).length, robots_files: 2, damage: [] });
  expect(() => second.copy('/plant', { audience: 'model' })).toThrow(/robots.txt/);
});

it('changes nothing when imported into the library that it came from', async () => {
  const archive = filledArchive();
  const before = contents(archive);
  expect((await archive.import(archive.export())).added).toBe(0);
  expect(contents(archive)).toEqual(before);
});

it('carries both a robots.txt that was read and one that was imported', async () => {
  const [first, second] = [filledArchive(), testArchive()];
  await first.import(response('/robots.txt', day(20), plain('User-agent: webproxy\nDisallow: /empty\n')));
  await second.import(first.export());
  expect(() => second.copy('/plant', { audience: 'model' })).toThrow(/robots.txt/);
  expect(() => second.copy('/empty', { audience: 'web' })).toThrow(/robots.txt/);
});

it.each([false, true])('is read by warcio, record for record (gzip: %s)', async (gzip) => {
  const records = [];
  // Left to itself, warcio takes the first line of any response for an HTTP status line.
  for await (const record of new WARCParser(Readable.from([filledArchive().export(gzip)]), { parseHttp: false })) {
    const block = Buffer.from(await record.readFully());
    expect(record.warcHeaders.statusline).toBe('WARC/1.1');
    expect(record.warcHeader('WARC-Block-Digest')).toBe(`sha256:${hashOf('sha256', block).toString('hex')}`);
    expect(record.warcHeader('WARC-Record-ID')).toMatch(/^<urn:uuid:[\da-f-]{36}>$/);
    records.push([record.warcType, record.warcTargetURI, record.warcContentType, block.toString('latin1')]);
  }
  expect(records[0][0]).toBe('warcinfo');
  expect(records).toEqual(
    expect.arrayContaining([
      [
        'response',
        `${SITE}/robots.txt`,
        'application/gemini; msgtype=response',
        `20 text/plain; charset=utf-8\r\n${RULES}`,
      ],
      ['request', `${SITE}/plant`, 'application/gemini; msgtype=request', `${SITE}/plant\r\n`],
      ['response', `${SITE}/plant`, 'application/gemini; msgtype=response', gemtext('a')],
      ['revisit', `${SITE}/plant`, 'application/gemini; msgtype=response', gemtext('')],
      ['request', `${HOLE}/0/caf%E9`, 'application/gopher; msgtype=request', '/caf\xe9\r\n'],
      ['response', `${HOLE}/0/caf%E9`, 'application/gopher; msgtype=response', 'caf\xe9\r\n.\r\n'],
    ]),
  );
  expect(records.filter(([type]) => type === 'response')).toHaveLength(contents(filledArchive()).length + 2);
});
