import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { capsule, gemtext, hole } from '../support/sites.js';
import { walked } from './walking.js';

type Links = (target: string) => (string | false)[] | null | false | undefined;

let [serial, visits] = [0, 0];
const token = (length = 16) => createHash('sha256').update(String(serial++)).digest('hex').slice(0, length);
const issued = new Set(['1a2b3c4d']);
const issue = () => [...issued.add(token())].at(-1);
const word = () => token(7).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
const letters = () => {
  const bytes = Buffer.from(token(32), 'hex');
  return [...bytes.subarray(0, 6 + (bytes[15] % 9))].map((byte) => LETTERS[byte % 26]).join('');
};
const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const numbers = (target: string) => (target.match(/-?\d+/g) ?? []).map((text) => Math.abs(Number(text)));
const pad = (number: number) => String(number).padStart(2, '0');
const month = (year: number, index: number) => new Date(Date.UTC(year, index - 1)).toISOString().slice(0, 7);
const day = (date: string, step: number) => new Date(Date.parse(date) + step * 86_400_000).toISOString().slice(0, 10);
/** Counts by `step` with these digits, in URLs such as `form`, and refuses what is no number or is past `last`. */
function counting(digits: string, { form = '/n/#', first = 1, last = Infinity, step = 1, width = 0 } = {}) {
  const written = (n: number) =>
    (n >= digits.length ? written(Math.floor(n / digits.length)) : '') + digits[n % digits.length];
  const link = (n: number) => form.replace('#', written(n).padStart(width, digits[0]));
  const [head, tail] = form.split('#');
  const links = (at: string) => {
    const text = at.slice(head.length, at.length - tail.length);
    const n = [...text].reduce((sum, digit) => sum * digits.length + digits.indexOf(digit), 0);
    return n <= last && link(n) === at && (!width || text.length === width) && [n < last && link(n + step)];
  };
  return [[link(first)], links] as const;
}
/** Each page leads to the next of these names, and no other name is answered. */
function listed(form: string, name: (n: number) => string, count = 400) {
  const pages = range(count).map((n) => form.replace('#', name(n)));
  return [[pages[0]], (at: string) => pages.includes(at) && [pages[pages.indexOf(at) + 1]]] as const;
}
const offsets = (last: number) => {
  const link = (offset: number) => `/list?after=${encodeURIComponent(btoa(`{"offset":${offset}}`))}`;
  const links = (at: string) => {
    const [offset] = numbers(Buffer.from(decodeURIComponent(at.slice(12)), 'base64').toString());
    return [offset < last && link(offset + 20)];
  };
  return [[link(20)], links] as const;
};
const base64 = () => Buffer.from(token(32), 'hex').toString('base64url');
const [DIGITS, LETTERS] = ['0123456789', 'abcdefghijklmnopqrstuvwxyz'];
const HEX = `${DIGITS}abcdef`;
const PLANTS = 'fig leek quince thyme radish nettle borage cucumber gooseberry kale'.split(' ');
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** A hole serves these sites, since it costs no handshake. Links are selectors, or relative to the one asked for. */
async function siteOf(entrance: string[], links: Links, title = (target: string) => `${target} ${token()}`) {
  const site = await hole({ '/about': 'About\r\n.\r\n' });
  const menu = (target: string, selectors) => {
    const absolute = (link: string) => (link.startsWith('/') ? link : target.replace(/[^/]*$/, '') + link);
    const items = selectors.filter(Boolean).map((link) => site.item('1', 'On', absolute(link)));
    return `i${title(target)}\t\tx\t1\r\n${items.join('')}.\r\n`;
  };
  site.routes[''] = menu('/', [...entrance, '/about']);
  site.routes['*'] = ({ target }) => (links(target) ? menu(target, links(target)) : '3No\t\tx\t1\r\n.\r\n');
  return site;
}

const TRAPS: Record<string, [shape: string, entrance: string[], links: Links, title?: (at: string) => string]> = {
  'a relative link on a catch-all page': ['repeating', ['/deep/'], () => ['deep/']],
  'a relative link to a file': ['repeating', ['/a/x.gmi'], () => ['a/x.gmi']],
  'a bar of ten relative links': ['repeating', ['/a/'], () => [...'abcdefghij'].map((name) => `${name}/`)],
  'forty relative links': ['repeating', range(40).map((n) => `/p${n}/`), () => range(40).map((n) => `p${n}/`)],
  'a cycle of two folders': [
    'repeating',
    ['/a/'],
    (at) => /^(\/a\/b)*\/(a\/)?$/.test(at) && [at.endsWith('a/') ? 'b/' : 'a/'],
  ],
  'a path that grows by new words': ['growing', ['/maze/'], () => [`${word()}/`]],
  'a maze with three ways on': ['growing', ['/maze/'], () => range(3).map(() => `${word()}/`)],
  'a query that grows': ['growing', ['/game?m=x'], (at) => [`${at}n`, `${at}e`]],
  'a counter': ['counter', ['/n/1'], (at) => [`/n/${numbers(at)[0] + 1}`]],
  'a counter that goes both ways': ['counter', ['/n/0'], (at) => [-1, 1].map((by) => `/n/${Number(at.slice(3)) + by}`)],
  'an offset in a query': ['counter', ['/list?from=0&by=20'], (at) => [`/list?from=${numbers(at)[0] + 20}&by=20`]],
  'a counter with ten ways on': ['counter', ['/p1'], (at) => range(10).map((by) => `/p${numbers(at)[0] + by}`)],
  'a counter that passes through other pages': [
    'counter',
    ['/ask/1'],
    (at) => [at.startsWith('/ask') ? `/answer/${numbers(at)[0]}` : `/ask/${numbers(at)[0] + 1}`],
  ],
  'a counter that the server keeps': ['counter', ['/v/0'], () => [`/v/${++visits}`]],
  'a grid': [
    'counter',
    ['/map/0/0'],
    (at) => [`/map/${numbers(at)[0] + 1}/${numbers(at)[1]}`, `/map/${numbers(at)[0]}/${numbers(at)[1] + 1}`],
  ],
  'a calendar of days': ['calendar', ['/day/2026-02-27'], (at) => [-1, 1].map((by) => `/day/${day(at.slice(5), by)}`)],
  'a calendar that only goes back': [
    'calendar',
    ['/cal/2026-03'],
    (at) => [`/cal/${month(numbers(at)[0], numbers(at)[1] - 1)}`],
  ],
  'a calendar of years': ['calendar', ['/year/2026'], (at) => [`/year/${numbers(at)[0] + 1}`]],
  'a calendar with its days': [
    'calendar',
    ['/cal/2026/03'],
    (at) => {
      const [year, index, date] = numbers(at);
      const beside = [-1, 1].map((by) => `/cal/${month(year, index + by).replace('-', '/')}`);
      return date ? [] : [...range(30).map((each) => `/cal/${year}/${pad(index)}/${pad(each)}`), ...beside];
    },
  ],
  'a calendar with the month first, by name': [
    'calendar',
    ['/cal/mar/2026'],
    (at) => {
      const next = MONTHS.indexOf(at.slice(5, 8)) + 1;
      return [`/cal/${MONTHS[next % 12]}/${numbers(at)[0] + Math.floor(next / 12)}`];
    },
  ],
  'session tokens': ['tokens', ['/home?s=1a2b3c4d'], () => ['home', 'news', 'shop'].map((to) => `/${to}?s=${token()}`)],
  'session tokens that the server checks': [
    'same-body',
    ['/home?s=1a2b3c4d'],
    (at) => issued.has(at.split('=')[1]) && ['home', 'news'].map((to) => `/${to}?s=${issue()}`),
    (at) => at.slice(0, 5),
  ],
  'a counter padded with zeros': ['counter', ...counting(DIGITS, { width: 10 })],
  'a counter in hex': ['counter', ...counting(HEX, { first: 0xa9f })],
  'a counter in hex of a fixed width': ['counter', ...counting(HEX.toUpperCase(), { width: 8, first: 8 })],
  'a counter in hex, in long steps': ['counter', ...counting(HEX, { form: '/at?0x#', first: 0xa000, step: 0x30 })],
  'a counter in binary': ['counter', ...counting('01')],
  'a counter in binary, in long steps': ['counter', ...counting('01', { step: 20 })],
  'a counter in base 3, in long steps': ['counter', ...counting('012', { form: '/list?from=#', step: 100 })],
  'a counter in octal, in long steps': ['counter', ...counting('01234567', { step: 1000 })],
  'a counter in base 36': ['counter', ...counting(DIGITS + LETTERS, { form: '/p#.gmi', first: 500 })],
  'a counter in base 62': ['counter', ...counting(LETTERS + LETTERS.toUpperCase() + DIGITS, { first: 20 })],
  'a counter in letters': ['counter', ...counting(LETTERS, { form: '/room-#/' })],
  'an offset wrapped in base64': ['counter', ...offsets(Infinity)],
  'a counter in hex that the server keeps': ['counter', ['/v/a0'], () => [`/v/${(++visits + 0xa00).toString(16)}`]],
  'a cursor in base64': ['tokens', ['/list?after=start'], () => [`/list?after=${base64()}%3D%3D`]],
  'a cursor of letters': ['tokens', ['/more/start'], () => [`/more/${word()}`]],
  'a cursor of letters whose length varies': ['tokens', ['/more/start'], () => [`/more/${letters()}`]],
  'one body under made-up names': ['same-body', ['/w/start'], () => [word(), word()], () => 'Welcome'],
};

describe.each(Object.entries(TRAPS))('%s', (_name, [shape, entrance, links, title]) => {
  test('is a trap, and is settled within 50 requests', async () => {
    const site = await siteOf(entrance, links, title);
    const { traps, setAside } = await walked(site.url);
    expect(site.requests.length - entrance.length).toBeLessThan(50);
    expect([traps[0]?.shape, setAside]).toEqual([shape, []]);
    expect(site.pages()).toContain('/about');
  });
});

const post = (last: number) => (at: string) => numbers(at)[0] < last && `/post/${numbers(at)[0] + 1}`;
const FINITE: Record<string, [pages: number, entrance: string[], links: Links, title?: (at: string) => string]> = {
  '500 numbered posts': [500, ['/post/1'], (at) => numbers(at)[0] <= 500 && [post(500)(at)]],
  'posts that all read the same': [60, ['/post/1'], (at) => numbers(at)[0] <= 60 && [post(60)(at)], () => 'A post'],
  'posts on a server that answers anything': [60, ['/post/1'], (at) => [post(60)(at), '/post/1']],
  'pages that past the end only lead back': [
    60,
    ['/post/1'],
    (at) => [post(60)(at), `/post/${numbers(at)[0] - 1 || 1}`],
  ],
  'posts numbered like years': [200, ['/post/1950'], (at) => numbers(at)[0] <= 2149 && [post(2149)(at)]],
  'a countdown': [
    80,
    ['/post/80'],
    (at) => numbers(at)[0] <= 80 && [numbers(at)[0] > 1 && `/post/${numbers(at)[0] - 1}`],
  ],
  'a dated archive': [
    90,
    ['/log/2020-02-01'],
    (at) => {
      const exists = (date: string) => date >= '2020-01-01' && date <= '2020-03-30';
      return exists(at.slice(5)) && [-1, 1].map((by) => exists(day(at.slice(5), by)) && `/log/${day(at.slice(5), by)}`);
    },
  ],
  'a tree whose names repeat': [127, ['/t/'], (at) => at.length <= 15 && (at.length < 15 ? ['1/', '2/'] : [])],
  'a deep path': [
    20,
    ['/t/'],
    (at) => at.length <= 41 && [at.length < 41 && `${String.fromCharCode(97 + at.length / 2)}/`],
  ],
  'a gallery of like pages under hashed names': [
    61,
    ['/gallery'],
    (at) =>
      at === '/gallery'
        ? range(30).map((n) => `/view/f0${n}e1d2c3`)
        : /^\/(view|image)\/f0\d+e1d2c3$/.test(at) && [at.startsWith('/view') && at.replace('view', 'image')],
    (at) => (at === '/gallery' ? 'Gallery' : 'A photo'),
  ],
  'posts numbered in hex': [300, ...counting(HEX, { last: 300 })],
  'posts numbered in binary, in long steps': [200, ...counting('01', { step: 20, last: 3981 })],
  'posts numbered in octal, in long steps': [200, ...counting('01234567', { step: 1000, last: 199_001 })],
  'posts named by one word each': [
    100,
    ...listed('/log/#', (n) => PLANTS[n % 10] + PLANTS[Math.floor(n / 10) % 10], 100),
  ],
  'posts numbered in base 36': [150, ...counting(DIGITS + LETTERS, { last: 150, width: 6 })],
  'a list whose offsets are wrapped in base64': [100, ...offsets(2000)],
  'posts named by their titles': [100, ...listed('/log/#.gmi', (n) => `${word()}-${word().slice(n % 5)}`, 100)],
  'posts named by their times': [100, ...listed('/log/#', (n) => String(1_700_000_000 + n * 86_413), 100)],
  'posts named by hashes': [100, ...listed('/log/#', () => token(), 100), () => range(15).map(word).join(' ')],
  'a history of commits': [
    41,
    ['/c/a1b2c3d4e5'],
    (at) => {
      const commits = ['a1b2c3d4e5', ...range(40).map((n) => `f0${n}e1d2c3b4`)];
      const index = commits.indexOf(at.slice(3));
      return index >= 0 && [index < 40 && `/c/${commits[index + 1]}`];
    },
  ],
};

describe.each(Object.entries(FINITE))('%s', (_name, [pages, entrance, links, title]) => {
  test('is no trap, and is read to its end for a few probes', async () => {
    const site = await siteOf(entrance, links, title);
    const { traps, outcomes } = await walked(site.url, { pagesPerHost: 1000 });
    expect([traps, outcomes.length - 2]).toEqual([[], pages]);
    expect(site.pages().length - outcomes.length).toBeLessThan(10);
  });
});

test.each([
  ['in a query', '/list?after=#', base64],
  ['in the path', '/list/#/', () => token()],
  ['beside a page number', '/list?page=#', (n) => `${n}&signature=${token()}`],
  ['that wrap a number', '/list?after=#', (n) => btoa(`cursor:${n}`)],
  ['of letters, whose length varies', '/list?after=#', letters],
  ['of digits', '/list?after=#', () => String(Number.parseInt(token(10), 16)).slice(-9)],
  ['of a list with much to read', '/list?#', base64, () => range(15).map(word).join(' ')],
])('cursors %s that the server checks get a small budget', async (_, form, name, ...title) => {
  const site = await siteOf(...listed(form, name), ...title);
  const { traps, setAside } = await walked(site.url);
  expect([traps.map(({ shape }) => shape), setAside]).toEqual([['tokens'], []]);
  expect(site.requests.length).toBeLessThan(100);
});

test('pages under opaque names are all read where an index lists them', async () => {
  const names = range(100).map(() => `/photo/${token()}`);
  const site = await siteOf(names, (at) => [names[names.indexOf(at) + 1]]);
  const { traps, outcomes } = await walked(site.url);
  expect([traps, outcomes.length, site.pages().length]).toEqual([[], 102, 102]);
});

test('real folders beside a catch-all page are still read', async () => {
  const real = {
    '/log/': ['2020/', 'oops/'],
    '/log/2020/': ['may/'],
    '/log/2020/may/': ['rain'],
    '/log/2020/may/rain': [],
  };
  const site = await siteOf(['/log/'], (at) => real[at] ?? ['more/']);
  const { traps, kinds } = await walked(site.url);
  expect([traps.length, kinds['/log/2020/may/rain']]).toEqual([1, 'answered']);
});

test('posts that an index lists in full cost no probe', async () => {
  const site = await siteOf(
    range(30).map((n) => `/post/${n}`),
    (at) => [post(30)(at)],
  );
  const { outcomes } = await walked(site.url);
  expect(site.pages()).toHaveLength(outcomes.length);
});

test('a path that grows through redirects to the slash is a trap', async () => {
  const site = await capsule({
    '*': ({ target }) => (target.endsWith('/') ? gemtext('=> deep') : `31 ${target}/\r\n`),
  });
  const { traps } = await walked(site.url);
  expect([traps[0]?.shape, site.requests.length < 50]).toEqual(['repeating', true]);
});

test('a counter that steps through redirects is a trap', async () => {
  const site = await capsule({
    '/': gemtext('=> /n/1'),
    '*': ({ target }) =>
      target.startsWith('/n/')
        ? gemtext(`${target}\n=> /next?${target.slice(3)}`)
        : `30 /n/${numbers(target)[0] + 1}\r\n`,
  });
  const { traps } = await walked(site.url);
  expect([traps[0]?.shape, site.requests.length < 50]).toEqual(['counter', true]);
});
