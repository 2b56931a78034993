import { folderOfIndex, formatIndexEntry } from '../../../src/formats/self-index.js';
import { SelfIndexReader } from '../../../src/formats/self-index-reader.js';
import { parseUrl } from '../../../src/formats/url.js';
import type { FuzzTarget } from '../target.js';

const INDEX = '# Quince\r\n=> gemini://example.org/a.gmi jelly quince\n> Boil it.\n```\n=> no\n```\n=>\tb 梨\n';

export const targets: FuzzTarget[] = [
  {
    name: 'self-index',
    samples: [INDEX, Buffer.from(`\ufeff${INDEX}`, 'utf16le')],
    parse(input) {
      const reader = new SelfIndexReader(() => new Set<string>());
      return [reader.take(input), reader.end()];
    },
  },
  {
    name: 'self-index words',
    samples: ["Don't boil C++, café or 梨の木.\n"],
    parse: (input) => formatIndexEntry({ url: 'a', title: String(input), text: String(input) }),
  },
  {
    name: 'self-index URL',
    samples: ['gemini://example.org/~ash/search-index.gmi.gz', 'gopher://example.org/9users/ash/i.gz'],
    parse: (input) => folderOfIndex(parseUrl(String(input))),
  },
];
