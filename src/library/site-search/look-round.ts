// Looks round a site for the answer to one question, with no more requests than a person's visit might make.
import { setImmediate } from 'node:timers/promises';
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
import { siteError } from '../problem.js';
import type { SearchResults } from '../search/results.js';
import { type Allowance, isBarred, KEEP_MS, type Question, ROLES, searchLinksOn } from './fetch-site.js';
import { LinkChooser, mayBeText } from './next-link.js';
import type { SearchLink } from './results.js';
import { type Answer, SeenPages } from './seen-pages.js';

export interface Findings {
  readonly found: SearchResults;
  isRead(url: string): boolean;
  readonly pagesRead: number;
  readonly linksUnread: number;
  readonly hasOtherUsers: boolean;
  /** Why it ended before it had read what it meant to. */
  readonly cutShortBy: 'time' | 'failures' | null;
  readonly searchLinks: readonly SearchLink[];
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
const MAX_ANSWERS_KEPT = 100;

class RecentVisits {
  // The timer only gives the memory back. Whether a visit is fresh goes by the core's clock.
  readonly #visits = new LRUCache<string, RecentVisit>({ max: MAX_SITES_KEPT, ttl: KEEP_MS, ttlAutopurge: true });

  for(question: Question, now: number): RecentVisit {
    const site = siteOf(question.scope);
    const known = this.#visits.get(site.href);
    const hasRoom = known && (known.answers.size < MAX_ANSWERS_KEPT || known.questions.has(keyOf(question)));
    if (hasRoom && now < known.until) return known;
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
  const visit = core.gate.begin(scope, { roles: ROLES, signal });
  const rules = await core.gate.robotsFor(scope, visit);
  if (isBarred(rules, scope)) return null;
  const seen = new SeenPages(core, question, rules);
  try {
    const recent = core.shared(RecentVisits).for(question, core.clock.now());
    const look = new Look(core, seen, recent, visit, allowance);
    const earlier = recent.questions.get(keyOf(question));
    const settled = offset || !earlier?.cutShortBy ? earlier : undefined;
    for (const answer of settled?.answers ?? [...recent.answers.values()]) await look.take(answer);
    const cutShortBy = settled ? settled.cutShortBy : await look.goRound(question);
    const answers = [...seen.answers.values()];
    recent.questions.set(keyOf(question), { answers, cutShortBy });

    const pages = answers.map(({ page }) => page).filter(hasContent);
    const first = pages.find(({ url }) => isFrontPage(url)) ?? pages[0];
    return {
      found: seen.index.search(query, { offset, limit }),
      isRead: (url) => seen.linkTo(parseUrl(url))?.state === 'read',
      pagesRead: seen.count('read'),
      linksUnread: seen.count('new'),
      hasOtherUsers: seen.hasOtherUsers,
      cutShortBy,
      searchLinks: first ? searchLinksOn(first) : [],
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

  async take(answer: Answer): Promise<void> {
    this.#seen.add(answer);
    await setImmediate();
  }

  async goRound({ given, scope }: Question): Promise<Findings['cutShortBy']> {
    const seen = this.#seen;
    const front = await this.#open(isSamePage(given, scope) ? given : usualNameOf(scope));
    if (!isSamePage(given, scope) && mayBeText(given)) await this.#open(given);
    // A folder that has no list of its own may have its pages listed on the front page.
    if (seen.count('new') === 0 && seen.count('read') === 0) await this.#open(usualNameOf(siteOf(scope)));
    const failure = front?.kind === 'failure' ? failureOf(front) : undefined;
    if (seen.count('read') === 0 && (this.#failures[0] ?? failure)) throw this.#failures[0] ?? failure;

    const chooser = new LinkChooser(seen);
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
      await this.take(answer);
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
    const { gate } = this.#core;
    const { secondsLeft } = this.#allowance;
    const timeoutSeconds = Math.min(PAGE_SECONDS, this.#core.settings[url.scheme].timeoutSeconds, secondsLeft);
    const own = gate.begin(url, { roles: ROLES, signal, timeoutSeconds, queueSeconds: secondsLeft - timeoutSeconds });
    const { routes, robots } = this.#visit;
    this.#allowance.spend();
    const maxBytes = Math.min(MAX_PAGE_BYTES, this.#core.settings[url.scheme].maxResponseSize);
    const reply = await gate.fetch(url, { ...own, routes, robots }, { maxBytes });
    const answer = { page: readPage(reply), fetchedAt: reply.fetchedAt };
    const { page } = answer;
    if (page.kind === 'failure' && page.status && statusClass(page.status) === 'temporary')
      throw failureOf(page, reply.heldForMs);
    this.#recent.answers.set(url.href, answer);
    return answer;
  }
}

function keyOf({ scope, query }: Question): string {
  return `${scope.href} ${query}`;
}

/** Every hole answers the empty selector, and not every one answers "/". */
function usualNameOf(folder: SiteUrl): SiteUrl {
  return folder.scheme === 'gopher' && folder.path === '/' ? siteUrlAt(folder, '') : folder;
}
