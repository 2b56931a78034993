// Looks round a site for the answer to one question, with no more requests than a person's visit might make.
import { LRUCache } from 'lru-cache';
import { hasCode, type PorchlightError } from '../../errors/error.js';
import { statusClass } from '../../formats/gemini-header.js';
import { isFrontPage, isSamePage, siteOf, siteUrlAt } from '../../formats/site.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { followingRedirects } from '../../gate/redirects.js';
import { SharedWork } from '../../gate/shared-work.js';
import type { Visit } from '../../gate/visit.js';
import { failureOf } from '../../page/failure.js';
import { hasContent, type Page, readPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { siteError } from '../problem.js';
import type { SearchResults } from '../search/results.js';
import { type Allowance, isBarred, KEEP_MS, type Question, ROLES } from './fetch-site.js';
import { LinkChooser } from './next-link.js';
import { type OwnSearch, ownSearchOn } from './search-links.js';
import { type Answer, mayBeText, SeenPages } from './seen-pages.js';

export interface Findings {
  readonly found: SearchResults;
  isRead(url: string): boolean;
  readonly pagesRead: number;
  /** How many of those were too long or too slow to be read to their end. */
  readonly pagesCut: number;
  readonly linksUnread: number;
  readonly hasOtherUsers: boolean;
  /** Why it ended before it had read what it meant to. */
  readonly cutShortBy: 'time' | 'failures' | null;
  readonly ownSearch: OwnSearch;
}

/** What one site has answered lately. It is judged by the rules again each time that it is used. */
interface RecentVisit {
  /** By URL, in the order asked. */
  readonly answers: Map<string, Answer>;
  /** What each question was answered from, so that its later pages of results come from the same list. */
  readonly questions: Map<string, Pick<Findings, 'cutShortBy'> & { readonly answers: readonly Answer[] }>;
  readonly requests: SharedWork<Answer>;
  readonly until: number;
}

/** Enough for a list of some thousands of links. */
const MAX_PAGE_BYTES = 512 * 1024;
/** One page that hangs must not use up all the time. */
const PAGE_SECONDS = 10;
const MAX_FAILURES = 3;
const MAX_SITES_KEPT = 8;
/** Past either of these, a new question starts afresh. Each question has to index all that is kept. */
const MAX_ANSWERS_KEPT = 100;
const MAX_BYTES_KEPT = 8 * 2 ** 20;

class RecentVisits {
  // The timer only gives the memory back. Whether a visit is fresh goes by the core's clock.
  readonly #visits = new LRUCache<string, RecentVisit>({ max: MAX_SITES_KEPT, ttl: KEEP_MS, ttlAutopurge: true });

  for(question: Question, now: number): RecentVisit {
    const site = siteOf(question.scope);
    const known = this.#visits.get(site.href);
    if (known && now < known.until && (hasRoom(known) || known.questions.has(keyOf(question)))) return known;
    const visit = {
      answers: new Map(),
      questions: new Map(),
      requests: new SharedWork<Answer>(),
      until: now + KEEP_MS,
    };
    this.#visits.set(site.href, visit);
    return visit;
  }

  close(): void {
    this.#visits.clear();
  }
}

export function wasLookedRoundFor(core: Core, question: Question): boolean {
  return core.shared(RecentVisits).for(question, core.clock.now()).questions.has(keyOf(question));
}

/** Null if the site bars searches. It throws if the page to start from cannot be fetched. */
export async function lookRound(core: Core, question: Question, allowance: Allowance): Promise<Findings | null> {
  const { scope, query, offset, limit, signal } = question;
  const visit = allowance.begin(scope, { roles: ROLES, signal });
  const rules = await core.gate.robotsFor(scope, visit);
  if (isBarred(rules, scope)) return null;
  const seen = new SeenPages(core, question, rules);
  try {
    const recent = core.shared(RecentVisits).for(question, core.clock.now());
    const look = new Look(core, seen, recent, visit, allowance);
    const earlier = recent.questions.get(keyOf(question));
    const settled = offset || !earlier?.cutShortBy ? earlier : undefined;
    for (const answer of settled?.answers ?? [...recent.answers.values()]) await seen.add(answer);
    if (!settled) await look.start(question);
    const first = seen.pages.find(({ url }) => isFrontPage(url)) ?? seen.pages[0];
    const ownSearch = await ownSearchOn(first, core.gate, allowance, signal);
    const cutShortBy = settled ? settled.cutShortBy : await look.goRound();
    recent.questions.set(keyOf(question), { answers: [...seen.answers.values()], cutShortBy });
    return {
      found: seen.index.search(query, { offset, limit }),
      isRead: (url) => seen.linkTo(parseUrl(url))?.state === 'read',
      pagesRead: seen.count('read'),
      pagesCut: seen.pages.filter(isCut).length,
      linksUnread: seen.count('new'),
      hasOtherUsers: seen.hasOtherUsers,
      cutShortBy,
      ownSearch,
    };
  } finally {
    seen.close();
  }
}

/** The requests of one call. */
class Look {
  readonly #core: Core;
  readonly #seen: SeenPages;
  readonly #recent: RecentVisit;
  readonly #visit: Visit;
  readonly #allowance: Allowance;
  readonly #failures: PorchlightError[] = [];
  #addsSlashes = false;

  constructor(core: Core, seen: SeenPages, recent: RecentVisit, visit: Visit, allowance: Allowance) {
    this.#core = core;
    this.#seen = seen;
    this.#recent = recent;
    this.#visit = visit;
    this.#allowance = allowance;
  }

  /** Reads the site's or the folder's first page, and the page that was given. */
  async start({ given, scope }: Question): Promise<void> {
    const seen = this.#seen;
    const isKnown = seen.linkTo(scope)?.state === 'read';
    const front = isKnown ? null : await this.#open(isSamePage(given, scope) ? given : usualNameOf(scope));
    if (!isSamePage(given, scope) && mayBeText(given)) await this.#open(given);
    // A folder that has no list of its own may have its pages listed on the front page.
    if (seen.count('new') === 0 && seen.count('read') === 0) await this.#open(usualNameOf(siteOf(scope)));
    const failure = front?.kind === 'failure' ? failureOf(front) : undefined;
    if (seen.count('read') === 0 && (this.#failures[0] ?? failure)) throw this.#failures[0] ?? failure;
  }

  async goRound(): Promise<Findings['cutShortBy']> {
    const chooser = new LinkChooser(this.#seen);
    while (this.#allowance.requestsLeft > 0) {
      const link = chooser.next(this.#allowance.requestsLeft);
      if (!link) break;
      if (this.#reasonToStop) return this.#reasonToStop;
      link.state = 'tried';
      await this.#follow(link.url);
    }
    return null;
  }

  /** Once a server has redirected `/log` to `/log/`, its other folders are asked for with their slash. */
  async #follow(url: SiteUrl): Promise<void> {
    const folder = siteUrlAt(url, `${url.path}/`);
    const guessed =
      this.#addsSlashes && !url.path.endsWith('/') && isSamePage(folder, url) && (await this.#open(folder));
    if (guessed && hasContent(guessed)) return;
    if (guessed) this.#addsSlashes = false;
    const page = await this.#open(url);
    if (!guessed && page?.url.href === folder.href) this.#addsSlashes = true;
  }

  get #reasonToStop(): Findings['cutShortBy'] {
    if (this.#allowance.secondsLeft <= 0 || this.#failures.some((error) => hasCode(error, 'SLOW_DOWN'))) return 'time';
    return this.#failures.length >= MAX_FAILURES ? 'failures' : null;
  }

  /** Gives the page that a link ends at, if it could be read. */
  async #open(first: SiteUrl): Promise<Page | undefined> {
    const mayAsk = (url: SiteUrl): boolean =>
      this.#seen.mayOpen(url) && this.#allowance.requestsLeft > 0 && !this.#reasonToStop;
    const ask = async (url: SiteUrl): Promise<Answer> => {
      const { answers, requests } = this.#recent;
      const answer =
        answers.get(url.href) ??
        (await requests.join(url.href, this.#visit.signal, (signal) => this.#request(url, signal)));
      await this.#seen.add(answer);
      return answer;
    };
    try {
      return mayAsk(first) ? (await followingRedirects(first, [], ask, mayAsk)).page : undefined;
    } catch (error) {
      this.#visit.signal?.throwIfAborted();
      this.#failures.push(siteError(error));
      return undefined;
    }
  }

  async #request(url: SiteUrl, signal: AbortSignal): Promise<Answer> {
    const own = this.#allowance.begin(url, { roles: ROLES, signal, seconds: PAGE_SECONDS });
    const { routes, robots } = this.#visit;
    this.#allowance.spend();
    const maxBytes = Math.min(MAX_PAGE_BYTES, this.#core.settings[url.scheme].maxResponseSize);
    const reply = await this.#core.gate.fetch(url, { ...own, routes, robots }, { maxBytes });
    const answer = { page: readPage(reply), fetchedAt: reply.fetchedAt };
    const { page } = answer;
    if (page.kind === 'failure' && page.status && statusClass(page.status) === 'temporary')
      throw failureOf(page, reply.heldForMs);
    this.#recent.answers.set(url.href, answer);
    return answer;
  }
}

function hasRoom({ answers }: RecentVisit): boolean {
  const bytes = [...answers.values()].reduce((sum, { page }) => sum + (hasContent(page) ? page.size : 0), 0);
  return answers.size < MAX_ANSWERS_KEPT && bytes < MAX_BYTES_KEPT;
}

function keyOf({ scope, query }: Question): string {
  return `${scope.href} ${query}`;
}

/** Every hole answers the empty selector, and not every one answers "/". */
function usualNameOf(folder: SiteUrl): SiteUrl {
  return folder.scheme === 'gopher' && folder.path === '/' ? siteUrlAt(folder, '') : folder;
}
