import type { PorchlightError } from '../errors/error.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { SendOptions } from '../gate/courier.js';
import type { Answer, Asking } from './ask.js';
import type { Frontier, Lead } from './frontier.js';
import { Rota } from './rota.js';
import { SiteWalk } from './site-walk.js';
import type { Trap } from './traps/trap.js';

/** What became of a lead. `skipped` is a search, a session or an answer to a prompt, none of which is sent. */
export type Outcome = { readonly lead: Lead } & (
  | ({ readonly kind: 'answered' } & Answer)
  | { readonly kind: 'failed'; readonly error: PorchlightError }
  | { readonly kind: 'barred' | 'skipped' | 'trapped' }
);

/** A site that was left with leads still waiting. `error` is null where its budget ran out. */
export interface SetAside {
  readonly site: string;
  readonly error: PorchlightError | null;
}

export interface WalkOptions extends Asking {
  readonly frontier: Frontier;
  /** Whether to queue a link or a redirect that was found at `source`. */
  follows(url: SiteUrl, source: Lead, by: 'link' | 'redirect'): boolean;
  /** Called before the lead is settled, so after a crash it may be called again for the same lead. */
  onOutcome(outcome: Outcome): void | Promise<void>;
  onTrap?(trap: Trap): void;
  onSetAside?(setAside: SetAside): void;
  sendOptions?(url: SiteUrl): Omit<SendOptions, 'identity'>;
  /** The most pages asked of one host name in this walk. */
  readonly pagesPerHost?: number;
  readonly maxSockets?: number;
  /** A 44 that asks for longer than this sets its site aside. */
  readonly longestHoldSeconds?: number;
}

const MAX_SOCKETS = 64;

/** Works through a frontier until every site is finished or set aside. If the signal aborts, it rejects with the reason. */
export async function walk(core: Core, options: WalkOptions): Promise<SetAside[]> {
  const { frontier, maxSockets = MAX_SOCKETS, pagesPerHost = Infinity } = options;
  const walks = new Map<string, SiteWalk>();
  const budgets = new Map<string, { left: number }>();
  const setAside = new Map<string, SetAside>();

  const begin = ({ url }: Lead, signal: AbortSignal): SiteWalk => {
    const budget = budgets.get(url.host) ?? { left: pagesPerHost };
    budgets.set(url.host, budget);
    return new SiteWalk(core, { ...options, signal }, budget);
  };

  const rota: Rota = new Rota(core.clock, maxSockets, async (site, signal) => {
    const lead = setAside.has(site) ? null : await frontier.next(site);
    if (!lead) return null;
    const siteWalk = walks.get(site) ?? begin(lead, signal);
    walks.set(site, siteWalk);
    const step = await siteWalk.take(lead);
    if (step.kind === 'stop') {
      walks.delete(site);
      setAside.set(site, { site, error: step.error });
      options.onSetAside?.({ site, error: step.error });
      return null;
    }
    if (step.kind === 'retry') return step.restMs;
    await options.onOutcome(step.outcome);
    await frontier.settle(lead, step.found);
    for (const other of new Set(step.found.map(({ url }) => originOf(url)))) rota.call(other);
    return step.restMs > 0 && !(await frontier.next(site)) ? null : step.restMs;
  });

  for (const site of await frontier.sites()) rota.call(site);
  await rota.run(options.signal);
  return [...setAside.values()];
}
