import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { garden } from './support.js';

it('says that the disk is full, goes on reading, and writes again when there is room', async ({ skip }) => {
  const disk = folder();
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', disk]).status !== 0)
    skip('needs the right to mount a small disk');
  onTestFinished(() => void spawnSync('umount', ['-l', disk]));
  const [user, host] = [product({ PORCHLIGHT_DATA_DIR: disk }), await garden()];
  await user.json(['crawl', host.url]);
  expect(() => writeFileSync(`${disk}/filler`, Buffer.alloc(2 ** 23))).toThrow(/ENOSPC/);

  expect((await user.json(['search', 'medlar'])).total).toBe(1);
  expect((await user.run(['archive', 'show', `${host.url}/diary.gmi`])).stdout).toContain('medlar');
  expect(await user.run(['crawl'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/disk .* is full.*STORE_FULL/s),
  });
  const { client } = await user.mcp();
  const found = async () =>
    (await client.callTool({ name: 'library_search', arguments: { query: 'medlar' } })).structuredContent;
  expect(await found()).toMatchObject({ total: 1 });

  rmSync(`${disk}/filler`);
  await user.json(['forget', `${host.url}/diary.gmi`, '--yes']);
  expect(await found()).toMatchObject({ total: 0 });
});
