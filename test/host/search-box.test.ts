import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { lintSite } from '../../src/lint/lint-site.js';
import { testCore } from '../support/core.js';
import { hosted } from './hosted.js';

const FILES = {
  'index.gmi': '# Ash\n=> log/ Gemlog\n=> /search Search\n',
  'log/2020-02-09-b.gmi': '# Plums\nWe picked the damsons early.\n',
  'log/2020-02-09-b.md': '# Plums\nWe picked the *damsons* early.\n',
  'notes.txt': 'Jam\n===\n\nEarly damsons set well.\n',
  'hole/gophermap': 'A menu about bullaces\n',
};
const searchable = (files = {}, options = {}, core = testCore()) =>
  hosted({ ...FILES, ...files }, { index: true, ...options }, core);
const pathsIn = (page: string) => [...page.matchAll(/^=> (?!\/search|\/ Home)(\S+)/gm)].map(([, path]) => path).sort();

it('asks for words, and finds stems and phrases with a snippet', async () => {
  const site = await searchable();
  expect(await site.gemini('/search')).toBe('10 Search this site\r\n');
  const page = await site.gemini('/search?damson');
  expect(page).toContain('=> /log/2020-02-09-b.gmi Plums (2020-02-09)\n> We picked the damsons early.\n');
  expect(pathsIn(page)).toEqual(['/log/2020-02-09-b.gmi', '/notes.txt']);
  expect(await site.gemini('/search?%22early%20damsons%22')).toMatch(/\n1 result.*\n\n=> \/notes\.txt/);
  expect(await site.gemini('/search?damsons%20jam')).toMatch(/notes\.txt.*b\.gmi.*\nLacks: jam\n/s);
  expect(pathsIn(await site.gemini('/search?bullaces'))).toEqual([]);
});

it('is a type 7 on Gopher, where menus are found too', async () => {
  const site = await searchable();
  expect(await site.gopher('')).toContain(site.item('7', 'Search', '/search'));
  expect(await site.gopher('/search')).toContain(site.item('7', 'Search this site', '/search'));
  expect(await site.gopher('/search\tdamsons')).toContain(site.item('0', 'Jam', '/notes.txt'));
  expect(await site.gopher('search\tbullaces')).toMatch(/^1.*\t\/hole\/\t/m);
});

it('pages through results on both protocols', async () => {
  const many = Array.from({ length: 12 }, (_, n) => [`${n}.gmi`, `# Tree ${n}\nA sweet quince, number ${n}.\n`]);
  const site = await searchable(Object.fromEntries(many));
  expect(await site.gemini('/search?sweet%20quince')).toContain('=> /search/2?sweet%20quince More results');
  expect(pathsIn(await site.gemini('/search/2?sweet%20quince'))).toHaveLength(2);
  expect(await site.gopher('/search\tsweet quince')).toContain(
    site.item('1', 'More results', '/search/2?sweet%20quince'),
  );
  expect((await site.gopher('/search/2?sweet%20quince')).match(/^1Tree/gm)).toHaveLength(2);
});

it('shows nothing that is withheld or barred, and follows changes at once', async () => {
  const secret = '# Secret\nDamsons and sloes.\n';
  const names = ['.a.gmi', 'b.gmi~', 'closed.gmi', 'diary/a.gmi', 'no-ai.gmi', '~elm/a.gmi', 'cgi-bin/a.gmi'];
  const robots = 'User-agent: indexer\nDisallow: /diary\n\nUser-agent: ClaudeBot\nDisallow: /no-ai\n';
  const site = await searchable({
    ...Object.fromEntries(names.map((name) => [name, secret])),
    '.meta': 'closed.gmi: 60 Members',
    'robots.txt': robots,
    '~elm/robots.txt': 'User-agent: *\nDisallow: /\n',
  });
  for (const words of ['damsons', 'sloes', 'sloess']) {
    const replies = (await site.gemini(`/search?${words}`)) + (await site.gopher(`/search\t${words}`));
    expect(replies).not.toMatch(/Secret|Did you mean|[3-9] results/);
  }
  writeFileSync(join(site.root, 'robots.txt'), `${robots}\nUser-agent: indexer\nDisallow: /log\n`);
  writeFileSync(join(site.root, 'new.gmi'), '# New\nMore damsons.\n');
  rmSync(join(site.root, 'notes.txt'));
  expect(await site.gemini('/search?damsons')).toContain('\n1 result.');
  expect(pathsIn(await site.gemini('/search?damsons'))).toEqual(['/new.gmi']);
});

it('quotes nothing that is barred to AI while any page of results is open to AI', async () => {
  const rules = (more: string) => `User-agent: ClaudeBot\nDisallow: /notes\nDisallow: /search?\n${more}`;
  const site = await searchable({ 'robots.txt': rules('') });
  for (const path of ['/search/', '/search/1']) expect(await site.gemini(`${path}?jam`)).not.toContain('notes.txt');
  writeFileSync(join(site.root, 'robots.txt'), rules('Disallow: /search/\n'));
  expect(await site.gemini('/search?jam')).toContain('notes.txt');
});

it("keeps a visitor's words as text, and logs none", async () => {
  const lines = [];
  const site = await searchable({}, {}, testCore({}, { log: (...line) => lines.push(line) }));
  for (const words of ['medlar\n=> /evil x', '"medlar', '-medlar', 'medlar site: after:x', '\0', 'medlar '.repeat(100)])
    expect(await site.gemini(`/search?${encodeURIComponent(words)}`)).toMatch(/^20 (?!.*\n=> \/evil)/s);
  expect(JSON.stringify(lines)).not.toContain('medlar');
});

it('passes the linter once its queries are barred, by a rule that leaves the self-index open', async () => {
  const { root, server } = await searchable({}, { hostnames: ['127.0.0.1'], lang: 'en' });
  const lint = (url: string) => lintSite(testCore(), parseUrl(`${url}/`), {});
  const robots = (await lint(server.gemini.url)).corrected_robots_txt;
  expect(robots).toContain('Disallow: /search?\n');
  writeFileSync(join(root, 'robots.txt'), robots);
  for (const { findings } of await Promise.all([lint(server.gemini.url), lint(server.gopher.url), lintFolder(root)]))
    expect(findings.filter(({ rule }) => /^(robots|exposed|broken|self-index)/.test(rule))).toEqual([]);
});

it('is behind the surge guard', async () => {
  const site = await searchable({}, { exempt: [], limit: { requests: 1, seconds: 20 } });
  expect([await site.gemini('/search?jam'), await site.gemini('/search?jam')]).toEqual([
    expect.stringMatching(/^20/),
    '44 60\r\n',
  ]);
});

it.each([
  ['without --index', {}, { index: false }, '51'],
  ['where the owner has a file', { search: 'Mine' }, {}, '20 text/plain\r\nMine'],
  ['where the owner has a folder', { 'search/index.gmi': '' }, {}, '31'],
  ['where .meta answers', { '.meta': 'search: 52 Gone' }, {}, '52'],
])('is not there %s', async (_name, files, options, start) => {
  const site = await searchable(files, options);
  expect((await site.gemini('/search?damson')).slice(0, start.length)).toBe(start);
  expect(await site.gopher('/search\tdamson')).not.toContain('Plums');
});
