import { PorchlightError } from '../../errors/error.js';
import type { Core } from '../../gate/core.js';
import { type Library, openLibrary } from '../../library/library.js';
import { recheck } from '../../library/recheck/recheck.js';
import { withLibrary } from '../../library/with-library.js';
import { logFault } from '../../serve/exchange.js';
import { libraryExists } from '../../store/library/database.js';
import { work } from '../jobs/work.js';
import { libraryPage } from '../pages/library-page.js';
import { readingOf } from '../pages/reading.js';
import { render } from '../render/render.js';
import type { Task, WorkerMessage } from './worker.js';

/** The child's side of a `Worker`. It does the portal's tasks until the channel closes or the signal aborts. */
export async function serveAsWorker(core: Core, stop: AbortSignal): Promise<void> {
  const dismissal = new AbortController();
  const signal = AbortSignal.any([stop, dismissal.signal]);
  const send = (result: WorkerMessage['result']): void =>
    void (process.connected && process.send?.({ result }, () => {}));
  let kept: Library | undefined;
  let current: Promise<void> = Promise.resolve();

  function library(): Library {
    // Until there is a file, each look is at an empty stand-in.
    if (kept?.database.file === core.settings.places.libraryFile) return kept;
    if (kept && !libraryExists(core.settings.places)) return kept;
    kept?.close();
    kept = undefined;
    kept = openLibrary(core, { create: false });
    return kept;
  }

  async function perform(task: Task): Promise<WorkerMessage['result']> {
    if (task.kind === 'job') return work(core, task.order, signal);
    if (task.kind === 'recheck') return recheckAll(core, signal);
    return render(libraryPage(readingOf(library(), task.place, task.view.medium)), task.place, task.view);
  }

  function report(error: unknown): void {
    if (error instanceof PorchlightError) core.log('ERROR', `${error.message} ${error.nextStep}`, { code: error.code });
    else if (!signal.aborted) logFault(core.log, error);
    send(null);
  }

  process.on('message', (task: Task) => {
    current = perform(task).then(send, report);
  });
  process.once('disconnect', () => dismissal.abort());
  send(null);
  if (process.connected && !signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  await current;
  kept?.close();
  if (process.connected) process.disconnect();
}

async function recheckAll(core: Core, signal: AbortSignal): Promise<true> {
  const report = await withLibrary(core, { create: false }, (library) => recheck(library, { signal }));
  const { sites, removed_from_search, removed_from_archive } = report;
  core.log('INFO', 'Rechecked the library', { sites: sites.length, removed_from_search, removed_from_archive });
  return true;
}
