import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { PorchlightError } from '../../errors/error.js';
import { parseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { emptyLog, saveWaitingRules, upgradeLibrary } from '../../library/change.js';
import { crawl } from '../../library/crawler/crawl.js';
import { heldUrlOf } from '../../library/held-url.js';
import { recheck } from '../../library/recheck/recheck.js';
import { viewFor } from '../../library/view.js';
import { refusalOfWebReport } from '../../lint/consent.js';
import { logFault } from '../../serve/exchange.js';
import { work } from '../jobs/work.js';
import { audienceOf, libraryPage } from '../pages/library-page.js';
import { render } from '../render/render.js';
import type { ReadTask, Task, WorkerMessage } from './worker.js';

/** For this long, an empty library.db is taken for the start of a copy. */
const COPY_START_MS = 2000;

/** The child's side of a `Worker`. It does the portal's tasks until the channel closes or the signal aborts. */
export async function serveAsWorker(core: Core, stop: AbortSignal): Promise<void> {
  const disconnected = new AbortController();
  const signal = AbortSignal.any([stop, disconnected.signal]);
  const send = (message: WorkerMessage): void => void (process.connected && process.send?.(message, () => {}));
  let current: Promise<void> = Promise.resolve();

  function report(error: unknown): void {
    if (error instanceof PorchlightError) {
      const { code, message, nextStep, location } = error;
      send({ result: null, error: { code, message, nextStep, location } });
    } else {
      if (!signal.aborted) logFault(core.log, error);
      send({ result: null });
    }
  }

  process.on('message', (task: Task) => {
    current = perform(core, task, signal).then((result) => send({ result }), report);
  });
  process.once('disconnect', () => disconnected.abort());
  send({ result: null });
  if (process.connected && !signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  await current;
  if (process.connected) process.disconnect();
}

async function perform(core: Core, task: Task, signal: AbortSignal): Promise<WorkerMessage['result']> {
  const file = core.settings.places.libraryFile;
  const changedAt = await waitForCopyToStart(file);
  if (task.kind === 'job') return work(core, task.job, signal);
  if (task.kind === 'recheck') return recheckAll(core, signal);
  if (task.kind === 'recrawl') return recrawl(core, signal);
  try {
    saveWaitingRules(core);
    await upgradeLibrary(core, { signal });
    return read(core, task);
  } catch (error) {
    // A query can fail in any way if a copy overwrites the file beneath it.
    const hasChanged = (await stat(file).catch(() => null))?.ctimeMs !== changedAt;
    throw hasChanged && !(error instanceof PorchlightError) ? new PorchlightError('STORE_DAMAGED') : error;
  }
}

/** `cp` first empties the file. To open it then would make a new library there, and spoil the copy. Gives its last change. */
async function waitForCopyToStart(file: string): Promise<number | undefined> {
  for (;;) {
    const stats = await stat(file).catch(() => null);
    if (stats?.size !== 0 || Math.abs(Date.now() - stats.ctimeMs) > COPY_START_MS) return stats?.ctimeMs;
    await setTimeout(20);
  }
}

function read(core: Core, task: ReadTask): WorkerMessage['result'] {
  switch (task.kind) {
    case 'page': {
      const view = viewFor(core, audienceOf(task.route, task.client));
      return render(libraryPage(view, task.route), task.route, task.client);
    }
    case 'isBarredFromWeb':
      return task.urls
        .map(parseUrl)
        .some((url) => refusalOfWebReport(viewFor(core, 'web').inventory.rulesFor(url), url, { isAi: task.isAi }));
    case 'heldUrl':
      return heldUrlOf(viewFor(core, audienceOf(task.route, task.client)), task.route.argument ?? '');
    case 'size':
      return viewFor(core, 'person').index.stats();
    case 'open':
      // This task has no time limit, so it is the one in which an older library is upgraded.
      if (task.emptiesLog) emptyLog(core);
      if (task.emptiesLog === undefined) warnIfRestored(core);
      return true;
  }
}

/** For the portal's start. Later tasks of that kind only look at the file. */
function warnIfRestored(core: Core): void {
  const { restoreNotice } = viewFor(core, 'person');
  if (restoreNotice) core.log('WARNING', restoreNotice);
}

async function recheckAll(core: Core, signal: AbortSignal): Promise<true> {
  const report = await recheck(core, { signal });
  const { sites, removed_from_search, removed_from_archive, erased } = report;
  core.log('INFO', 'Rechecked the library', { sites: sites.length, removed_from_search, removed_from_archive });
  if (!erased) core.log('WARNING', 'What was deleted is not erased from the files yet. The next recheck tries again.');
  return true;
}

async function recrawl(core: Core, signal: AbortSignal): Promise<true> {
  const { read, indexed, failed, waiting, set_aside } = await crawl(core, { isScheduled: true, signal });
  const counts = { read, indexed, failed, waiting, sites_set_aside: set_aside.length };
  if (read + failed + set_aside.length > 0) core.log('INFO', 'Crawled what was due', counts);
  return true;
}
