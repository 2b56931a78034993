import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shelf } from './support.js';

function orchard() {
  const books = shelf({
    'a.org/jelly.gmi': '# Quince jelly\nBoil the fruit with sugar, in a 9 inch tin.\n=> pot.jpg A copper pan\n',
    'a.org/~ash/diary.gmi': '# Diary\nI pruned the medlar, and ate jelly beside the quince.\n',
    'log.a.org:1966/code.gmi': "# Code\nI don't like C++ or Ada's syntax. Send e-mail, with --verbose.\n",
    'b-a.org/c.gmi': '# Plain C\nAnd some C#. Mail me an e.\n',
    'gopher://h.org/0/~ash/notes.txt': 'Notes\r\nThe medlar is bletted.\r\n.\r\n',
  });
  books.put({ 'fr.org/': '# Crème brûlée\nL’œuf, Straße, ΟΔΟΣ, Ёлка, ＦＵＬＬ\n' }, 'text/gemini; lang=fr-CA,de');
  books.put({
    'jp.org/1': '東京都でマルメロのジャムを作った。',
    'jp.org/2': '京都の東、かき。',
    'zh.org/': '我们喜欢搜索引擎和Gemini协议',
  });
  return books;
}

const [JELLY, DIARY, CODE, C] = ['a.org/jelly.gmi', 'a.org/~ash/diary.gmi', 'log.a.org:1966/code.gmi', 'b-a.org/c.gmi'];
const [NOTES, POT] = ['gopher://h.org/0/~ash/notes.txt', 'a.org/pot.jpg'];

const CASES: [string, string[]][] = [
  ['jelly quince', [JELLY, DIARY]],
  ['quince,jelly', [JELLY, DIARY]],
  ['"quince jelly"', [JELLY]],
  ['“quince jelly”', [JELLY]],
  ['"quince jelly', [JELLY]],
  ['"jelly quince"', []],
  ['9" tin sugar', [JELLY]],
  ['"a 9" sugar', [JELLY]],
  [`bletted${' OR fig'.repeat(60)}`, [NOTES]],
  [`${'medlar '.repeat(40)}AND fig`, [DIARY, NOTES]],
  [`${'medlar '.repeat(39)}site:h.org/~ash`, [NOTES]],
  ['PRUNING', [DIARY]],
  ['jelly -medlar', [JELLY]],
  ['jelly -"quince jelly"', [DIARY]],
  ['jelly NOT medlar', [JELLY]],
  ['jelly AND NOT "quince jelly"', [DIARY]],
  ['jelly –medlar', [JELLY]],
  ['jelly —medlar', [JELLY]],
  ['jelly — medlar', [DIARY]],
  ['jelly—medlar', [DIARY]],
  ['sugar OR bletted', [JELLY, NOTES]],
  ['quince sugar OR bletted', [JELLY]],
  ['sugar or bletted', []],
  ['sugar AND fruit', [JELLY]],
  ['OR', [CODE]],
  ['-jelly', []],
  ['', []],
  ['* ( ) ^', []],
  ['C++', [CODE]],
  ['c#', [C]],
  ['c', [C]],
  ['don’t', [CODE]],
  ['dont', [CODE]],
  ['ada', [CODE]],
  ['e-mail', [CODE]],
  ['--verbose', [CODE]],
  ['quince:jelly', [JELLY]],
  ['intitle:quince', [JELLY]],
  ['intitle:"plain c"', [C]],
  ['quince -intitle:quince', [DIARY]],
  ['inurl:diary', [DIARY]],
  ['gmi', []],
  ['site:a.org', [JELLY, DIARY, CODE, POT]],
  ['site:LOG.a.org', [CODE]],
  ['site:b.a.org', []],
  ['site:log.a.org:1966', [CODE]],
  ['site:log.a.org:1967', []],
  ['site:gemini://a.org:1965/~ash/', [DIARY]],
  ['site:h.org/~ash', [NOTES]],
  ['site:gemini://h.org', []],
  ['site:[', []],
  ['medlar Site: a.org', [DIARY]],
  ['intitle: "plain c"', [C]],
  ['site:log.a.org/code', [CODE]],
  ['site:a.org/~as', []],
  ['gemini://a.org/jelly.gmi', [JELLY]],
  ['<gopher://h.org/0/~ash/notes.txt>', [NOTES]],
  ['a.org/jelly.gmi', [JELLY]],
  ['gemini://a.org/~ash/ quince', [DIARY]],
  ['medlar -site:a.org', [NOTES]],
  ['medlar site:a.org OR site:h.org', [DIARY, NOTES]],
  ['medlar protocol:gopher', [NOTES]],
  ['medlar type:text', [NOTES]],
  ['medlar type:gmi', [DIARY]],
  ['copper type:image', [POT]],
  ['pot', [POT]],
  ['lang:fr', ['fr.org/']],
  ['lang:FR-ca lang:de', ['fr.org/']],
  ['lang:fr-FR', []],
  ['creme BRULEE oeuf strasse οδός елка full', ['fr.org/']],
  ['cre\u0300me', ['fr.org/']],
  ['東京', ['jp.org/1']],
  ['東京都', ['jp.org/1']],
  ['ﾏﾙﾒﾛ ｼﾞｬﾑ', ['jp.org/1']],
  ['東京のジャム', ['jp.org/1']],
  ['かぎ', []],
  ['搜索 gemini', ['zh.org/']],
  ['索搜', []],
];

test('the query language', () => {
  const { whole } = orchard();
  for (const [query, urls] of CASES) expect.soft(whole(query).sort(), query).toEqual([...urls].sort());
});

test('a phrase matches the words of a self-indexed page in any order, but not the characters of a word', () => {
  const { beginIndex, find, search } = shelf();
  beginIndex('a/i.gz', { 'a/1.gmi': 'Jelly sugar QUINCES 大学 東京', 'a/2': 'quince 京東' }).commit();
  expect(search('"quince jelly"').results).toMatchObject([
    { url: 'gemini://a/1.gmi', title: '1.gmi', snippet: null, hits: [], source: 'self-index', type: 'gemtext' },
  ]);
  expect(find('quince -"quince jelly"')).toEqual(['a/2']);
  expect(find('東京')).toEqual(['a/1.gmi']);
  expect(find('"東京 大学"')).toEqual(['a/1.gmi']);
});

test('whatever is typed is a query', () => {
  const { search } = orchard();
  const pieces = [
    '"',
    '-',
    ' ',
    'OR',
    'NOT',
    'NEAR(',
    ')',
    '*',
    '^',
    ':',
    '\0',
    '\\',
    '\ud800',
    'site:',
    'intitle:',
    'inurl:',
    'after:',
    'sort:',
    '–',
    'gemini://',
    'a.org/',
  ];
  const piece = fc.oneof(fc.constantFrom(...pieces, 'lang:', 'type:', 'quince', '東京'), fc.string({ unit: 'binary' }));
  const holds = (query: string) => {
    const { results, total } = search(query, { limit: 50 });
    expect(results.filter(({ missing }) => missing.length === 0)).toHaveLength(total);
  };
  fc.assert(
    fc.property(fc.array(piece), (parts) => holds(parts.join(''))),
    { seed: 1, numRuns: 300 },
  );
  const distinct = Array.from({ length: 900 }, (_, number) => String.fromCodePoint(0x4e00 + number)).join('');
  for (const long of ['a OR ', '-a b ', 'a.', '"a ', '東', 'site:a.org/b/c ', distinct]) holds(long.repeat(5000));
  holds(`inurl:${'%61%2F'.repeat(150)}`);
});
