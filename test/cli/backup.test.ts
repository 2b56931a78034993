import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { capsule, gemtext } from '../support/sites.js';

it('copies a library in the middle of a crawl, and the copy goes on from there', async () => {
  const [user, backup] = [product(), join(folder(), 'new')];
  let reached = () => {};
  const isHalfway = new Promise<void>((resolve) => {
    reached = resolve;
  });
  const site = await capsule({ '/': gemtext('# Quince\n=> a\n'), '/a': () => void reached() });
  await user.json(['identity', 'create', 'ash']);
  const crawl = user.start(['crawl', site.url]);
  await isHalfway;
  const { files } = await user.json(['backup', backup]);
  crawl.child.kill('SIGKILL');
  await crawl.ended;
  expect(files.map(({ name }) => name)).toEqual(['library.db', 'state.db']);
  expect(readdirSync(backup)).toEqual(['library.db', 'state.db']);
  expect(await user.run(['backup', backup])).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect((await user.run(['backup', backup, '--force'])).code).toBe(0);

  const restored = product({ PORCHLIGHT_DATA_DIR: backup });
  site.routes['/a'] = gemtext('# Medlar\n');
  expect(await restored.json(['crawl'])).toMatchObject({ resumed: true, read: 1 });
  expect((await restored.json(['search', 'quince OR medlar'])).total).toBe(2);
  expect((await restored.run(['identity', 'list'])).stdout).toContain('ash');
  expect((await restored.run(['backup', join(backup, 'inside')])).stderr).toContain('in the data folder itself');
});
