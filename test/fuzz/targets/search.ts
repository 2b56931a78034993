import { parseUrl } from '../../../src/formats/url.js';
import { readCopy, readResults } from '../../../src/library/remote/format.js';
import { crawledEntry } from '../../../src/library/search/crawled-entry.js';
import { parseQuery } from '../../../src/library/search/query.js';
import { snippetMaker } from '../../../src/library/search/snippet.js';
import { WordBag } from '../../../src/library/search/word-bag.js';
import { readPage, type TextPage } from '../../../src/page/page.js';
import type { Reply } from '../../../src/page/reply.js';
import type { FuzzTarget } from '../target.js';

const PROSE = "Don't boil the crème brûlée in C++.\n東京都でジャムを作った。";
const snippetOf = snippetMaker(parseQuery('"the creme" boiling 東京'));

function indexedAs(meta: string) {
  const url = parseUrl('gemini://example.org/');
  return (body: Buffer) => {
    const page = readPage({ url, header: { status: 20, meta }, body, incomplete: null } as Reply) as TextPage;
    return crawledEntry(page, 0);
  };
}

export const targets: FuzzTarget[] = [
  {
    name: 'search query',
    samples: [
      '"quince jelly" -sugar OR fig site:example.org:1966/~ash intitle:"a b" lang:en',
      'the fig NOT after: 2026-03 gemini://a.org/b sort:new',
      PROSE,
    ],
    parse: (input) => parseQuery(String(input)),
  },
  {
    name: "portal's results",
    samples: [
      '# Pages with every word: 2\nDid you mean: fig\n=> gemini://h/ A\n> b\ntype text; crawled 2026-01-02; lacks fig\n',
    ],
    parse: (input) => readResults(String(input), 'fig'),
  },
  {
    name: "portal's copy",
    samples: ['menu', 'type text/plain'].map(
      (type) =>
        `# Archived copy, not the live page\n=> gopher://h/\n\n${type}; captured 2026-01-02\n\n => a\n=> gopher://h/0/a A\n`,
    ),
    parse: (input) => readCopy(String(input), parseUrl('gopher://h/'), null),
  },
  { name: 'word bag', samples: [PROSE], parse: (input) => new WordBag().add(String(input)) },
  { name: 'snippet', samples: [PROSE], parse: (input) => snippetOf(String(input)) },
  { name: 'indexed gemtext', samples: [`# Title\n${PROSE}\n=> a.png 2026-01-02 A\n`], parse: indexedAs('text/gemini') },
  {
    name: 'indexed markup',
    samples: ['<?xml version="1.0"?><feed><title type="text">A &amp; &#233;</title><![CDATA[b]]></feed>'],
    parse: indexedAs('text/xml'),
  },
];
