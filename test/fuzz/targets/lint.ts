import { insertionBetween, repetitionIn } from '../../../src/crawl/traps/growth.js';
import { probeUrls } from '../../../src/crawl/traps/probe-urls.js';
import { parseAgateMeta } from '../../../src/formats/agate-meta.js';
import { decodeText } from '../../../src/formats/charset.js';
import { mapSyntaxOf } from '../../../src/formats/file-types.js';
import { parseRobots } from '../../../src/formats/robots.js';
import { parseUrl, tryParseUrl } from '../../../src/formats/url.js';
import { documentOf } from '../../../src/lint/document.js';
import { documentOfFile } from '../../../src/lint/folder/files.js';
import { asMap } from '../../../src/lint/folder/maps.js';
import { LintRun } from '../../../src/lint/lint-run.js';
import { Site } from '../../../src/lint/site.js';
import { readPage } from '../../../src/page/page.js';
import type { FuzzTarget } from '../target.js';

/** A large page is measured as a page alone, since robots.txt has a smaller limit and a target of its own. */
const LARGEST_STAND_IN = 16_384;

/** Every rule sees the input as the file at this URL, and as the site's robots.txt and well-known files too. */
function linted(href: string, ...samples: string[]): FuzzTarget {
  const url = parseUrl(href);
  return {
    name: `lint ${url.path}`,
    samples,
    parse(body) {
      const run = new LintRun(new Site(url, href, 0), {});
      const document =
        url.scheme === 'gemini'
          ? documentOfFile(href, url, { body, isCut: false })
          : documentOf(href, readPage({ url, header: null, body, incomplete: null }), body, null);
      const { text } = decodeText(body);
      const syntax = mapSyntaxOf(url.path);
      run.read(syntax ? asMap(document, syntax) : document);
      if (body.length > LARGEST_STAND_IN && !url.path.endsWith('.txt')) return run.finish();
      run.site.wellKnown.set('security.txt', document).set('caps.txt', document);
      run.site.robots.push({ at: href, folder: '/', text, groups: parseRobots(text), body, reply: null });
      return run.finish();
    },
  };
}

export const targets: FuzzTarget[] = [
  linted('gemini://h/a.gmi', '# A\n=> /a/1/like?x 2026-01-01 B\n=> gemini://u@h/é\n```\n/\\\n\\/\n```\n[a](/b)\n'),
  linted(
    'gemini://h/robots.txt',
    'Disallow: x*\nUser-agent: a, b\n\nDisalow /a/ /b\nAllow: /a/b\nDisallow: /search/\n',
  ),
  linted(
    'gemini://h/security.txt',
    '-----BEGIN PGP SIGNED MESSAGE-----\n\nContact: a@b\nExpires: 2020-01-01T00:00:00Z\n',
  ),
  linted(
    'gemini://h/atom.xml',
    '<feed xmlns="x"><entry><id>1</id><updated>2021-03-04 05:06</updated><link href="/a"/></entry></feed>',
    '<rss><channel><item><pubDate>04 Mar 2021</pubDate></item></channel></rss>',
  ),
  linted('gemini://h/search-index.gmi', '# T\n=> /a words\n=> gemini://other/\n'),
  linted('gemini://h/gophermap', '!T\n1A\t../a?b\n0About /a\nhW\tURL:x\n1B\t/\th\t70\n*\n'),
  linted('gemini://h/index.gph', 'Hi\n[1|A \\| B|/a|server|port]\n[i|x]\nt[0|a|b]\n'),
  linted('gemini://h/b.gmi', '---\ntitle: "A"\n---\n<pre>`a` <a href="b">c</a>\n'),
  {
    name: '.meta',
    samples: ['# A\n**/*.gmi: ;lang=de\nold (1).gmi: 31 /a\n[a-c]?: text/plain;charset=utf-8\n'],
    parse: (input) => parseAgateMeta(input.toString()).rules.map(({ matches }) => matches('log/a.gmi')),
  },
  linted('gopher://h/1/menu', 'iA\t\th\t1\r\n1B\t/cgi-bin/b\th\t70\r\nhW\tURL:gopher://h/\th\t70\r\n.\r\n'),
  {
    name: 'trap shapes',
    samples: ['/a/a/2026/mar/3?s=9f2c41d7 /a/a/2026/apr/4?s=0a1b2c3d', '/n/1 /n/2'],
    parse(input) {
      const [from, to] = input
        .toString()
        .split(' ', 2)
        .map((path) => tryParseUrl(`gemini://h/${path}`)?.href);
      return from && to && [probeUrls(from, to), insertionBetween(from, to), repetitionIn(to)];
    },
  },
];
