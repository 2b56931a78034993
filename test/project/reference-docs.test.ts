// When one of these fails, `npm run docs` writes the pages anew.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { toolsFor } from '../../src/mcp/server.js';
import { testCore } from '../support/core.js';
import { errorsPage } from './reference/errors.js';
import { settingsPage } from './reference/settings.js';
import { toolsPage } from './reference/tools.js';

test('the page of settings is current', () => expect(settingsPage()).toMatchFileSnapshot('../../docs/settings.md'));

test('the page of errors is current', () => expect(errorsPage()).toMatchFileSnapshot('../../docs/errors.md'));

test('the page of tools is current', async () => {
  const core = testCore();
  await expect(toolsPage(toolsFor(core, true))).toMatchFileSnapshot('../../docs/tools.md');
});

test('every link between the docs leads somewhere, and the README lists every page', () => {
  const pages = readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);
  const anchorsOf = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', 'CONTRIBUTING.md', ...pages].flatMap((file) => {
    const prose = readFileSync(file, 'utf8').replace(/```.*?```|`[^`\n]*`/gs, '');
    return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(file), path) : file;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${file}: ${link}`;
    });
  });
  expect(broken).toEqual([]);
  expect(pages.filter((file) => !readFileSync('README.md', 'utf8').includes(`(${file})`))).toEqual([]);
});
