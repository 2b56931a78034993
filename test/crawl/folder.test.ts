import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PublishedFolder } from '../../src/crawl/folder.js';
import { folder } from '../support/folders.js';

const listed = async (root: string) =>
  (await new PublishedFolder(root).walk()).map(({ kind, path }) => `${kind} ${path}`);

test('a folder is listed in order, and hidden names are reported but not entered', async () => {
  const root = folder({ 'b/z': '', 'b/A': '', a: '', '.git/config': '', '.well-known/security.txt': '' });
  expect(await listed(root)).toEqual([
    'hidden .git',
    'folder .well-known',
    'file .well-known/security.txt',
    'file a',
    'folder b',
    'file b/A',
    'file b/z',
  ]);
});

test.skipIf(process.platform === 'win32')('symbolic links are followed unless they loop, dangle or leave', async () => {
  const root = folder({ 'real/page': '' });
  const links = { alias: 'real', 'real/up': '..', dangling: 'nowhere', itself: 'itself', out: folder() };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  expect(await listed(root)).toEqual([
    'folder alias',
    'file alias/page',
    'loop alias/up',
    'unreadable dangling',
    'unreadable itself',
    'outside out',
    'folder real',
    'file real/page',
    'loop real/up',
  ]);
});

test('a missing folder, or a file in its place, is a clear error', () => {
  const root = folder({ page: '' });
  expect(() => new PublishedFolder(join(root, 'none'))).toThrow('There is no such file or folder.');
  expect(() => new PublishedFolder(join(root, 'page'))).toThrow('That is a file');
});
