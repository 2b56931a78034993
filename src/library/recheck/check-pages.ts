import { ask, type CrawledReply } from '../../crawl/ask.js';
import { isActionLink } from '../../formats/action-link.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import type { VisitOptions } from '../../gate/visit.js';
import { failureOf } from '../../page/failure.js';
import { hasContent } from '../../page/page.js';
import type { Library } from '../library.js';
import { problemOf, type SiteProblem, siteError } from '../problem.js';
import { absenceOf, applyAbsence, type Removed, totalRemoved } from '../removal.js';
import type { Changes } from './changes.js';
import { isLongMissing } from './retention.js';

/**
 * The pages to ask for: each whose copies are due for deletion, since it may have come back, and a few of the rest,
 * other ones each day. So a 52 is heard in the end even where nobody crawls again.
 */
export function pagesToCheck(library: Library, held: readonly SiteUrl[], sampleSize: number): SiteUrl[] {
  const start = (Math.floor(library.core.clock.now() / DAY_MS) * sampleSize) % held.length;
  const isSampled = (index: number): boolean => (index - start + held.length) % held.length < sampleSize;
  return held.filter((url, index) => isSampled(index) || isLongMissing(library, url.href));
}

/** `missing` is a 51 or its like on Gopher, and `gone` a 52. `unknown` is any other failure, or no answer. */
export type PageCheck =
  | { readonly url: string; readonly state: 'present' | 'missing' | 'gone' | 'barred' | 'action' }
  | { readonly url: string; readonly state: 'unknown'; readonly error: SiteProblem };

/** Asks one site for pages, each once, and applies retention to the answers. It stops at a sign of trouble. */
export class PageChecker {
  /** By URL. */
  readonly checks = new Map<string, PageCheck>();
  answered = 0;
  readonly #library: Library;
  readonly #changes: Changes;
  readonly #signal: AbortSignal;
  readonly #named: readonly SiteUrl[];
  #trouble: SiteProblem | undefined;

  /** It asks for no action link but those that were `named`. An older library may hold others. */
  constructor(library: Library, changes: Changes, signal: AbortSignal, named: readonly SiteUrl[]) {
    this.#library = library;
    this.#changes = changes;
    this.#signal = signal;
    this.#named = named;
  }

  async check(url: SiteUrl): Promise<PageCheck> {
    const known = this.checks.get(url.href);
    if (known) return known;
    if (this.#trouble) return { url: url.href, state: 'unknown', error: this.#trouble };
    const check = await this.#ask(url).catch((caught): PageCheck => {
      const error = siteError(caught);
      if (error.code === 'BLOCKED_BY_ROBOTS') return { url: url.href, state: 'barred' };
      this.#trouble = problemOf(error);
      return { url: url.href, state: 'unknown', error: this.#trouble };
    });
    this.checks.set(url.href, check);
    return check;
  }

  async #ask(url: SiteUrl): Promise<PageCheck> {
    if (isActionLink(url) && this.#named.every(({ href }) => href !== url.href)) {
      this.#changes.make(() => deleteIfLongMissing(this.#library, url.href));
      return { url: url.href, state: 'action' };
    }
    const { core, captures, policy } = this.#library;
    const latest = captures.latest(url.href);
    const roles: Role[] = latest && policy.mayKeep(url, 'archive') ? ['archive'] : ['search'];
    const sendOptions = latest?.kind === 'missing' ? { maxBytes: core.settings.library.archiveMaxSize } : {};
    const visiting: VisitOptions = { roles, signal: this.#signal, onRobotsRead: this.#changes.onRobotsRead };
    const answer = await ask(core, url, visiting, sendOptions);
    const { page } = answer;
    if (page.kind === 'failure' && page.status === 44) throw failureOf(page);
    this.#changes.make(() => applyAnswer(this.#library, answer));
    this.answered++;
    if (page.kind !== 'failure') return { url: url.href, state: 'present' };
    const state = absenceOf(page);
    return state ? { url: url.href, state } : { url: url.href, state: 'unknown', error: problemOf(failureOf(page)) };
  }
}

export function isAbsent({ state }: PageCheck): boolean {
  return state === 'missing' || state === 'gone';
}

/** A page's vanishing and its return go into its history. A change of content is left to `crawl` and `archive save`. */
function applyAnswer(library: Library, { page, reply }: CrawledReply): Removed {
  const url = page.url.href;
  const latest = library.captures.latest(url);
  const isMissing = absenceOf(page) === 'missing';
  const isBack = latest?.kind === 'missing' && (hasContent(page) || page.kind === 'redirect');
  if (latest && (isMissing || isBack))
    library.captures.keep(reply, reply.fetchedAt, latest.isVersion ? 'version' : 'copy');
  const expired = isMissing ? deleteIfLongMissing(library, url) : {};
  return totalRemoved([applyAbsence(library, page), expired]);
}

function deleteIfLongMissing(library: Library, url: string): Partial<Removed> {
  const fromArchive = isLongMissing(library, url) ? library.captures.delete({ url }).pages : 0;
  if (fromArchive > 0) library.crawls.markGone(url, library.core.clock.now());
  return { fromArchive };
}
