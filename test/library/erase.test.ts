import { expect, it, vi } from 'vitest';
import { Sqlite } from '../../src/store/sqlite.js';
import { garden, rules, testLibrary } from './support.js';

it('a library past 256 MiB is not said to be erased until a recheck has rewritten it', async () => {
  const [{ crawl, recheck, isOnDisk, library }, host] = [testLibrary(), await garden()];
  await crawl(host.url);
  // A file that really is so large would take seconds to write.
  const { get } = Sqlite.prototype;
  const large = vi.spyOn(Sqlite.prototype, 'get').mockImplementation(function (sql, ...values) {
    return sql.includes('page_count') ? { bytes: 2 ** 30 } : get.call(this, sql, ...values);
  });
  const freePages = () => library.database.all('PRAGMA freelist_count')[0].freelist_count;
  library.database.exec('CREATE TABLE filler AS SELECT zeroblob(100000); DROP TABLE filler');
  host.routes['/robots.txt'] = rules('*', '/diary');
  expect([(await crawl(host.url)).erased, freePages() > 0]).toEqual([false, true]);
  expect([(await recheck()).erased, freePages(), isOnDisk('medlar')]).toEqual([true, 0, false]);
  large.mockRestore();
});
