import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../../src/formats/url.js';
import { unifiedDiff } from '../../../src/library/archive/diff.js';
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
