// The pages that one check asks a site for. None is asked for twice.
import { PorchlightError } from '../../errors/error.js';
import { pageKey } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { PageEvent, SiteHistory } from './history.js';
import { type LogPage, type PageOpener, type PageRequest, readLogPage } from './log-page.js';

/**
 * What earlier checks knew of a page. It was `read`; or its link is `new` on a page that was; or it is `old`, and may
 * have been there unread since the site was first followed.
 */
export type PageAge = 'read' | 'new' | 'old';

export interface FoundPage extends LogPage {
  readonly age: PageAge;
  /** Set on a log's page for one year, or for one month of it. */
  readonly year?: number;
  readonly month?: number;
}

export interface VisitRequest extends PageRequest {
  /** Only a followed site has one. */
  readonly history?: SiteHistory;
}

export class Visit {
  /** The failures that the result should tell of. */
  readonly errors: PorchlightError[] = [];
  readonly #reader: PageOpener;
  readonly #request: VisitRequest;
  /** By the URL that was asked for. */
  readonly #answers = new Map<string, FoundPage | PorchlightError>();
  readonly #tried = new Map<string, SiteUrl>();
  readonly #listed = new Map<string, SiteUrl>();
  /** The `pageKey` of each page that has been judged. */
  readonly #judged = new Set<string>();

  constructor(reader: PageOpener, request: VisitRequest) {
    this.#reader = reader;
    this.#request = request;
  }

  get pagesAsked(): number {
    return this.#answers.size;
  }

  /** For a page that the caller has read already. */
  add(url: SiteUrl, page: LogPage): void {
    this.#answers.set(url.href, { ...page, age: 'old' });
  }

  async open(url: SiteUrl, { isNew = false, isLarge = false } = {}): Promise<FoundPage | PorchlightError> {
    const known = this.answerTo(url);
    if (known) return known;
    const age: PageAge = this.was('read', url) ? 'read' : isNew ? 'new' : 'old';
    const answer = await readLogPage(this.#reader, url, this.#request, isLarge).then(
      (page) => ({ ...page, age }),
      (error: unknown) => {
        if (this.#request.signal?.aborted) return new PorchlightError('ASK_AGAIN');
        if (error instanceof PorchlightError) return error;
        throw error;
      },
    );
    this.#answers.set(url.href, answer);
    this.#tried.set(url.href, url);
    return answer;
  }

  answerTo(url: SiteUrl): FoundPage | PorchlightError | undefined {
    return this.#answers.get(url.href);
  }

  /** The URL that failed so. */
  urlOf(error: PorchlightError | undefined): string | undefined {
    return [...this.#answers].find(([, answer]) => answer === error)?.[0];
  }

  /** False for a page that has been met under another of its names. */
  isFirstMeeting({ page }: FoundPage): boolean {
    const isFirst = !this.hasJudged(page.url);
    this.#judged.add(pageKey(page.url));
    return isFirst;
  }

  hasJudged(url: SiteUrl): boolean {
    return this.#judged.has(pageKey(url));
  }

  was(event: PageEvent, url: SiteUrl): boolean {
    return this.#request.history?.was(event, url) ?? false;
  }

  /** Sorts first the page that has waited longest, so that repeated searches cover a large site. */
  byTurn(a: SiteUrl, b: SiteUrl): number {
    const { history } = this.#request;
    return history ? history.lastTried(a) - history.lastTried(b) : 0;
  }

  /** Lets a page go first in the next search too: it was not read, or there was no room for the pages that it leads to. */
  keepTurn(url: SiteUrl): void {
    this.#tried.delete(url.href);
  }

  /** These links are worth a look, and are no longer new at the next check. */
  noteListed(links: readonly { readonly url: SiteUrl }[]): void {
    for (const { url } of links) this.#listed.set(url.href, url);
  }

  /** For a new link whose page could not be read just now. */
  keepNew(url: SiteUrl): void {
    this.#listed.delete(url.href);
  }

  /** What later checks are to know of this one. */
  pagesByEvent(): Record<PageEvent, SiteUrl[]> {
    const read = [...this.#answers.values()].flatMap((page) => (page instanceof PorchlightError ? [] : page.address));
    return { read, tried: [...this.#tried.values()], listed: [...this.#listed.values()] };
  }
}

export function isTemporary({ kind }: PorchlightError): boolean {
  return ['temporary', 'connection', 'dns', 'wait'].includes(kind);
}
