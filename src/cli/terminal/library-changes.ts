import { counted } from '../../formats/quantities.js';
import type { SiteProblem } from '../../library/problem.js';
import { adviceFor } from './advice.js';
import { remark } from './output.js';

export interface Removals {
  readonly removed_from_search: number;
  readonly removed_from_archive: number;
}

/** "2 pages from search and the copies of 1 page", or null if nothing was removed. */
export function removalsOf({ removed_from_search: search, removed_from_archive: archive }: Removals): string | null {
  const parts = [
    search > 0 && `${counted(search, 'page')} from search`,
    archive > 0 && `the copies of ${counted(archive, 'page')}`,
  ];
  return parts.filter(Boolean).join(' and ') || null;
}

export function describeProblem(problem: SiteProblem): string {
  return `${problem.message}\n  ${adviceFor(problem)} [${problem.code}]`;
}

export function remarkIfNotErased({ erased }: { erased: boolean }, command = '`porchlight recheck`'): void {
  if (erased) return;
  remark(
    `What was deleted is not erased from the files yet: the disk is full, or another process is using the library. Run ${command} again.`,
  );
}
