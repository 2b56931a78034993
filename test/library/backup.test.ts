import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { backUp } from '../../src/library/backup.js';
import { recheck } from '../../src/library/recheck/recheck.js';
import { withLibraryRules } from '../../src/library/rules/watch-rules.js';
import { MIGRATIONS } from '../../src/library/schema.js';
import { viewFor } from '../../src/library/view.js';
import { Reader } from '../../src/reader/reader.js';
import { Sqlite } from '../../src/store/sqlite.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { setRules } from '../support/library.js';
import { gemtext } from '../support/sites.js';
import { garden, isInFiles, rules, testLibrary } from './support.js';

async function crawled() {
  const [kept, backup] = [testLibrary(), folder()];
  const host = await garden({ '/~ash/': gemtext('# Sloe jelly\n') });
  await kept.crawl([host.url, `${host.url}/~ash/`]);
  const restored = () => testCore({ PORCHLIGHT_DATA_DIR: backup }, { clock: kept.clock });
  const shown = () => viewFor(restored(), 'person').index.search('jelly').total;
  return { ...kept, host, backup, restored, shown, save: () => backUp(kept.anew(), backup, { force: true }) };
}

describe('a new backup', () => {
  it('holds no word of a page that is deleted and not yet erased', async () => {
    const { library, host, clock, backup, save, isOnDisk } = await crawled();
    setRules(library, `${host.url}/robots.txt`, 'User-agent: *\nDisallow: /diary\n', clock.now());
    await save();
    expect([isOnDisk('medlar'), isInFiles(backup, 'medlar'), isInFiles(backup, 'fruit')]).toEqual([true, false, true]);
  });

  it('holds no page whose no waits for a busy library, and leaves that no waiting', async () => {
    const { library, host, anew, backup, save, found } = await crawled();
    host.routes['/robots.txt'] = rules('*', '/diary');
    library.database.begin();
    await new Reader(withLibraryRules(anew())).fetch(host.url);
    await save();
    library.database.rollBack();
    expect([isInFiles(backup, 'medlar'), found('medlar')]).toEqual([false, []]);
    expect(readdirSync(backup)).toEqual(['library.db', 'state.db']);
  });

  it('clears away one that was killed, without --force', async () => {
    const [{ library, anew, backup }, remains] = [await crawled(), '.unfinished-Ab12Cd'];
    mkdirSync(join(backup, remains));
    copyFileSync(library.database.file, join(backup, remains, 'library.db'));
    await backUp(anew(), backup);
    expect(existsSync(join(backup, remains))).toBe(false);
  });

  it('keeps the format of an older library', async () => {
    const [core, backup, older] = [testCore(), folder(), MIGRATIONS.slice(0, 3)];
    Sqlite.open(core.settings.places.libraryFile, older).close();
    await backUp(core, backup);
    expect(() => Sqlite.open(join(backup, 'library.db'), older).close()).not.toThrow();
  });
});

describe('a restored backup', () => {
  it("shows nothing of a site until its own and its users' robots.txt have been tried, and says so", async () => {
    const { host, save, restored, shown, found } = await crawled();
    await save();
    host.routes['/~ash/robots.txt'] = rules('*', '/');
    const view = viewFor(restored(), 'person');
    expect([shown(), found('jelly').length, view.restoreNotice]).toEqual([0, 3, expect.stringContaining('recheck')]);
    expect(() => view.archive.copyOf(parseUrl(host.url))).toThrow(/restored from a backup/);
    await new Reader(withLibraryRules(restored())).fetch(host.url);
    await recheck(restored(), { dryRun: true });
    expect(shown()).toBe(0);
    await recheck(restored());
    expect([shown(), viewFor(restored(), 'person').restoreNotice]).toEqual([2, null]);
  });

  it('shows a site again that was tried and is gone', async () => {
    const { host, save, restored, shown } = await crawled();
    await save();
    host.stop();
    await recheck(restored());
    expect(shown()).toBe(3);
  });

  it('shows all at once if an earlier version made it', async () => {
    const { library, backup, shown } = await crawled();
    library.database.exec(`VACUUM INTO '${join(backup, 'library.db')}'`);
    expect(shown()).toBe(3);
  });
});
