import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { folderOfIndex, formatIndexEntry, isUnderFolder, uniqueWords } from '../../src/formats/self-index.js';
import { SelfIndexReader } from '../../src/formats/self-index-reader.js';
import { parseUrl } from '../../src/formats/url.js';

function read(file: string | Buffer, chunkSize = 100_000) {
  const bytes = Buffer.from(file);
  const reader = new SelfIndexReader(() => {
    const pieces: string[] = [];
    return { pieces, add: (piece: string) => void pieces.push(piece) };
  });
  const entries = [];
  for (let at = 0; at < bytes.length; at += chunkSize) entries.push(...reader.take(bytes.subarray(at, at + chunkSize)));
  return [...entries, ...reader.end()].map(({ target, title, words }) => [
    target,
    title,
    words.pieces.join(' ').trim().replace(/\s+/g, ' '),
  ]);
}

describe('reading', () => {
  const clean = '# Café\n=> a.gmi crème brûlée\n=> b.gmi Two\n';
  it.each([
    ['clean', clean],
    ['with CRLF', clean.replaceAll('\n', '\r\n')],
    ['with a BOM', `\ufeff${clean}`],
    ['with trailing space and no last line end', clean.replaceAll('\n', ' \t\n').slice(0, -1)],
    ['in UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['in big-endian UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
    ['in Windows-1252', Buffer.from(clean, 'latin1')],
  ])('takes a file %s', (_, file) => {
    for (const chunkSize of [1, 1000]) {
      expect(read(file, chunkSize)).toEqual([
        ['a.gmi', 'Café', 'crème brûlée'],
        ['b.gmi', null, 'Two'],
      ]);
    }
  });

  it('takes a title only from a top heading directly above, and ignores other lines', () => {
    const file = '# Far\n\n=> a\n## Minor\n=> b x\ntext\n=>\n```\n=> c\n```\n#Near\x1b\n=>\td\ty\n';
    expect(read(file)).toEqual([
      ['a', null, ''],
      ['b', null, 'x'],
      ['d', 'Near', 'y'],
    ]);
  });

  it('takes a summary only from a quote directly below, and cuts a long one', () => {
    const file = `> none\n=> a x\r\n> First.\r\n> Second.\n=> b\n\n> Far.\n=> c\n>${'long '.repeat(40_000)}\n=> d\n>Last\x1b`;
    const reader = new SelfIndexReader(() => new Set<string>());
    const entries = [...reader.take(Buffer.from(file)), ...reader.end()];
    expect(entries.map(({ summary }) => summary)).toEqual(['First.', null, `${'long '.repeat(60).trim()}…`, 'Last']);
    expect(entries.map(({ words }) => [...words].join())).toEqual(['x', '', '', '']);
  });

  it('takes fields only from the lines directly below an entry, and the first of each', () => {
    const file = [
      '* published: 2001-01-01',
      '=> a\n> Pears.\n* mood: calm\n* Published:  2026-03-01 \r\n* published: 2026-04-01',
      '# Log\n=> b\n* feed: atom\n* last-posts: 2026-01-01 2026-02-01T09:30:00+01:00\n> Too late.',
      '=> c\n\n* published: 2026-05-01',
      '=> d\n* published: 2026-02-30\n* feed: menu',
    ].join('\n');
    const reader = new SelfIndexReader(() => new Set<string>());
    const entries = [...Buffer.from(file)].flatMap((byte) => reader.take(Buffer.of(byte)));
    const plain = { title: null, summary: null };
    expect([...entries, ...reader.end()].map(({ words, ...entry }) => entry)).toEqual([
      { ...plain, target: 'a', summary: 'Pears.', published: Date.UTC(2026, 2, 1, 12) },
      {
        ...plain,
        target: 'b',
        title: 'Log',
        feed: 'atom',
        lastPosts: [Date.UTC(2026, 1, 1, 8, 30), Date.UTC(2026, 0, 1, 12)],
      },
      { ...plain, target: 'c' },
      { ...plain, target: 'd', feed: 'menu', badField: 'published: 2026-02-30' },
    ]);
  });

  it('splits a very long line only between words, or between characters where there is no space', () => {
    const words = Array.from({ length: 40_000 }, (_, number) => `é${number}`).join(' ');
    expect(read(`=> a ${words}\n=> b next`, 7001).map(([, , text]) => text)).toEqual([words, 'next']);
    expect(read(`=> a ${'梨'.repeat(50_000)}`)[0][2].replaceAll(' ', '')).toBe('梨'.repeat(50_000));
  });

  it('gives back what was written, however the bytes arrive', () => {
    const page = fc.record({ title: fc.string({ unit: 'binary' }), text: fc.string({ unit: 'grapheme' }) });
    const property = fc.property(fc.array(page), fc.integer({ min: 1, max: 40 }), (pages, chunkSize) => {
      const entries = pages.map(({ title, text }, number) =>
        formatIndexEntry({ url: `p${number}`, title, words: uniqueWords(text) }),
      );
      const found = read(entries.join(''), chunkSize);
      expect(found).toEqual(read(entries.join('')));
      expect(found.map(([target, , words]) => `=> ${target} ${words}`.trim())).toEqual(
        entries.map((entry) => entry.split('\n').at(-2)),
      );
    });
    fc.assert(property, { seed: 5 });
  });
});

it('writes unique words, in lower case and in order', () => {
  const entry = formatIndexEntry({
    url: 'a',
    title: 'Two\nlines',
    summary: 'No\n=> link',
    words: uniqueWords("Don't, DON'T use C++ (or c#)! Cafe\u0301 café"),
  });
  expect(entry).toBe("# Two lines\n=> a c# c++ café don't or use\n> No => link\n");
});

it('writes fields below the summary, where readers that do not know them skip them', () => {
  const dates = {
    published: Date.UTC(2026, 2, 1, 12),
    lastPosts: [Date.UTC(2026, 1, 1, 8, 30), Date.UTC(2026, 0, 1, 12)],
  };
  expect(formatIndexEntry({ url: 'a', title: 'Log', summary: 'Pears.', words: 'log', feed: 'gemtext', ...dates })).toBe(
    '# Log\n=> a log\n> Pears.\n* published: 2026-03-01\n* feed: gemtext\n* last-posts: 2026-02-01T08:30:00+00:00 2026-01-01\n',
  );
});

describe('the folder that an index speaks for', () => {
  it.each([
    ['gemini://h/i.gz', '/'],
    ['gemini://h/~ash/log/i.gz', '/~ash/log/'],
    ['gemini://h/~ash', '/~ash/'],
    ['gopher://h/9i.gz', '/'],
    ['gopher://h/9~ash/i.gz', '/~ash/'],
    ['gemini://h/echo?i.gz', null],
    ['gemini://h/~ash/cgi/..%2F..%2Fi.gz', null],
    ['gopher://h/9/~ash/../i.gz', null],
    ['gopher://h/9/echo?i.gz', null],
  ])('of %s is %s', (url, folder) => expect(folderOfIndex(parseUrl(url))).toBe(folder));

  it.each([
    ['gemini://h/~ash/a', true],
    ['gemini://H:1965/%7Eash', true],
    ['gemini://h/~ashley/a', false],
    ['gemini://h/~ash/..%2F~elm/a', false],
    ['gemini://h/~elm/..%2F~ash/a', false],
    ['gemini://h:1966/~ash/a', false],
    ['gopher://h/0/~ash/a', false],
  ])('/~ash/ holds %s: %s', (url, holds) => expect(isUnderFolder('gemini://h', '/~ash/', parseUrl(url))).toBe(holds));
});
