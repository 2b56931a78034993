import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { createLog } from '../../src/cli/log.js';
import { runBanCommand } from '../../src/serve/ban-control.js';
import { hosted } from '../host/hosted.js';
import { fakeClock, testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { repeat } from './clients.js';

const HOUR = 3_600_000;

function owner(dataDir = folder()) {
  const [clock, logged] = [fakeClock(), []];
  const core = testCore({ PORCHLIGHT_DATA_DIR: dataDir }, { clock, log: (...line) => logged.push(line) });
  const start = async (options = {}) => {
    const limit = { requests: 1, seconds: 10 };
    const site = await hosted({ 'a.txt': 'Open' }, { geminiPort: false, exempt: [], limit, ...options }, core);
    const ask = () => site.gopher('/a.txt');
    return { ask, offend: async () => (await repeat(2, ask)).at(-1), close: site.server.close };
  };
  const run = (action: string, address?: string) => runBanCommand(dataDir, { action, address }, clock.now());
  return { dataDir, clock, logged, start, run };
}

describe('bans', () => {
  it('are counted and lifted in every running server, and by default never touch the disk', async () => {
    const { dataDir, start, run } = owner();
    const sites = [await start(), await start()];
    for (const site of sites) await site.offend();
    expect(await run('list')).toMatchObject({ servers: 2, bans: [{ offence: 'too-fast' }, { offence: 'too-fast' }] });
    expect((await run('lift', '192.0.2.1')).bans).toEqual([]);
    expect((await run('lift', '::ffff:127.0.0.1')).bans).toHaveLength(2);
    for (const site of sites) expect(await site.ask()).toMatch(/^Open/);

    await sites[0].offend();
    for (const site of sites) await site.close();
    expect(readdirSync(dataDir, { recursive: true })).toEqual(['run']);
    expect(await (await start()).ask()).toMatch(/^Open/);
  });

  it('outlast a restart on request, with their probation and with no address on disk or in the log', async () => {
    const { dataDir, clock, logged, start, run } = owner();
    const first = await start({ keepBans: true });
    await first.offend();
    expect((await run('list')).bans).toHaveLength(1);
    await first.close();
    const file = join(dataDir, 'bans.db');
    expect(readFileSync(file, 'latin1') + JSON.stringify(logged)).not.toContain('127.0.0.1');
    if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);

    clock.advance(15_000);
    const second = await start({ keepBans: true });
    expect(await second.ask()).toContain('more than 1 request in 10 seconds. Try again in 45 seconds.');
    await second.close();
    clock.advance(45_000);
    expect(await (await start({ keepBans: true })).offend()).toContain('120 seconds');
  });

  it('are logged with their address on request, in the form that the fail2ban filter of the docs matches', async () => {
    const { logged, start } = owner();
    await (await start({ logOffenders: true })).offend();
    const written = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    createLog(testCore().settings, 'text')(...logged.at(-1));
    const [[line]] = written.mock.calls;
    written.mockRestore();
    expect(line).toBe('warning: An address was banned address=127.0.0.1 offence=too-fast seconds=60\n');
    const [, filter] = /^failregex = (.*)$/m.exec(readFileSync('docs/guard.md', 'utf8'));
    expect(line.trimEnd()).toMatch(new RegExp(filter.replace('<ADDR>', '127.0.0.1')));
  });

  it.each([
    ['lifted while no server runs', ({ run }) => run('lift', '127.0.0.1')],
    ['all lifted', ({ run }) => run('lift')],
    ['past their probation', ({ clock }) => clock.advance(2 * HOUR)],
  ])('are erased from the file when %s', async (_, end) => {
    const user = owner();
    const first = await user.start({ keepBans: true });
    await first.offend();
    await first.close();
    const [{ name }] = (await user.run('list')).bans;
    await end(user);
    expect(await (await user.start({ keepBans: true })).ask()).toMatch(/^Open/);
    const files = ['bans.db', 'bans.db-wal'].map((file) => join(user.dataDir, file)).filter(existsSync);
    for (const file of files) expect(readFileSync(file, 'latin1')).not.toContain(name);
  });

  it('are not kept in a damaged file, which is left as it is', async () => {
    const { dataDir, start } = owner();
    writeFileSync(join(dataDir, 'bans.db'), 'junk '.repeat(100));
    await expect(start({ keepBans: true })).rejects.toMatchObject({ code: 'STORE_DAMAGED' });
    expect(readFileSync(join(dataDir, 'bans.db'), 'utf8')).toBe('junk '.repeat(100));
  });

  it.skipIf(process.platform === 'win32')('hold where no socket can be made, with a warning', async () => {
    const { logged, start } = owner(join(folder(), 'long'.repeat(30)));
    expect(await (await start()).offend()).toMatch(/^3Slow down/);
    expect(logged[0]).toMatchObject([
      'WARNING',
      expect.stringContaining('will not reach'),
      { cause: expect.stringContaining('too long') },
    ]);
  });
});
