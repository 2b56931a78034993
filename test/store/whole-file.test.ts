import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fixFolder } from '../../src/lint/fix.js';
import { writeWhole } from '../../src/store/whole-file.js';

function folderWith(files: Record<string, string>) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'porchlight-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
  return (name = '') => join(folder, name);
}

const saveNew = (file: string) => writeWhole(file, (write) => write(Buffer.from('new')));

/** Gives a file a mode and, where the tests may, another owner. Returns a function that reads them. */
function giveAway(file: string, mode: number) {
  if (process.getuid?.() === 0) fs.chownSync(file, 1234, 5678);
  fs.chmodSync(file, mode);
  return () => ['mode', 'uid', 'gid'].map((field) => fs.statSync(file)[field]);
}

test.each([0o666, 0o444, 0o750])('a file keeps its owner and the mode %i', async (mode) => {
  const at = folderWith({ a: 'older' });
  const rights = giveAway(at('a'), mode);
  const before = rights();
  await saveNew(at('a'));
  expect([fs.readFileSync(at('a'), 'utf8'), rights(), fs.readdirSync(at())]).toEqual(['new', before, ['a']]);
});

test.each(['a', 'not-yet'])('a symbolic link to %s is written through', async (target) => {
  const at = folderWith({ a: 'old' });
  fs.symlinkSync(target, at('link'));
  await saveNew(at('link'));
  expect([fs.readlinkSync(at('link')), fs.readFileSync(at(target), 'utf8')]).toEqual([target, 'new']);
});

test('a failed or unwanted write leaves the old file and no draft', async () => {
  const at = folderWith({ a: 'old' });
  const stopped = new Error('stopped');
  const half = (write) => write(Buffer.from('half'));
  await expect(writeWhole(at('a'), (write) => half(write).then(() => Promise.reject(stopped)))).rejects.toBe(stopped);
  const unwanted = await writeWhole(
    at('a'),
    (write) => half(write).then(() => 51),
    (status) => status === 20,
  );
  expect([unwanted, fs.readFileSync(at('a'), 'utf8'), fs.readdirSync(at())]).toEqual([51, 'old', ['a']]);
});

test('a missing folder and a loop of links are errors that name the file', async () => {
  const at = folderWith({});
  fs.symlinkSync('loop', at('loop'));
  for (const file of [at('none/a'), at('loop')])
    await expect(saveNew(file)).rejects.toMatchObject({ code: 'FILE_ERROR', location: file });
});

test('lint --fix keeps the mode and owner of a page that it mends', async () => {
  const at = folderWith({ 'index.gmi': '# Home\n=> About.gmi About\n', 'about.gmi': '# About\n' });
  const rights = giveAway(at('index.gmi'), 0o664);
  const before = rights();
  await fixFolder(at(), {});
  expect([fs.readFileSync(at('index.gmi'), 'utf8'), rights()]).toEqual(['# Home\n=> about.gmi About\n', before]);
});
