import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { hasContent } from '../../page/page.js';
import type { CrawledReply } from '../ask.js';
import type { QueuedUrl } from '../frontier.js';
import { ChainDetector } from './chain.js';
import { GrowthDetector } from './growth.js';
import { SameBodyDetector } from './same-body.js';
import { SeriesDetector } from './series.js';
import type { Detector, Probe, Trap, VisitedPage } from './trap.js';

/** Watches one site for traps of every shape. */
export class TrapDetector {
  readonly #detectors: readonly Detector[];

  /** `ask` gives null where the request may not be made, or fails. */
  constructor(ask: (url: SiteUrl) => Promise<CrawledReply | null>) {
    const probe: Probe = (href) => probeOnce(ask, tryParseUrl(href), true);
    this.#detectors = [GrowthDetector, SeriesDetector, SameBodyDetector, ChainDetector].map((Kind) => new Kind(probe));
  }

  async watch(visited: VisitedPage): Promise<Trap | null> {
    for (const detector of this.#detectors) {
      const trap = await detector.watch(visited);
      if (trap) return trap;
    }
    return null;
  }

  covers({ url, from }: QueuedUrl): boolean {
    return from !== null && this.#detectors.some((detector) => detector.covers(url.href, from));
  }
}

async function probeOnce(
  ask: (url: SiteUrl) => Promise<CrawledReply | null>,
  url: SiteUrl | null,
  mayRedirect: boolean,
): Promise<VisitedPage | null> {
  const answer = url && (await ask(url));
  if (!url || !answer) return null;
  const { page } = answer;
  const targets = answer.targets.filter((target) => originOf(target) === originOf(url));
  const [moved] = page.kind === 'redirect' ? targets : [];
  if (mayRedirect && moved?.href === `${url.href}/`) return probeOnce(ask, moved, false);
  return hasContent(page) || moved
    ? { href: url.href, from: null, page, links: targets.map(({ href }) => href) }
    : null;
}
