import { copyFileSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { parseGeminiHeader } from '../../src/formats/gemini-header.js';
import { parseUrl } from '../../src/formats/url.js';
import { readPage } from '../../src/page/page.js';
import { web } from '../serve/clients.js';
import { testCore } from '../support/core.js';
import { inLibrary } from '../support/library.js';
import { product } from '../support/product.js';
import { capsule, gemtext } from '../support/sites.js';

/** A library.db in which so many pages have the word "fruit". */
async function libraryOf(name: string, count: number): Promise<string> {
  const core = testCore();
  const header = parseGeminiHeader(Buffer.from('20 text/gemini\r\n'));
  const pages = Array.from({ length: count }, (_, n) => {
    const words = Array.from({ length: 200 }, (_, word) => `w${n}x${word}`).join(' ');
    const body = Buffer.from(`# ${name} ${n}\nfruit ${words}\n`);
    const url = parseUrl(`gemini://${name}.example/${n}`);
    return { page: readPage({ url, header, body, incomplete: null }), fetchedAt: Date.now() };
  });
  await inLibrary(core, (library) => {
    library.write(library.search.prepare(pages));
    library.database.truncateLog();
  });
  return core.settings.places.libraryFile;
}

it('follows a library that is deleted, moved over or copied over, while every reader is busy', async () => {
  const files = { small: await libraryOf('small', 2), large: await libraryOf('large', 150) };
  const { env, start, run, json } = product();
  const file = testCore(env).settings.places.libraryFile;
  mkdirSync(dirname(file), { recursive: true });
  copyFileSync(files.small, file);
  const ports = ['--gemini-port', 'off', '--gopher-port', 'off', '--http-port', 0];
  const portal = start(['portal', ...ports, '--exempt', '127.0.0.1', '--query-timeout', 60]);
  const [, port] = await portal.says(/localhost:(\d+)/);
  const shown = async () => {
    const { status, text } = await web(Number(port), '/search?q=fruit');
    return status === 200 ? (/(small|large)\.example/.exec(text)?.[1] ?? 'nothing') : status;
  };
  const statuses = new Set();
  let isBusy = true;
  const visitors = Array.from({ length: 2 }, async () => {
    while (isBusy) statuses.add(await shown());
  });
  const copy = (name: string) => copyFileSync(files[name], file);
  const move = (name: string) => {
    copyFileSync(files[name], join(dirname(file), 'new.db'));
    renameSync(join(dirname(file), 'new.db'), file);
  };
  const site = await capsule({ '/': gemtext('# Quince\n') });

  // A write leaves the size of the file in SQLite's shared index, where it misleads the readers of the next file.
  const write = async () => expect((await run(['crawl', site.url])).code).toBe(0);
  const expectEveryReaderToShow = async (name: string) =>
    expect(await Promise.all([shown(), shown(), shown()])).toEqual([name, name, name]);

  await write();
  await vi.waitFor(() => expect(statSync(`${file}-wal`).size).toBe(0), 30_000);
  copy('large');
  await expectEveryReaderToShow('large');
  copy('small');
  await expectEveryReaderToShow('small');
  // Busy readers often keep a command from emptying the log, which must then not be applied to the next file.
  await write();
  await shown();
  move('large');
  await expectEveryReaderToShow('large');
  move('small');
  await expectEveryReaderToShow('small');
  rmSync(file);
  expect(await shown()).toBe('nothing');
  isBusy = false;
  await Promise.all(visitors);
  expect([...statuses].filter((each) => typeof each === 'number')).toEqual([]);

  // With no visitor to notice, the portal still lets go, so that other commands can read the new file.
  await write();
  expect(await shown()).toBe('nothing');
  copy('large');
  await vi.waitFor(async () => expect((await json(['search', 'fruit'])).total).toBe(150), 30_000);
  expect(portal.output.stderr).not.toContain('ERROR');
});
