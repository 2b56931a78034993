import { describe, expect, it } from 'vitest';
import { gemtext } from '../../support/sites.js';
import { day, SITE, testArchive } from './support.js';

describe('versions', () => {
  it('moves last_seen_at for an unchanged page, and adds a version for each change', () => {
    const { keep, story, bodies } = testArchive();
    const outcomes = ['a', 'a', 'b', 'a'].map((text, index) => keep('/p', gemtext(text), day(index + 1)));
    expect(outcomes).toEqual(['added', 'unchanged', 'added', 'added']);
    expect(story('/p')).toEqual([
      ['a', 1, 2],
      ['b', 3, 3],
      ['a', 4, 4],
    ]);
    expect(bodies()).toBe(2);
  });

  it('records redirects and disappearances, whatever the wording of a 51', () => {
    const { keep, story } = testArchive();
    const replies = [gemtext('a'), '31 /new\r\n', '51 Request 1\r\n', '51 Request 2\r\n', gemtext('')];
    for (const [index, sent] of replies.entries()) keep('/p', sent, day(index + 1));
    expect(story('/p')).toEqual([
      ['a', 1, 1],
      [31, 2, 2],
      [51, 3, 4],
      ['', 5, 5],
    ]);
  });

  it.each([
    ['a prompt', '/p', '10 Name?\r\n', null],
    ['a temporary failure', '/p', '41 Later\r\n', null],
    ['a request for an identity', '/p', '60 Who?\r\n', null],
    ['a page that never existed', '/p', '51 No\r\n', null],
    ['a broken download', '/p', gemtext('ha'), 'disconnect'],
    ['a Gopher search', 'gopher://example.org/7/find%09word', 'iHit\t\t\t\r\n.\r\n', null],
  ])('does not keep %s', (_, url, sent, incomplete) => {
    const { keep, bodies } = testArchive();
    expect([keep(url, sent, day(1), 'version', incomplete), bodies()]).toEqual(['ignored', 0]);
  });

  it('keeps a Gopher text whose closing dot came before the connection broke', () => {
    const { keep, history } = testArchive();
    keep('gopher://example.org/0/a', 'text\r\n.\r\n', day(1), 'version', 'disconnect');
    expect(history('gopher://example.org/0/a')).toMatchObject([{ incomplete: null, status: null, isVersion: true }]);
  });

  it('keeps the order of events when the clock is set back', () => {
    const { keep, copy } = testArchive();
    keep('/p', gemtext('first'), day(5));
    keep('/p', gemtext('second'), day(1));
    expect(copy('/p').page).toMatchObject({ text: 'second' });
  });
});

describe('cached copies', () => {
  it('keeps the latest only, and never touches a version', () => {
    const { keep, story, bodies } = testArchive();
    keep('/p', gemtext('saved'), day(1));
    keep('/p', gemtext('crawled'), day(2), 'copy');
    keep('/p', gemtext('crawled again'), day(3), 'copy');
    expect([story('/p'), bodies()]).toEqual([
      [
        ['saved', 1, 1],
        ['crawled again', 3, 3],
      ],
      2,
    ]);
  });

  it('makes a version of a copy that is saved', () => {
    const { keep, story } = testArchive();
    keep('/p', gemtext('a'), day(1), 'copy');
    keep('/p', gemtext('a'), day(2));
    keep('/p', gemtext('b'), day(3), 'copy');
    expect(story('/p')).toEqual([
      ['a', 1, 2],
      ['b', 3, 3],
    ]);
  });

  it('leaves the last text through a temporary redirect, but not a permanent one', () => {
    const { keep, story } = testArchive();
    for (const [index, sent] of [gemtext('a'), '30 /x\r\n', '30 /y\r\n'].entries())
      keep('/p', sent, day(index + 1), 'copy');
    expect(story('/p').map(([what]) => what)).toEqual(['a', 30]);
    keep('/p', '31 /y\r\n', day(4), 'copy');
    expect(story('/p')).toEqual([[31, 4, 4]]);
  });

  it('leaves the last text of a page that vanished', () => {
    const { keep, story } = testArchive();
    keep('/p', gemtext('a'), day(1), 'copy');
    keep('/p', '51 No\r\n', day(2), 'copy');
    expect(story('/p')).toEqual([
      ['a', 1, 1],
      [51, 2, 2],
    ]);
  });
});

describe('the store', () => {
  it('holds a body once, compressed, until the last capture of it is deleted', () => {
    const { keep, library, bodies } = testArchive();
    for (const url of ['/a/1', '/a/2', '/b']) keep(url, gemtext('quince '.repeat(1000)), day(1));
    expect(library.database.get<{ bytes: number }>('SELECT sum(length(data)) AS bytes FROM bodies').bytes).toBeLessThan(
      100,
    );
    expect(library.write(() => library.captures.delete({ prefix: `${SITE}/a/` }))).toEqual({
      pages: 2,
      captures: 2,
      bytes: 14_000,
    });
    expect(bodies()).toBe(1);
    library.write(() => library.captures.delete({ url: `${SITE}/b` }));
    expect(bodies()).toBe(0);
  });

  it('tells apart sites whose names begin alike, and lists more URLs than one batch', () => {
    const { keep, library } = testArchive();
    const others = [`${SITE}.uk`, `${SITE}:1966`, 'gopher://example.org'];
    for (const origin of others) keep(`${origin}/`, gemtext('x'), day(1));
    library.database.transaction(() => {
      for (let page = 0; page < 1100; page++) keep(`/${page}`, gemtext('x'), day(1));
    });
    expect([...library.captures.origins()].sort()).toEqual([SITE, ...others].sort());
    expect(new Set(library.captures.urls(`${SITE}/`)).size).toBe(1100);
    library.write(() => library.captures.delete({ prefix: `${SITE}/` }));
    expect(library.captures.count({ prefix: '' }).pages).toBe(3);
  });

  it('refuses to show a body that has rotted on disk', () => {
    const { keep, library, copy } = testArchive();
    keep('/p', gemtext('ab'), day(1));
    library.write(() => library.database.run("UPDATE bodies SET data = x'6163'"));
    expect(() => copy('/p')).toThrow(expect.objectContaining({ code: 'STORE_DAMAGED' }));
  });
});
