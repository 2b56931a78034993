import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { hasContent } from '../../page/page.js';
import type { CrawledReply } from '../ask.js';
import type { QueuedUrl } from '../frontier.js';
import { ChainDetector } from './chain.js';
import { GrowthDetector } from './growth.js';
import { SameBodyDetector } from './same-body.js';
import { SeriesDetector } from './series.js';
import { type Detector, type Probe, recent, type Trap, type VisitedPage } from './trap.js';

/** Watches one site for traps of every shape. */
export class TrapDetector {
  readonly #ask: (url: SiteUrl) => Promise<CrawledReply | null>;
  readonly #detectors: readonly Detector[];
  readonly #linked = recent<true>(5000);

  /** `ask` gives null where the request may not be made, or fails. */
  constructor(ask: (url: SiteUrl) => Promise<CrawledReply | null>) {
    this.#ask = ask;
    const probe: Probe = (href) => this.#probe(tryParseUrl(href), true);
    this.#detectors = [GrowthDetector, SeriesDetector, SameBodyDetector, ChainDetector].map((Kind) => new Kind(probe));
  }

  async watch(read: Omit<VisitedPage, 'newLinks'>): Promise<Trap | null> {
    const [visited, wasLinked] = [this.#withNewLinks(read), this.#linked.has(read.href)];
    for (const link of read.links) this.#linked.set(link, true);
    for (const detector of this.#detectors) {
      const trap = await detector.watch(visited, wasLinked);
      if (trap) return trap;
    }
    return null;
  }

  covers({ url, from }: QueuedUrl): boolean {
    return from !== null && this.#detectors.some((detector) => detector.covers(url.href, from));
  }

  async #probe(url: SiteUrl | null, mayRedirect: boolean): Promise<VisitedPage | null> {
    const answer = url && (await this.#ask(url));
    if (!url || !answer) return null;
    const { page } = answer;
    const targets = answer.targets.filter((target) => originOf(target) === originOf(url));
    const [moved] = page.kind === 'redirect' ? targets : [];
    if (mayRedirect && moved?.href === `${url.href}/`) return this.#probe(moved, false);
    if (!hasContent(page) && !moved) return null;
    return this.#withNewLinks({ href: url.href, from: null, page, links: targets.map(({ href }) => href) });
  }

  #withNewLinks(read: Omit<VisitedPage, 'newLinks'>): VisitedPage {
    return { ...read, newLinks: read.links.filter((link) => link !== read.href && !this.#linked.has(link)) };
  }
}
