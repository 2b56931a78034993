import { originOf, parseUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { QueuedUrl } from './frontier.js';
import { SiteScheduler } from './site-scheduler.js';
import { SiteWalk, type UnfinishedSite, type WalkOptions } from './site-walk.js';

const MAX_SOCKETS = 64;

/** Works through a frontier until every site is finished or set aside. If the signal aborts, it rejects with the reason. */
export async function walk(core: Core, options: WalkOptions): Promise<UnfinishedSite[]> {
  const { frontier, maxSockets = MAX_SOCKETS, pagesPerHost = Infinity } = options;
  const walks = new Map<string, SiteWalk>();
  const budgets = new Map<string, { left: number }>();
  const setAside = new Map<string, UnfinishedSite>();

  const begin = ({ url }: QueuedUrl, signal: AbortSignal): SiteWalk => {
    const budget = budgets.get(url.host) ?? { left: pagesPerHost };
    budgets.set(url.host, budget);
    return new SiteWalk(core, { ...options, signal }, budget);
  };

  const scheduler: SiteScheduler = new SiteScheduler(core.clock, maxSockets, async (site, signal) => {
    if (scheduler.needsAddressOf(site)) {
      // A site that has no address fails at its first request, which says why.
      scheduler.setAddress(site, await core.gate.addressOf(parseUrl(site), { ...options, signal }).catch(() => site));
      return 0;
    }
    const queued = setAside.has(site) ? null : await frontier.next(site);
    if (!queued) return null;
    if (queued === 'later') return 0;
    const siteWalk = walks.get(site) ?? begin(queued, signal);
    walks.set(site, siteWalk);
    const step = await siteWalk.take(queued);
    if (step.kind === 'stop') {
      walks.delete(site);
      setAside.set(site, { site, error: step.error });
      options.onSetAside?.({ site, error: step.error });
      return null;
    }
    if (step.kind === 'retry') return step.restMs;
    await options.onOutcome(step.outcome);
    await frontier.markDone(queued, step.found);
    for (const other of new Set(step.found.map(({ url }) => originOf(url)))) scheduler.call(other);
    return step.restMs > 0 && !(await frontier.next(site)) ? null : step.restMs;
  });

  for (const site of await frontier.sites()) scheduler.call(site);
  await scheduler.run(options.signal);
  return [...setAside.values()];
}
