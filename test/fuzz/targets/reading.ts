import { decodeText } from '../../../src/formats/charset.js';
import { cleanBody } from '../../../src/formats/clean-text.js';
import { parseFeedTime } from '../../../src/formats/feed-dates.js';
import { parseGemtextFeed, parseMenuFeed, parseTwtxt } from '../../../src/formats/feed-lines.js';
import { parseXmlFeed } from '../../../src/formats/feed-xml.js';
import { parseGeminiHeader, statedWaitSeconds } from '../../../src/formats/gemini-header.js';
import { parseGopherMenu } from '../../../src/formats/gopher-menu.js';
import { parseMap } from '../../../src/formats/gophermap.js';
import { parseMediaType } from '../../../src/formats/media-type.js';
import { resolveLink } from '../../../src/formats/resolve-link.js';
import { parseRobots } from '../../../src/formats/robots.js';
import { parseUrl, withDefaultScheme } from '../../../src/formats/url.js';
import { ROLES, refusalOf } from '../../../src/gate/consent.js';
import { readPage } from '../../../src/page/page.js';
import { present } from '../../../src/page/present.js';
import { loadSettings } from '../../../src/settings/settings.js';
import { VIEWS } from '../../../src/settings/table.js';
import { identityFromPem } from '../../../src/trust/identity-pem.js';
import type { FuzzTarget } from '../target.js';

const BASE = parseUrl('gemini://example.org/~ash/log/a.gmi?q');
const GEMTEXT =
  '# Log\r\n=> ../a%20b.gmi 2026-03-01 - Sown 🌱\n* a\n> b\n```sh\n=> c\n```\n=> mailto:a@example.org Guestbook\n';
const TEXT = 'Title\r\n=====\r\n..dot gopher://h/1/a, mailto:a@b.\r\n# Two\r\n.\r\n';
const MENU =
  'iHi\t\tnull.host\t1\r\n0[2026-03-01] Sown (1 Mar 2026)\t/a b\th\t70\t+\r\nhW\tURL:https://h/\th\t70\r\n+M\t/\t::1\t70\r\n.\r\n';
const ATOM =
  '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><feed xml:base="/x/"><title type="html">&lt;b&gt;A &amp; B</title><entry><link href="a"/><updated>2026-03-01T12:00:00Z</updated><title type="xhtml"><p><![CDATA[x]]></p></title></entry><!-- c --></feed>';
const RSS = '<rss><channel><item><link>a</link><pubDate>Thu, 04 Mar 2021 05:06:07 GMT</pubDate></item></channel></rss>';
const BROKEN_ATOM =
  '<feed><entry><link href=a&b rel=\'x"\'><title>1 < 2&nbsp;</p><br><a b="c>]]></title><entry><?x?></feed>';

function inEveryView(reply) {
  const page = readPage(reply);
  const options = { find: null, offset: reply.body.length % 7, maxChars: 50_000, maxItems: 1000 };
  const asked = [...VIEWS.map((view) => ({ view })), { view: 'lines', find: 'a' }, { view: 'lines', maxChars: 9 }];
  return asked.map((each) => present(page, { ...options, ...each }, { info: {}, cached: null }));
}

function geminiReply(input: Buffer) {
  const header = parseGeminiHeader(input);
  return inEveryView({ url: BASE, header, body: input.subarray(header.raw.length), incomplete: null });
}

const gopherReply = (type: string) => (body: Buffer) =>
  inEveryView({ url: parseUrl(`gopher://h/${type}`), header: null, body, incomplete: 'size' });
const textOf = (input: Buffer) => cleanBody(decodeText(input).text);

export const targets: FuzzTarget[] = [
  {
    name: 'URL',
    samples: ['<gemini://Bücher.example:1965/a/../%7Eb c?d#e>', 'gopher://[::1]:70/7/s%09a?b', 'h:70/a'],
    parse: (input) => parseUrl(withDefaultScheme(String(input))),
  },
  {
    name: 'link',
    samples: ['../a/./b%2e?c#d', '//h:1965/', 'mailto:a@b'],
    parse: (input) => resolveLink(BASE, String(input)),
  },
  {
    name: 'media type',
    samples: ['text/gemini; charset="utf-8"; lang=en, fr'],
    parse: (input) => parseMediaType(String(input)),
  },
  {
    name: 'Gemini status',
    samples: ['31 ../b\r\n', '30 https://h/\r\n', '11 Word\r\n', '44 60\r\n', '61\r\n'],
    parse: geminiReply,
  },
  { name: 'stated wait', samples: ['1.5 s, wait 20 or 3 minutes'], parse: (input) => statedWaitSeconds(String(input)) },
  { name: 'gemtext', samples: [`20 text/gemini\r\n${GEMTEXT}`], parse: geminiReply },
  {
    name: 'declared charset',
    samples: ['shift_jis', 'utf-16', 'iso-2022-jp', 'utf-7'].map((name) => `20 text/plain; charset=${name}\r\n${TEXT}`),
    parse: geminiReply,
  },
  {
    name: 'Gopher text',
    samples: [TEXT, 'Error: Access denied!\r\n___\r\n Gophered by Gophernicus\r\n'],
    parse: gopherReply('0'),
  },
  { name: 'Gopher menu', samples: [MENU, '3No\t\terror.host\t1\r\niSorry\t\th\t1\r\n'], parse: gopherReply('1') },
  {
    name: 'gophermap',
    samples: ['!T\n# c\n-x\nText\n0a\t\n1b\t/\th\t70\n*\n'],
    // A line at a time, as the server and the linter read one.
    parse(input) {
      let items = 0;
      for (const { kind } of parseMap(textOf(input), 'gophermap')) if (kind === 'item') items++;
      return items;
    },
  },
  {
    name: 'robots.txt',
    samples: [
      '\ufeffUser-agent: *, GPTBot/1 # all\r\nDisallow: /*a*b$, /%7E\nAllow: /\nCrawl-delay: 1,5\n\nuser agent porchlight\nDisallow: "gemini://h/"\n',
      'User-agent: * Disallow: /é\\nCrawl-delay: 1\\r\\n Allow : /',
    ],
    parse: (input) => refusalOf([{ folder: '/~ash/', groups: parseRobots(String(input)) }], BASE, ROLES),
  },
  { name: 'Atom and RSS', samples: [ATOM, RSS, BROKEN_ATOM], parse: (input) => parseXmlFeed(textOf(input), BASE) },
  { name: 'gemtext feed', samples: [GEMTEXT], parse: (input) => parseGemtextFeed(textOf(input), BASE) },
  { name: 'menu feed', samples: [MENU], parse: (input) => parseMenuFeed(parseGopherMenu(input)) },
  {
    name: 'twtxt',
    samples: ['# nick = ash\n2026-03-01T10:00:00+01:00\tSown\n'],
    parse: (input) => parseTwtxt(textOf(input), BASE),
  },
  {
    name: 'feed time',
    samples: ['Thu, 04 Mar 2021 05:06:07 +0100', '2021-03-04 05:06:07.1Z', 'March 4th, 2021'],
    parse: (input) => parseFeedTime(String(input)),
  },
  {
    name: 'PEM',
    samples: [
      '-----BEGIN CERTIFICATE-----\r\nAAAA \n-----END CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n',
    ],
    parse: (input) => identityFromPem(String(input), null),
  },
  {
    name: 'list setting',
    samples: ['["a.example", "[::1]"]', 'a, ::1'],
    parse: (input) => loadSettings({ GEMINI_ALLOWED_HOSTS: String(input) }),
  },
];
