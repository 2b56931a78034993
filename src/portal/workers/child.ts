import { PorchlightError } from '../../errors/error.js';
import type { Core } from '../../gate/core.js';
import { recheck } from '../../library/recheck/recheck.js';
import { viewFor } from '../../library/view.js';
import { logFault } from '../../serve/exchange.js';
import { work } from '../jobs/work.js';
import { libraryPage } from '../pages/library-page.js';
import { render } from '../render/render.js';
import type { Task, WorkerMessage } from './worker.js';

/** The child's side of a `Worker`. It does the portal's tasks until the channel closes or the signal aborts. */
export async function serveAsWorker(core: Core, stop: AbortSignal): Promise<void> {
  const dismissal = new AbortController();
  const signal = AbortSignal.any([stop, dismissal.signal]);
  const send = (result: WorkerMessage['result']): void =>
    void (process.connected && process.send?.({ result }, () => {}));
  let current: Promise<void> = Promise.resolve();

  async function perform(task: Task): Promise<WorkerMessage['result']> {
    if (task.kind === 'job') return work(core, task.order, signal);
    if (task.kind === 'recheck') return recheckAll(core, signal);
    const view = viewFor(core, task.view.medium === 'web' ? 'web' : 'person');
    return render(libraryPage({ view, place: task.place }), task.place, task.view);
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
  if (process.connected) process.disconnect();
}

async function recheckAll(core: Core, signal: AbortSignal): Promise<true> {
  const report = await recheck(core, { signal });
  const { sites, removed_from_search, removed_from_archive, erased } = report;
  core.log('INFO', 'Rechecked the library', { sites: sites.length, removed_from_search, removed_from_archive });
  if (!erased) core.log('WARNING', 'What was deleted is not erased from the files yet. The next recheck tries again.');
  return true;
}
