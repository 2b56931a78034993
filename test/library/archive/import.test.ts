import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../../src/formats/url.js';
import { gemtext, plain } from '../../support/sites.js';
import { base32, day, hashOf, members, record, response, SITE, testArchive } from './support.js';

const robots = (at: number, rules: string, url = '/robots.txt') => response(url, at, plain(rules));
const page = (url: string, number: number, text = 'text') => response(url, day(number), gemtext(text));
const NO_ARCHIVER = 'User-agent: archiver\nDisallow: /private\n';

describe('the files of other archivers', () => {
  it("reads Kennedy's: hex digests of the body, certificates, and truncated records", async () => {
    const archive = testArchive();
    const fields = {
      'WARC-Date': '2024-01-02T12:00:00.1234567Z',
      'WARC-Block-Digest': `sha256:${hashOf('sha256', gemtext('half')).toString('hex')}`,
      'WARC-Payload-Digest': `sha256:${hashOf('sha256', 'half').toString('hex')}`,
      'WARC-Truncated': 'length',
    };
    const report = await archive.import(
      ...members([
        record({ 'WARC-Type': 'warcinfo' }, 'software: Kennedy\r\n'),
        response('/p', day(2), `${SITE}/p\r\n`, { 'WARC-Type': 'request' }),
        response('gemini://EXAMPLE.org:1965/p', day(2), gemtext('half'), fields),
        response('/p', day(2), '-----BEGIN CERTIFICATE-----', { 'WARC-Type': 'metadata' }),
      ]),
    );
    expect(report).toMatchObject({ added: 1, damage: [] });
    expect(archive.history('/p')).toMatchObject([{ capturedAt: day(2) + 123, incomplete: 'size', imported: true }]);
  });

  it("reads mozz-archiver's Base32 digest of the whole reply, WARC 1.0, and resources", async () => {
    const archive = testArchive();
    const fields = {
      'WARC-Type': 'response',
      'WARC-Target-URI': `<${SITE}>`,
      'WARC-Date': '2020-09-17T16:39:20Z',
      'WARC-Payload-Digest': `sha1:${base32(hashOf('sha1', plain('fortune')))}`,
    };
    const resource = response('/r', day(1), '# Bare', { 'WARC-Type': 'resource', 'Content-Type': 'text/gemini' });
    await archive.import(record(fields, plain('fortune'), '1.0'), resource);
    expect(archive.copy('/').page).toMatchObject({ kind: 'text', text: 'fortune' });
    expect(archive.copy('/r').page).toMatchObject({ kind: 'gemtext', text: '# Bare' });
  });

  it('resolves revisits from later in the file, from another URL, and from the archive', async () => {
    const archive = testArchive();
    const digest = { 'WARC-Payload-Digest': `sha1:${base32(hashOf('sha1', 'same'))}` };
    const revisit = (url: string, number: number) =>
      response(url, day(number), '', { 'WARC-Type': 'revisit', ...digest });
    await archive.import(revisit('/p', 3), revisit('/twin', 2), response('/p', day(1), gemtext('same'), digest));
    const report = await archive.import(revisit('/p', 7), revisit('/unknown', 7));
    expect([archive.story('/p'), archive.story('/twin')]).toEqual([[['same', 1, 7]], [['same', 2, 2]]]);
    expect(report.skipped.no_original).toBe(1);
  });

  it('counts what it leaves out, and names each damaged record', async () => {
    const archive = testArchive({ PORCHLIGHT_ARCHIVE_MAX_SIZE: '1024' });
    const report = await archive.import(
      response('/bad', day(1), 'HTTP/1.1 200 OK\r\n\r\n'),
      response('/undated', day(1), gemtext('x'), { 'WARC-Date': 'yesterday' }),
      response('/future', Date.now() + 1e10, gemtext('x')),
      response('/forged', day(1), gemtext('x'), { 'WARC-Payload-Digest': `sha1:${base32(hashOf('sha1', 'y'))}` }),
      response('gemini://bad host/\x1b', day(1), gemtext('x')),
      response('https://example.org/', day(1), 'HTTP/1.1 200 OK\r\n\r\n'),
      page('/big', 1, 'x'.repeat(1025)),
      response('/busy', day(1), '44 10\r\n'),
      page('/ask?my%20secret', 1),
      response('/ask', day(2), '11 Password\r\n'),
      page('/list?page=2', 1),
    );
    expect(report).toMatchObject({ added: 1, skipped: { damaged: 5, other_protocol: 1, too_large: 1, not_a_page: 3 } });
    expect(report.damage.map(({ record: number }) => number)).toEqual([1, 2, 3, 4, 5]);
    expect([...archive.library.captures.urls('')]).toEqual([`${SITE}/list?page=2`]);
  });

  it.each(['', 'Dear diary', '\x1f\x8b\x08 no'])('refuses %j as no WARC file', async (text) => {
    await expect(testArchive().import(Buffer.from(text, 'latin1'))).rejects.toMatchObject({ code: 'INVALID_WARC' });
  });
});

describe('history', () => {
  it('is the same in any order of records, and after a second run', async () => {
    const records = [...'aabaccab'].map((text, index) => page('/p', index + 1, text));
    const expected = [
      ['a', 1, 2],
      ['b', 3, 3],
      ['a', 4, 4],
      ['c', 5, 6],
      ['a', 7, 7],
      ['b', 8, 8],
    ];
    for (const shuffled of fc.sample(fc.shuffledSubarray(records, { minLength: 8 }), { seed: 6, numRuns: 5 })) {
      const archive = testArchive();
      await archive.import(...shuffled);
      expect(await archive.import(...records)).toMatchObject({ added: 0, unchanged: 8 });
      expect(archive.story('/p')).toEqual(expected);
    }
  });

  it('takes older captures in before and between those that were saved', async () => {
    const archive = testArchive();
    archive.keep('/p', gemtext('live'), day(5));
    archive.keep('/p', gemtext('live'), day(9));
    await archive.import(page('/p', 1, 'old'), page('/p', 7, 'between'));
    expect(archive.story('/p')).toEqual([
      ['old', 1, 1],
      ['live', 5, 5],
      ['between', 7, 7],
      ['live', 9, 9],
    ]);
    expect(archive.history('/p').map(({ imported }) => imported)).toEqual([true, false, true, false]);
  });

  it('keeps answers that share one date, once', async () => {
    const archive = testArchive();
    for (const _run of [1, 2]) await archive.import(...[...'abac'].map((text) => page('/p', 1, text)));
    expect(archive.story('/p').map(([text]) => text)).toEqual(['a', 'b', 'c']);
  });
});

describe('consent', () => {
  it('obeys a robots.txt that comes after the pages that it bars, and keeps it for later', async () => {
    const archive = testArchive();
    const rules = `${NO_ARCHIVER}\nUser-agent: GPTBot\nDisallow: /\n`;
    const report = await archive.import(page('/private/a', 1, 'secret'), page('/open', 1), robots(day(2), rules));
    expect(report).toMatchObject({ robots_files: 1, skipped: { barred: 1 } });
    expect(archive.history('/private/a')).toEqual([]);
    expect(archive.copy('/open').capture.imported).toBe(true);
    expect(() => archive.copy('/open', { audience: 'model' })).toThrow(/robots.txt/);
  });

  it('drops what was taken while a no stood, and keeps what came after it was lifted', async () => {
    const archive = testArchive();
    const lifted = response('/robots.txt', day(4), '51 No\r\n');
    await archive.import(
      page('/private', 5, 'after'),
      lifted,
      page('/private', 3, 'during'),
      robots(day(2), NO_ARCHIVER),
    );
    expect(archive.story('/private')).toEqual([['after', 5, 5]]);
  });

  it('obeys a robots.txt whose charset label is wrong', async () => {
    const mislabelled = response('/robots.txt', day(1), `20 text/plain; charset=utf-16\r\n${NO_ARCHIVER}`);
    const report = await testArchive().import(mislabelled, page('/private', 2));
    expect(report).toMatchObject({ robots_files: 1, skipped: { barred: 1 } });
  });

  it('obeys the rules already known and the forgotten list, whatever the file says', async () => {
    const archive = testArchive();
    archive.rules(NO_ARCHIVER, day(1));
    const dropped = { url: parseUrl(`${SITE}/dropped`), withOtherNames: true };
    archive.library.write(() => archive.library.forgotten.add(dropped, day(1)));
    const report = await archive.import(
      robots(day(2), 'User-agent: *\nDisallow:\n'),
      page('/private', 3),
      page('/dropped', 3),
    );
    expect(report.skipped).toMatchObject({ barred: 1, forgotten: 1 });
  });

  it('obeys an old no in the file though the known rules are newer', async () => {
    const archive = testArchive();
    archive.rules('', day(9));
    expect((await archive.import(robots(day(1), NO_ARCHIVER), page('/private', 2))).skipped.barred).toBe(1);
  });

  it('deletes what an earlier import brought when a later one has a no or a 52', async () => {
    const archive = testArchive();
    await archive.import(page('/private', 1), page('/gone', 1));
    await archive.import(
      robots(day(2), NO_ARCHIVER),
      response('/gone', day(3), '52 Gone\r\n'),
      page('/gone', 2, 'new'),
    );
    expect([archive.history('/private'), archive.history('/gone')]).toEqual([[], []]);
  });

  it.each([
    ["a user's folder", '/~kim/private', [robots(day(1), NO_ARCHIVER, '/~kim/robots.txt')]],
    [
      'a redirect',
      '/private',
      [response('/robots.txt', day(1), '31 /rules\r\n'), robots(day(1), NO_ARCHIVER, '/rules')],
    ],
    ['a later failure', '/private', [robots(day(1), NO_ARCHIVER), response('/robots.txt', day(2), '41 Down\r\n')]],
    ['a damaged record', '/private', [response('/robots.txt', day(1), plain(NO_ARCHIVER), { 'Content-Length': 20 })]],
    [
      'a record lost after the request for it',
      '/private',
      [response('/robots.txt', day(1), '', { 'WARC-Type': 'request' }), Buffer.from('\x1f\x07 noise')],
    ],
    [
      'a busy Gopher server',
      'gopher://example.org/0/private',
      [
        response('gopher://example.org/0robots.txt', day(1), NO_ARCHIVER),
        response('gopher://example.org/0robots.txt', day(2), '3Too many requests\t\terror.host\t1\r\n.\r\n'),
      ],
    ],
    [
      "Gopher's two selectors",
      'gopher://example.org/0/private',
      [
        response('gopher://example.org/0robots.txt', day(1), NO_ARCHIVER),
        response('gopher://example.org/0/robots.txt', day(2), '3No\t\terror.host\t1\r\n.\r\n'),
      ],
    ],
  ])('finds the no despite %s', async (_, url, records) => {
    const archive = testArchive();
    expect((await archive.import(...records, page(url, 3))).skipped.barred).toBe(1);
    expect(archive.history(url)).toEqual([]);
  });
});

describe('a robots.txt in the file is read as the gate would read it', () => {
  const page = response('/p', day(2), gemtext('a'));
  const no = 'User-agent: archiver\nDisallow: /\n';
  const robots = (reply: string, at = day(2), fields = {}) => response('/robots.txt', at, reply, fields);
  const cut = { 'WARC-Truncated': 'disconnect' };

  it.each([
    ['asked for with a query', [response('/robots.txt?kennedy-crawler', day(2), plain(no))], 0],
    ['a temporary failure', [robots('41 Busy\r\n')], 0],
    ['slow down', [robots('44 60\r\n')], 0],
    ['cut short before its rules', [robots(plain('User-agent: arch'), day(2), cut)], 0],
    ['a redirect that the file does not follow', [robots('30 /rules\r\n')], 0],
    ['a failure after an old yes', [robots(plain('Disallow:'), day(1)), robots('40\r\n')], 0],
    ['a failure after the capture', [robots(plain('Disallow:'), day(1)), robots('40\r\n', day(3))], 1],
    ['a failure, then a yes', [robots('40\r\n', day(1)), robots(plain('Disallow:'))], 1],
    ['a lasting failure', [robots('59\r\n')], 1],
  ])('%s', async (_, records, kept) => {
    const archive = testArchive();
    await archive.import(page, ...records);
    expect(archive.history('/p')).toHaveLength(kept);
  });

  it.each([robots('41 Busy\r\n'), robots(plain(no), day(2), cut)])(
    'that could not be read is no yes for the next file either',
    async (record) => {
      const archive = testArchive();
      await archive.import(record);
      await archive.import(page);
      expect(archive.history('/p')).toEqual([]);
      await archive.import(robots(plain('Disallow:'), day(3)), response('/p', day(3), gemtext('a')));
      expect(archive.history('/p')).toHaveLength(1);
    },
  );

  it('that is cut short deletes what its first part bars', async () => {
    const archive = testArchive();
    await archive.import(page);
    await archive.import(robots(plain(no), day(3), cut));
    expect(archive.history('/p')).toEqual([]);
  });

  it('that later goes missing still hides what was captured under it', async () => {
    const archive = testArchive();
    const records = [robots(plain('User-agent: GPTBot\nDisallow: /\n')), robots('51\r\n', day(3))];
    await archive.import(page, response('/later', day(4), gemtext('b')), ...records);
    expect(() => archive.copy('/p', { audience: 'model' })).toThrow(/robots.txt/);
    expect(archive.copy('/later', { audience: 'model' }).page).toMatchObject({ text: 'b' });
  });
});

describe('WARC 1.1', () => {
  const first = response('/p', day(1), gemtext('one '), { 'WARC-Record-ID': '<urn:a>', 'WARC-Segment-Number': 1 });
  const rest = (number: number, text: string, total?: number) =>
    record(
      {
        'WARC-Type': 'continuation',
        'WARC-Segment-Origin-ID': '<urn:a>',
        'WARC-Segment-Number': number,
        'WARC-Segment-Total-Length': total,
      },
      text,
    );
  const total = gemtext('one two three').length;

  it.each([
    [[rest(2, 'two '), response('/q', day(1), gemtext('q')), rest(3, 'three', total)], 'one two three', null],
    [[rest(3, 'three', total)], 'one ', 'disconnect'],
  ])('a segmented record is joined, or marked as cut short', async (others, text, incomplete) => {
    const archive = testArchive();
    await archive.import(first, ...others);
    expect(archive.copy('/p').page).toMatchObject({ text, incomplete });
  });

  it.each([
    { 'WARC-Payload-Digest': `sha256:${hashOf('sha256', 'same').toString('hex')}` },
    { 'WARC-Payload-Digest': `sha1:${base32(hashOf('sha1', 'same'))}`, 'WARC-Refers-To-Target-URI': `${SITE}/first` },
  ])('a revisit finds its original at another URL in the archive', async (fields) => {
    const archive = testArchive();
    await archive.import(response('/first', day(1), gemtext('same')));
    await archive.import(response('/second', day(2), gemtext(''), { 'WARC-Type': 'revisit', ...fields }));
    expect(archive.story('/second')).toEqual([['same', 2, 2]]);
  });

  it.each(['2016', '2016-01', '2016-01-01'])('a date may be as short as %s', async (date) => {
    const archive = testArchive();
    await archive.import(response('/p', 0, gemtext('a'), { 'WARC-Date': date }));
    expect(archive.history('/p')).toMatchObject([{ capturedAt: Date.UTC(2016, 0, 1) }]);
  });

  it('an exported revisit says that its block is truncated', () => {
    const archive = testArchive();
    for (const at of [day(1), day(2)]) archive.keep('/p', gemtext('a'), at);
    expect(String(archive.export()).split('WARC-Type: revisit')[1]).toContain('WARC-Truncated: length');
  });
});
