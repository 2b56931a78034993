import { parseFeedList } from '../../../src/formats/feed-list.js';
import { findPostDate } from '../../../src/formats/feed-post.js';
import { parseUrl } from '../../../src/formats/url.js';
import { feedOf } from '../../../src/page/feed.js';
import { readPage } from '../../../src/page/page.js';
import { logOf } from '../../../src/reader/following/log.js';
import { readingOf } from '../../../src/reader/following/reading.js';
import { linksOn, logLinksAmong, yearLinksAmong } from '../../../src/reader/log-links.js';
import type { FuzzTarget } from '../target.js';

const url = parseUrl('gemini://h/log/');

function follow(body: Buffer): unknown {
  const page = readPage({ url, header: { status: 20, meta: 'text/gemini' }, body, incomplete: null });
  const links = linksOn(page);
  const feed = feedOf(page);
  const own = { address: url, page, links, feed };
  const log = logOf({ own, years: { pages: [], solePageFrom: () => undefined } });
  const found = { site: url, logs: [log], failed: [], visited: { read: [], tried: [], listed: [] } };
  return [logLinksAmong(links), yearLinksAmong(links), readingOf(found, 0, 0)];
}

export const targets: FuzzTarget[] = [
  {
    name: 'followed page',
    samples: [
      '# Ash\n## Tue 5 Mar 2024 10:00 pm CET\nPruned.\n=> ../gemlog/ My log\n',
      '=> 2018-01-08_A.gmi 2018-01-08_A.gmi   2 KiB   Dec 26 2026\n=> b/ b/   Dec 26 2026\n',
      '## 2024\n=> a Mar 5 Pears\n03/04/2024\n=> 2024/ 2024\n=> 2024/05-may/\n',
    ],
    parse: follow,
  },
  {
    name: "post's date",
    samples: ['20241221-1230-pears', '5. März 2024', '2024年3月5日'],
    parse: (input) => findPostDate(String(input)),
  },
  {
    name: 'list of feeds',
    samples: [
      '<opml><body><outline xmlUrl="gemini://h/"/></body></opml>',
      '=> gemini://h/ A\n* gopher://h/\n"exec:gemget gemini://h/ -o -"\n',
      '[1]\nurl = "gemini://h/"\ntags = ".subscribed"\n',
      '{"feeds":{"gemini://h/":{}},"pages":{}}',
    ],
    parse: (input) => parseFeedList(String(input)),
  },
];
