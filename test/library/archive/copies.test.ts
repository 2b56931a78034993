import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../../src/formats/url.js';
import { unifiedDiff } from '../../../src/library/archive/diff.js';
import { historyResult } from '../../../src/library/archive/history.js';
import { parseMoment } from '../../../src/library/archive/moment.js';
import { describeHistory } from '../../../src/library/archive/results.js';
import { gemtext } from '../../support/sites.js';
import { day, SITE, testArchive } from './support.js';

const failure = (code: string, message = /./) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });

describe('a copy', () => {
  it.each([
    ['2024-01-02', 'two'],
    ['2024-01-03', 'two'],
    ['2024-01-04', 'four'],
    ['2024-01-04T11:59', 'two'],
    ['2024-01-04T12:00:00+00:00', 'four'],
    ['2024-01-04T12:00:00.100Z', 'two'],
    ['2024-01-04 13:00+02:00', 'two'],
  ])('at %s is the one current then', (time, text) => {
    const { keep, copy } = testArchive();
    keep('/p', gemtext('two'), day(2));
    keep('/p', gemtext('four'), day(4) + 500);
    expect(copy('/p', { at: parseMoment(time) }).page).toMatchObject({ text });
  });

  it('can be named by its time in the history, even with two in one second', () => {
    const { keep, copy, history } = testArchive();
    for (const ms of [100, 900, 5300]) keep('/p', gemtext(String(ms)), day(1) + ms);
    const texts = describeHistory(history('/p')).map(({ captured_at }) => copy('/p', { at: parseMoment(captured_at) }));
    expect(texts.map(({ reply }) => String(reply.body))).toEqual(['100', '900', '5300']);
  });

  it('says when the first capture is, or gives it if the nearest will do', () => {
    const { keep, copy } = testArchive();
    keep('/p', gemtext('a'), day(9));
    expect(() => copy('/p', { at: day(1) })).toThrow(failure('NO_COPY', /2024-01-09/));
    expect(copy('/p', { at: day(1), nearest: true }).capture.capturedAt).toBe(day(9));
  });

  it('of a vanished page is its last text, with the date that it went', () => {
    const { keep, copy } = testArchive();
    keep('/p', gemtext('a'), day(1));
    keep('/p', '51 No\r\n', day(3));
    expect(copy('/p')).toMatchObject({ page: { text: 'a' }, missingSince: day(3) });
    expect(copy('/p', { at: day(2) }).missingSince).toBeNull();
  });

  it('follows archived redirects at the same moment, but not round a loop or past a no', () => {
    const { keep, copy, rules } = testArchive();
    keep('/old', '31 new\r\n', day(1));
    keep('/new', gemtext('then'), day(1));
    keep('/new', gemtext('now'), day(5));
    keep('/x', '30 /y\r\n', day(1));
    keep('/y', '30 /x\r\n', day(1));
    rules('User-agent: GPTBot\nDisallow: /new\n');
    expect(copy('/old', { at: day(2) })).toMatchObject({ page: { text: 'then' }, redirectedFrom: { path: '/old' } });
    expect(() => copy('/x')).toThrow(failure('NO_COPY', /redirect/));
    expect(() => copy('/old', { audience: 'model' })).toThrow(failure('NO_COPY'));
  });

  it.each([
    ['ClaudeBot', 'model'],
    ['webproxy', 'web'],
  ])('barred to %s is kept from that audience, with its history and diff', (agent, audience) => {
    const { keep, copy, rules, view } = testArchive();
    keep('/p', gemtext('a'), day(1));
    keep('/p', gemtext('b'), day(2));
    rules(`User-agent: ${agent}\nDisallow: /\n`);
    const url = parseUrl(`${SITE}/p`);
    expect(copy('/p').page).toMatchObject({ text: 'b' });
    expect(() => copy('/p', { audience })).toThrow(failure('BLOCKED_BY_ROBOTS'));
    expect(() => view(audience).diff(url, {})).toThrow(failure('BLOCKED_BY_ROBOTS'));
    expect(view(audience).archive.historyOf(url)).toEqual([]);
  });
});

describe('a diff', () => {
  const diff = ({ view }, url = `${SITE}/p`, times = {}) => unifiedDiff(view().diff(parseUrl(url), times));

  it('compares the last two versions unless told, and passes over a disappearance', () => {
    const archive = testArchive();
    const replies = [gemtext('# T\none\n'), gemtext('# T\ntwo\n'), '51 No\r\n', gemtext('# T\r\nthree\x1b\r\n')];
    for (const [index, sent] of replies.entries()) archive.keep('/p', sent, day(index + 1));
    expect(diff(archive)).toBe(
      `--- ${SITE}/p\t2024-01-02T12:00:00+00:00\n+++ ${SITE}/p\t2024-01-04T12:00:00+00:00\n@@ -1,2 +1,2 @@\n # T\n-two\n+three\n`,
    );
    expect(diff(archive, undefined, { from: day(1) })).toMatch(/-one\n\+three/);
    expect(diff(archive, undefined, { to: day(2) })).toMatch(/-one\n\+two/);
    expect(() => diff(archive, undefined, { to: day(1) })).toThrow(failure('NOTHING_TO_COMPARE'));
  });

  it('follows a redirect as a copy does, and so does the history', () => {
    const archive = testArchive();
    archive.keep('/guide/', gemtext('one\n'), day(1));
    archive.keep('/guide/', gemtext('two\n'), day(2));
    archive.keep('/guide', '31 /guide/\r\n', day(3));
    expect(diff(archive, `${SITE}/guide`)).toBe(diff(archive, `${SITE}/guide/`));
    expect(diff(archive, `${SITE}/guide`, { from: day(1) + 1 })).toMatch(/-one\n\+two/);
    const { captures } = historyResult(archive.view().archive, parseUrl(`${SITE}/guide`));
    expect(captures.map(({ kind, url }) => url ?? kind)).toEqual(['redirect', `${SITE}/guide/`, `${SITE}/guide/`]);
  });

  it('spans a move, and leaves out what the new address said before it', () => {
    const archive = testArchive();
    archive.keep('/new', gemtext('unrelated\n'), day(1));
    archive.keep('/new', gemtext('after\n'), day(2));
    archive.keep('/p', gemtext('before\n'), day(3));
    archive.keep('/p', '31 /new\r\n', day(4));
    expect(diff(archive)).toMatch(/^--- \S+\/p\t.*\n\+\+\+ \S+\/new\t.*\n.*\n-before\n\+after/);
    expect(diff(archive, undefined, { from: day(2), to: day(3) })).toMatch(/-after\n\+before/);
    expect(historyResult(archive.view().archive, parseUrl(`${SITE}/p`)).captures).toHaveLength(3);
  });

  it('goes neither round a loop nor past a no', () => {
    const { keep, rules, view } = testArchive();
    keep('/x', '30 /y\r\n', day(1));
    keep('/y', '30 /x\r\n', day(1));
    keep('/p', '31 /new\r\n', day(1));
    for (const number of [1, 2]) keep('/new', gemtext(`${number}`), day(number));
    rules('User-agent: webproxy\nDisallow: /new\n');
    const lengthOf = (path: string) => historyResult(view('web').archive, parseUrl(SITE + path)).captures.length;
    expect([lengthOf('/x'), lengthOf('/p')]).toEqual([2, 1]);
    expect(() => view('web').diff(parseUrl(`${SITE}/p`), {})).toThrow(failure('NO_COPY', /redirect/));
  });

  it.each([
    ['gopher://example.org/', 'gopher://example.org/1/'],
    ['gopher://example.org/1/', 'gopher://example.org'],
  ])('finds the front page %s as %s too', (kept, asked) => {
    const archive = testArchive();
    for (const number of [1, 2]) archive.keep(kept, `iDay ${number}\t\tx\t1\r\n.\r\n`, day(number));
    expect(diff(archive, asked)).toContain('-Day 1\n+Day 2');
    expect(archive.copy(asked).capture.capturedAt).toBe(day(2));
  });

  it('refuses a version of more than a million lines', () => {
    const archive = testArchive();
    for (const number of [1, 2]) archive.keep('/p', gemtext('\n'.repeat(1_000_000 + number)), day(number));
    expect(() => diff(archive)).toThrow(failure('INVALID_REQUEST', /million lines/));
  });

  it('shows a changed link in a menu, and only names binary versions', () => {
    const archive = testArchive();
    for (const number of [1, 2]) {
      archive.keep('gopher://example.org/', `0Log\t/${number}\texample.org\t70\r\n.\r\n`, day(number));
      archive.keep('/p', `20 image/png\r\n\0${number}`, day(number));
    }
    expect(diff(archive, 'gopher://example.org/')).toContain('+Log\tgopher://example.org:70/0/2');
    expect(diff(archive)).toMatch(/^Binary versions of .* differ\n$/);
  });
});
