import { counted } from '../../formats/quantities.js';
import type { Core } from '../../gate/core.js';
import type { SiteProblem } from '../../library/problem.js';
import type { LibraryView } from '../../library/view.js';
import { adviceFor } from './failure.js';
import { remark } from './output.js';
import { type Progress, startProgress } from './progress.js';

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
    `What was deleted is not erased from the files yet: the library is over 256 MiB, the disk is full, or another process is using it. Run ${command} to finish.`,
  );
}

/** The library as the person may see it. The sites of a robots.txt that still waits to be saved are withheld. */
export async function personsView(core: Core): Promise<LibraryView> {
  const { saveWaitingRules } = await import('../../library/change.js');
  const { viewFor } = await import('../../library/view.js');
  saveWaitingRules(core);
  const view = viewFor(core, 'person');
  if (view.restoreNotice) remark(view.restoreNotice);
  return view;
}

/** As `personsView`, once the library of an older version has been upgraded, with a progress bar. */
export async function upgradedView({ core, signal }: { core: Core; signal: AbortSignal }): Promise<LibraryView> {
  const { upgradeLibrary } = await import('../../library/change.js');
  let progress: Progress | undefined;
  const onProgress = (done: number): void => {
    progress ??= startProgress();
    progress.update(`Upgrading the library's search index: ${Math.floor(done * 100)}%. It is safe to stop.`, done);
  };
  await upgradeLibrary(core, { signal, onProgress }).finally(() => progress?.stop());
  signal.throwIfAborted();
  return personsView(core);
}
