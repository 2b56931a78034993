// The structure of each format, and the targets that read it.
import { field, many, type Structure } from './structure.js';

export interface Format {
  readonly structure: Structure;
  /** The most that Porchlight reads of one, by default. */
  readonly bytes: number;
  /** Names from targets/. */
  readonly targets: readonly string[];
}

const MIB = 2 ** 20;
const PROSE = 'The quinces ripened late this year, and most of them went into jelly before the first frost came.';

const GEMTEXT = [
  '# ',
  field('A log'),
  '\n',
  many(
    ['## Day №\n', field(PROSE), '\n=> ', field('post'), '-№.gmi 2026-03-01 Sown\n'],
    ['=>', field('a'), '№\n'],
    ['=>', field('a'), ' 2026-03-01\n'],
    ['#', field('a'), '\n'],
    [field('a'), '\n'],
    '```\n',
    '\n',
  ),
];
const TEXT = [
  field('A title'),
  '\n',
  many([field(PROSE), ' №\n'], ['gopher://h/0/', field('a'), '№ '], 'a\n=\n', '\n'),
];
const MENU = [
  'i',
  field('A hole'),
  '\t\th\t1\r\n',
  many(
    ['i', field(PROSE), '\t\th\t1\r\n02026-03-01 Sown\t/', field('post'), '-№.txt\th\t70\r\n'],
    ['1', field('a'), '\t№\t', field('h'), '\t70\n'],
    ['0', field('a'), '\n'],
    '\n',
  ),
];
const ATOM = [
  '<feed xml:base="',
  field('/log/'),
  '"><title>',
  field('A log'),
  '</title>',
  many(
    [
      '<entry><title>',
      field('Post №'),
      '</title><link href="',
      field('№'),
      '"/><summary>',
      field(PROSE),
      '</summary></entry>',
    ],
    ['<entry xml:base="', field('a/'), '"><link href="№"/></entry>'],
    '<entry/>',
    ['<a xml:base="', field('a/'), '">'],
  ),
  '</feed>',
];
const RSS = [
  '<rss><channel><link>',
  field('/log/'),
  '</link>',
  many(
    ['<item><link>', field('№'), '</link><description>', field(PROSE), '</description></item>'],
    '<item/>',
    '<item>',
  ),
  '</channel></rss>',
];
const ROBOTS = [
  'User-agent: *\n',
  many(
    ['Disallow: /', field('private'), '/№\n'],
    ['Disallow: /*', field('/'), 'x№*\n'],
    ['Disallow: /*', field('/'), '*№$\n'],
    ['User-agent: *\nDisallow: /*', field('x'), '№\nAllow: /№\n'],
    'User-agent: a№\n',
    [' /', field('a'), '№'],
  ),
];
const VERSION = many([field(PROSE), ' №\n'], [field('a'), '\n'], '№\n\n', 'a\nb\n', '\n');

export const FORMATS: readonly Format[] = [
  { structure: ['20 text/gemini\r\n', ...GEMTEXT], bytes: MIB, targets: ['gemtext'] },
  {
    structure: GEMTEXT,
    bytes: MIB,
    targets: ['gemtext feed', 'rendered copy', 'lint /a.gmi', 'indexed gemtext', 'self-index'],
  },
  {
    structure: [field('log/'), '\n', ...GEMTEXT],
    bytes: MIB,
    targets: ['crawled page', 'indexed page', 'linted page'],
  },
  { structure: TEXT, bytes: MIB, targets: ['Gopher text', 'framed text'] },
  { structure: MENU, bytes: MIB, targets: ['Gopher menu', 'menu feed', 'gophermap', 'lint /menu', 'lint /gophermap'] },
  { structure: ATOM, bytes: MIB, targets: ['Atom and RSS', 'lint /atom.xml', 'indexed markup'] },
  { structure: RSS, bytes: MIB, targets: ['Atom and RSS'] },
  {
    structure: ['# nick = ', field('ash'), '\n', many(['2026-03-01T10:00:00Z\t', field(PROSE), '\n'], '\t\n', '\n')],
    bytes: MIB,
    targets: ['twtxt'],
  },
  { structure: ROBOTS, bytes: 512_000, targets: ['lint /robots.txt'] },
  { structure: [field('log/'), '\n', ...ROBOTS], bytes: 512_000, targets: ['links against robots.txt'] },
  { structure: ['a\n', VERSION, 'b\n\0c\n', VERSION, 'd\n'], bytes: MIB, targets: ['two versions'] },
];
