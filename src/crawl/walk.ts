import { originOf, parseUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { SiteScheduler } from './site-scheduler.js';
import { SiteWalk, type UnfinishedSite, type WalkOptions } from './site-walk.js';

const MAX_SOCKETS = 64;

/** Works through a frontier until every site is finished or set aside. If the signal aborts, it rejects with the reason. */
export async function walk(core: Core, options: WalkOptions): Promise<UnfinishedSite[]> {
  const { frontier, maxSockets = MAX_SOCKETS } = options;
  const walks = new Map<string, SiteWalk>();
  const budgets = new Map<string, { left: number }>();
  const setAside = new Map<string, UnfinishedSite>();

  const begin = (site: string, signal: AbortSignal): SiteWalk => {
    const { host } = parseUrl(site);
    const budget = budgets.get(host) ?? { left: options.pagesAt?.(host) ?? Infinity };
    budgets.set(host, budget);
    return new SiteWalk(core, { ...options, signal }, budget);
  };

  /** Takes a site's URLs until one has cost a request. */
  const takeTurn = async (site: string, signal: AbortSignal): Promise<number | null> => {
    const siteWalk = walks.get(site) ?? begin(site, signal);
    walks.set(site, siteWalk);
    for (let queued = frontier.next(site); queued; queued = frontier.next(site)) {
      signal.throwIfAborted();
      const step = await siteWalk.take(queued);
      if ('stoppedBy' in step) {
        walks.delete(site);
        setAside.set(site, { site, error: step.stoppedBy });
        options.onSetAside?.({ site, error: step.stoppedBy });
        break;
      }
      const { outcome, found = [], restMs } = step;
      if (outcome) await options.commit(outcome, found);
      for (const other of new Set(found.map(({ url }) => originOf(url)))) scheduler.call(other);
      if (restMs !== undefined) return restMs > 0 && !frontier.next(site) ? null : restMs;
    }
    return null;
  };

  const scheduler: SiteScheduler = new SiteScheduler(core.clock, maxSockets, async (site, signal) => {
    if (!scheduler.needsAddressOf(site)) return setAside.has(site) ? null : takeTurn(site, signal);
    // A site that has no address fails at its first request, which says why.
    scheduler.setAddress(site, await core.gate.addressOf(parseUrl(site), { ...options, signal }).catch(() => site));
    return 0;
  });

  for (const site of frontier.sites()) scheduler.call(site);
  await scheduler.run(options.signal);
  return [...setAside.values()];
}
