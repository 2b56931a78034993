import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { parseQuery } from '../../src/library/search/query.js';
import { snippetMaker } from '../../src/library/search/snippet.js';
import { readPageFile } from '../../src/library/self-index/file-text.js';
import { IndexWriter } from '../../src/library/self-index/index-writer.js';
import { readPage, type TextPage } from '../../src/page/page.js';
import { readPageText, titleOfPage } from '../../src/page/text/page-text.js';
import { chooseSiteName, chooseTitle } from '../../src/page/text/title.js';
import { replyOf, shelf, urlOf } from './search/support.js';

const PROSE =
  'The medlar is picked hard in November and is left to\nsoften in straw for some weeks, until it is brown\nand sweet.\n';
const BANNER = 'HHHHHHX  HHHX   HHH\n888 d8b 888\n / /_/ / ___/\n..x:\n\n';

function read(kind, text: string | Buffer, path = '/p') {
  const url = parseUrl(`gemini://h${path}`);
  return { url, namesakes: [], ...readPageText(readPageFile(url, kind, Buffer.from(text))) };
}
const titleOf = (kind, text, labels = [], path = undefined) =>
  chooseTitle({ ...read(kind, text, path), labels: () => labels });

describe("a page's own title", () => {
  it.each([
    ['front matter', 'gemtext', '+++\ntitle = "Bletting"\n+++\n## Method\n', 'stated'],
    [
      'front matter that a converter joined',
      'gemtext',
      '-----\n\ntitle: "Bletting" date: 2026-01-02\n\n-----\n',
      'stated',
    ],
    ['front matter in a menu', 'gophermap', '---\ntitle: "Bletting" date: 2026-01-02\n---\n0Pears\tp\n', 'stated'],
    ['TOML on one line', 'gemtext', '+++ date = 2026-01-02 title = "Bletting" draft = false +++\n# Next\n', 'stated'],
    ['YAML on one line', 'gemtext', '--- layout: post title: Bletting date: 2026-01-02 --- Text.\n', 'stated'],
    ['one line that was wrapped', 'gophermap', "+++ tags = ['a'] title =\n'Bletting' +++\n0Pears\tp\n", 'stated'],
    ['a field that is not nested', 'text', '---\nimage:\n  title: Fig\ntags:\ntitle: Bletting\n---\n', 'stated'],
    ['a field that is not quoted', 'text', '--- description: "a title: b" title: Bletting ---\n', 'stated'],
    ['a label', 'text', `Author: Ash\nTitle: Bletting\n\n${PROSE}`, 'stated'],
    ['a label on the line above', 'text', `Title:\nBletting\n\n${PROSE}`, 'stated'],
    ['a mail', 'text', `Received: from a\n  by b\n  for c\nFrom: Ash\nSubject: Bletting\n\n${PROSE}`, 'stated'],
    ['Markdown', 'text', `## **Bletting** ##\n${PROSE}`, 'stated'],
    ['a heading below a banner and links', 'gemtext', `\`\`\`\n${BANNER}\`\`\`\n=> / Home\n# Bletting\n`, 'stated'],
    ['a heading below a notice', 'gemtext', '### Moved\n# Bletting\n', 'stated'],
    ["a menu's title", 'gophermap', 'Hello there\n!Bletting\n0Pears\tp\n', 'stated'],
    ['a line between rules', 'text', `=======\nBletting\n=======\n${PROSE}`, 'likely'],
    ['a line in a box', 'text', `+-----------+\n| Bletting  |\n+-----------+\n${PROSE}`, 'likely'],
    ['a line below a banner', 'text', `${BANNER}Bletting\n\n${PROSE}`, 'likely'],
    ['a line between a date and a byline', 'text', `2 May 2026\n\nBletting\nby Ash\n\n${PROSE}`, 'likely'],
    ["a line below a server's path", 'gophermap', '[/log/]\n\n-=[ Bletting ]=-\n0Pears\tp\n', 'likely'],
  ])('comes from %s', (_, kind, text, titleConfidence) => {
    expect(read(kind, text)).toMatchObject({ title: 'Bletting', titleConfidence });
  });

  it.each([
    [
      'a section far down',
      'gemtext',
      'It rained all day. I read.\nb\nThen sun.\nThen rain.\nThen snow.\n# Notes\n',
      'It rained all day.',
    ],
    ['a section below the opening', 'gemtext', 'It rained all day.\n## Notes\n', 'It rained all day.'],
    ['a whole paragraph', 'text', PROSE, 'The medlar is picked hard in November and is left to soften in straw…'],
    ["a menu's first item", 'gophermap', '0Pears\tp\n0Figs\tf\nOlder posts\n', null],
    ["the server's name", 'gophermap', 'Gophered by Gophernicus/3.1\n0Pears\tp\n', null],
    ['the row of a table', 'text', 'A.COM    128  05-02-91\nB.COM    256  05-02-91\n', null],
    ['binary data', 'text', 'ƒ¥q…¥p©L©‰ ab ¢©\n', null],
  ])('is not %s', (_, kind, text, title) => {
    expect(read(kind, text)).toMatchObject({ title, titleConfidence: 'guess' });
  });

  it("is the second heading where the file name shows that the first is the site's", () => {
    const text = "# Ash's capsule\n## Bletting medlars\nText.";
    expect(titleOf('gemtext', text, [], '/bletting-medlars.gmi')).toBe('Bletting medlars');
    expect(titleOf('gemtext', text, [], '/')).toBe("Ash's capsule");
  });

  it('keeps quotes that a converter left bare', () => {
    const text = '---\ntitle: "The "best" pears" date: 2026-01-02\n---\n';
    expect(read('gemtext', text).title).toBe('The "best" pears');
  });

  it.each([
    [`\`\`\`\n${BANNER}\`\`\`\nI grow fruit here.\n# Pears\n=> a\n# Figs\n=> b\n`, null],
    [`${BANNER}# Downloads\n=> a\n# Articles\n=> b\n`, null],
    [`${BANNER}## Posts\n=> a\n`, null],
    [`${BANNER}# The Orchard\n=> a\n# Links\n=> b\n`, 'The Orchard'],
    [`Fruit for all\n# The Orchard\n## Links\n=> b\n`, 'The Orchard'],
  ])('is not a section of the front page %j', (text, name) => {
    expect(shelf({ 'a/': text }).searcher().site(urlOf('a/'))?.title).toBe(name);
  });

  it('is the nick of a twtxt file, and never its comment', () => {
    const titleOfTwtxt = (comments) =>
      titleOfPage(readPage(replyOf('a/tw.txt', `${comments}\n2026-01-02T10:00:00Z\tRain\n`, 'text/plain')) as TextPage);
    expect(['# This file is a list of', '# A list\n# nick = ash'].map(titleOfTwtxt)).toEqual([null, 'ash']);
  });

  it('is the same with a BOM, CR LF and trailing space', () => {
    const clean = `---\ntitle: Café\n---\n${PROSE}`;
    const { title, prose } = read('text', clean);
    expect(read('text', `\ufeff${clean.replaceAll('\n', ' \r\n')}`)).toMatchObject({ title, prose });
  });
});

describe('the choice', () => {
  it.each([
    ['a heading over any label', '# Bletting\n', ['Winter work'], '/p', 'Bletting'],
    ['a label over prose, without its date', PROSE, ['Back', '2026-01-02 - Winter work'], '/p', 'Winter work'],
    ['the label that most links use', PROSE, ['That post', 'Next: Medlars', 'Medlars'], '/p', 'Medlars'],
    ['a label over a motto', `Keep it small\n\n${PROSE}`, ['Winter work'], '/p', 'Winter work'],
    ['a title line that a label bears out', `On bletting\n\n${PROSE}`, ['My bletting notes'], '/p', 'On bletting'],
    ['a label over "Introduction"', '# Introduction\n', ['Medlars'], '/p', 'Medlars'],
    ["a listing's description", PROSE, ['A.DOC   2894  04-13-88  Reset switch'], '/A.DOC', 'A.DOC: Reset switch'],
    ['a name over prose', PROSE, ['here', '2026-01-02-winter-work.txt'], '/2026-01-02-winter-work.txt', 'Winter work'],
    ["a folder's name", '', [], '/fruit_trees/index.gmi', 'Fruit trees'],
    ['the folder with a name that says nothing', '', ['A.DOC  2894  04-13-88'], '/x/VOL1/A.DOC', 'VOL1/A.DOC'],
    ['the host for want of all else', '', ['Home'], '/', 'h'],
  ])('takes %s', (_, text, labels, path, title) => expect(titleOf('text', text, labels, path)).toBe(title));

  it.each([
    ['# Welcome to The Orchard!', [], 'The Orchard'],
    ['# Home | The Orchard', [], 'The Orchard'],
    ['# The Orchard - notes on fruit, trees and the weather', [], 'The Orchard'],
    ['The Orchard is a place for notes on fruit. It is old.', [], 'The Orchard'],
    ['# Welcome to my capsule', ['Home', 'The Orchard'], 'The Orchard'],
    ['# The Orchard is a place for notes on…', [], 'The Orchard'],
    ['# Welcome', ['Back to the front page'], null],
    ['This is a place for notes.', [], null],
    [`+-- Benvenuti nella tana del --+\n${BANNER}+-- Il frutteto di Ash --+\n`, [], 'Il frutteto di Ash'],
    [`# Welcome to the den of\n\`\`\`\n${BANNER}\`\`\`\n=> a A\n`, ['Orchard'], 'Orchard'],
    ['Things I work on\n======\n\n=> a A\n', [], 'Things I work on'],
  ])('names the site that begins "%s"', (text, labels, name) => {
    expect(chooseSiteName({ ...read('gemtext', text, '/'), labels: () => labels }, () => [])).toBe(name);
  });
});

describe('a heading that many pages share', () => {
  const pages = {
    'a/': '# Orchard notes\n=> 2 2026-02-01 First frost\n=> log/ Diary',
    'a/1': '# Orchard notes\nFruit for all\n=> / Home\n## A walk\nA heron.',
    'a/2': '# Orchard notes\n## Weather\nIce.',
    'a/winter-work': '# Orchard notes\n## Menu\nPruning.',
    'a/log/': '# My days\n## 2026',
    'a/log/1': '# My days\n## Summary\nWind.\n=> 2 Snow again',
    'a/log/2': '# My days\n## Summary\nSnow.',
    'a/log/my-days-again': '# My days\n## Summary\nHail.',
    'a/orchard-notes.txt': '# Orchard notes\n## Why\nTo remember.',
    'a/twice': '# Recipes\n## Jam\nBoil.',
    'a/again': '# Recipes\n## Pie\nBake.',
    'a/~ash/1': '# Orchard notes\n## Pears\nRipe.',
  };
  const titles = [
    ...['Orchard notes', 'A walk', 'First frost', 'Winter work'],
    ...['My days', 'My days', 'Snow again', 'My days again', 'Orchard notes'],
    ...['Recipes', 'Recipes', 'Orchard notes'],
  ];

  it('names only the page above them in a crawl', () => {
    const { search } = shelf(pages);
    expect(Object.keys(pages).map((url) => search(`gemini://${url}`).results[0].title)).toEqual(titles);
  });

  it('names only the page above them in a self-index', () => {
    const writer = new IndexWriter();
    for (const [url, text] of Object.entries(pages)) writer.add(readPage(replyOf(url, text)) as TextPage, []);
    expect([...writer.entries()].map((entry) => /^# (.*)/.exec(entry)?.[1])).toEqual(titles);
  });

  it('names a site whose front page gives no name', () => {
    const posts = Object.fromEntries(['a/1', 'a/2', 'a/winter-work'].map((url) => [url, pages[url]]));
    expect(
      shelf({ 'a/': '=> 1', ...posts })
        .searcher()
        .site(urlOf('a/'))?.title,
    ).toBe('Orchard notes');
  });

  it('is not shown to be shared by pages that are hidden', () => {
    const { search, setRobots } = shelf(pages);
    setRobots('a/', 'User-agent: GPTBot\nDisallow: /$\nDisallow: /2\nDisallow: /winter');
    const titleFor = (audience) => search('heron', { audience }).results[0].title;
    expect(['person', 'model'].map(titleFor)).toEqual(['A walk', 'Orchard notes']);
  });
});

it('reads the words of HTML, with its entities and without its code', () => {
  const html = `<title>Caf&eacute; M&uuml;ller</title><script>if (a < b) secret()</script><!-- <p>note -->
    <h2>Cr&egrave;me</h2><p title="a > b">G<b>&acirc;</b>teau &amp; <a href=x>tea</a>&#x21; 1 < 2`;
  const { title, headings, prose } = readPageText(readPage(replyOf('a/', html, 'text/html')) as TextPage);
  expect([title, headings]).toEqual(['Café Müller', ['Crème']]);
  expect(prose).toEqual(['Crème', 'Gâteau & tea! 1 < 2']);
});

it('keeps all but prose out of snippets, and still finds it', () => {
  const text = `---\ntitle: Medlars\ntags: [winter]\n---\nAuthor: Ash\n${BANNER}====\nPick them  hard.   \\___/ /\n=> / Back to top\n<b>Wait</b> in C++.\n[1] gemini://h/a\n`;
  const { prose, lines } = read('gemtext', text);
  expect(prose).toEqual(['Pick them hard.', 'Wait in C++.']);
  expect(lines.join(' ')).toMatch(/winter.*Ash/);
  expect(lines.join(' ')).not.toMatch(/tags|title/);
});

it.each([
  ['+++\ntitle = "A"\nupdated = 2026-09-09\ndate = 2026-05-02\n+++\n', '2026-05-02'],
  ['+++ title = "A date: 2020-01-01" date = "2026-05-02" +++\n', '2026-05-02'],
  ['---\ntitle: "A" date:\n2026-05-02 tags:\n---\n', '2026-05-02'],
  ['# A\nUpdated: 2026-09-09\nPosted on 2 May 2026 by Ash\n', '2026-05-02'],
  ['   2026-05-02      /___/  \\\nText.', '2026-05-02'],
  ['# 2026-05-02 Pears\n', '2026-05-02'],
  [`# A\n${PROSE}${PROSE}\n-- May 2, 2026\n=> / Home\n`, '2026-05-02'],
  ['# The frost of 2 May 2026\nOn 3 May 2026 I looked.\n=> a 2026-05-04\n', null],
  ['# Index of /a\n../   02-May-2026 10:04   -\n', null],
  ['# Log\n## 2026-05-02 10:00\nA\n## 2026-05-01 10:00\nB\n', null],
])('dates %j', (text, day) => {
  const { published } = read('gemtext', text);
  expect(published && new Date(published).toISOString().slice(0, 10)).toBe(day);
});

it("takes a date from front matter before the file's name, and from the name before the text", () => {
  const { search } = shelf({
    'a/2026-01-01-fig.gmi': '---\ntitle: Fig\ndate: 2026-02-02\n---\nfig',
    'a/2026-01-01-pear.gmi': '# Pear\n2026-02-02\n\npear',
  });
  expect(['fig', 'pear'].map((word) => search(word).results[0].published.slice(0, 10))).toEqual([
    '2026-02-02',
    '2026-01-01',
  ]);
});

it.each([
  ['what is the medlar', 'What the medlars are', null, ['medlars']],
  ['"the medlar"', 'The fig and the medlar', null, ['the medlar']],
  ['the who', 'The Who played', null, ['The', 'Who']],
  ['Haus', 'Alte Häuser am See', 'de', ['Häuser']],
  ['Haus', 'Alte Häuser am See', null, []],
  ['"petit cheval"', 'Les petits chevaux', 'fr', ['petits chevaux']],
  ['Mueller', 'Frau Müller', null, ['Müller']],
])('marks %s in "%s" (%s)', (query, text, lang, marked) => {
  const { snippet, hits } = snippetMaker(parseQuery(query))(text, lang);
  expect(hits.map(([start, end]) => snippet.slice(start, end))).toEqual(marked);
});
