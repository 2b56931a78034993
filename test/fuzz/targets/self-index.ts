import { folderOfIndex, formatIndexEntry, uniqueWords } from '../../../src/formats/self-index.js';
import { SelfIndexReader } from '../../../src/formats/self-index-reader.js';
import { parseUrl } from '../../../src/formats/url.js';
import { readPageFile } from '../../../src/library/self-index/file-text.js';
import { IndexWriter } from '../../../src/library/self-index/index-writer.js';
import { chooseSiteName, chooseTitle } from '../../../src/page/text/title.js';
import type { FuzzTarget } from '../target.js';

const INDEX = '# Quince\r\n=> gemini://example.org/a.gmi jelly quince\n> Boil it.\n```\n=> no\n```\n=>\tb 梨\n';

const URL = parseUrl('gopher://example.org/0/log/20260102-pears.txt');
const MAIL =
  'From: Ash\nSubject: Pears\n  and quinces\n\n MMMM  MMX\n===\n  A **title** in  \\__/\nby Ash, 2 May 2026\n\n# [a](b) <b>c</b>\n';

export const targets: FuzzTarget[] = [
  {
    name: 'title and summary',
    samples: [
      MAIL,
      '+++ date = 2026-01-02 title = "A" +++\nB',
      '<?xml version="1.0"?><html><title>&eacute;</title><h1>A</h1><p>B',
      `---\ntitle: "A"\ndate: 2026-01-02\n---\n${MAIL}`,
      '!Hole\n0A.TXT  200  12-10-88  Notes\tA.TXT\n',
    ],
    parse(input) {
      const writer = new IndexWriter();
      for (const kind of ['text', 'gemtext', 'gophermap'] as const) {
        const page = readPageFile(URL, kind, input);
        if (page) writer.add(page, []);
      }
      const sources = {
        url: URL,
        title: String(input),
        titleConfidence: 'guess',
        labels: () => [String(input)],
        subtitle: null,
        namesakes: [],
      } as const;
      return [[...writer.entries()], chooseTitle(sources), chooseSiteName(sources, () => [String(input)])];
    },
  },
  {
    name: 'self-index',
    samples: [
      INDEX,
      '=> a b\n> C\n* published: 2026-01-02\n* feed: atom\n* last-posts: 2026-01-02T03:04Z 2025-01-01\n',
      Buffer.from(`\ufeff${INDEX}`, 'utf16le'),
    ],
    parse(input) {
      const reader = new SelfIndexReader(() => new Set<string>());
      return [reader.take(input), reader.end()];
    },
  },
  {
    name: 'self-index words',
    samples: ["Don't boil C++, café or 梨の木.\n"],
    parse: (input) =>
      formatIndexEntry({ url: 'a', title: String(input), summary: String(input), words: uniqueWords(String(input)) }),
  },
  {
    name: 'self-index URL',
    samples: ['gemini://example.org/~ash/search-index.gmi.gz', 'gopher://example.org/9users/ash/i.gz'],
    parse: (input) => folderOfIndex(parseUrl(String(input))),
  },
];
