import { PorchlightError } from '../errors/error.js';
import { isAmong, type MediaType, parseMediaType } from '../formats/media-type.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import { checkDestination } from '../gate/address-guard.js';
import type { Library } from './library.js';
import { type Audience, HIDDEN_FROM, type KeepingRole, maskOf } from './policy.js';

/** For the types of page in search that the operator can deny. */
export const MEDIA_TYPE_OF: Readonly<Record<string, MediaType | null>> = {
  gemtext: parseMediaType('text/gemini'),
  text: parseMediaType('text/plain'),
};

/**
 * The policy as it applies to one audience at one moment. What the operator keeps from the live reader, a model does
 * not get from the library either.
 */
export class Visibility {
  /** The `hiddenFrom` bits of which any one hides something. */
  readonly mask: number;
  readonly #library: Library;
  readonly #audience: Audience;
  readonly #isForModel: boolean;
  readonly #withheld: readonly string[];

  /** Nothing is shown of the `withheld` origins. */
  constructor(library: Library, audience: Audience, withheld: readonly string[] = []) {
    this.mask = maskOf(audience);
    this.#library = library;
    this.#audience = audience;
    this.#isForModel = (this.mask & HIDDEN_FROM.model) !== 0;
    this.#withheld = withheld;
  }

  /** Why no copy of the URL may be shown, or null. */
  refusalOf(url: SiteUrl): PorchlightError | null {
    return this.#refusalOfSite(url) ?? this.#library.policy.refusalToShow(url, this.#audience, 'archive');
  }

  /**
   * The same for a result or a copy that a portal gives. Nothing proves when that was kept, so every robots.txt that is
   * known here applies, even one that has since gone missing. No site is asked.
   */
  refusalAtPortal(url: SiteUrl, role: KeepingRole, mediaType: MediaType | null = null): PorchlightError | null {
    const { core, policy, rules, unverified } = this.#library;
    const files = [...rules.at(url), ...unverified.at(url), ...core.gate.knownRobots.lastReadFor(url)];
    const refusal = this.#refusalOfSite(url) ?? policy.refusalToShow(url, this.#audience, role, files);
    const isDenied = url.scheme === 'gemini' && this.deniesType(mediaType);
    return refusal ?? (isDenied ? new PorchlightError('CONTENT_FILTERED') : null);
  }

  /** Whether an unverified robots.txt bars archiver. Any other would have deleted the copies. */
  awaitsDeletionOfCopies(url: string): boolean {
    const { policy, unverified } = this.#library;
    return !unverified.isEmpty() && policy.refusalToKeep(parseUrl(url), ['archive']) !== null;
  }

  deniesType(mediaType: MediaType | null): boolean {
    return this.#isForModel && isAmong(this.#library.core.settings.gemini.deniedMimeTypes, mediaType);
  }

  /** An SQL condition that a row of search_pages must meet besides its `hiddenFrom` bits, or null if every row does. */
  condition(): string | null {
    const origins = [...this.#withheld, ...this.#library.restored.origins(), ...this.#closedSites()];
    const types = Object.entries(MEDIA_TYPE_OF).filter(([, mediaType]) => this.deniesType(mediaType));
    const list = (values: readonly string[]): string =>
      values.map((value) => `'${value.replaceAll("'", "''")}'`).join();
    const conditions = [
      origins.length > 0 && `origin NOT IN (${list(origins)})`,
      // The facts that a search keeps of each page have no room for this bit.
      !this.#library.unverified.isEmpty() && `NOT hidden_from & ${HIDDEN_FROM.searchUnverified}`,
      types.length > 0 && `NOT (origin LIKE 'gemini:%' AND type IN (${list(types.map(([type]) => type))}))`,
    ];
    return conditions.filter(Boolean).join(' AND ') || null;
  }

  #refusalOfSite(url: SiteUrl): PorchlightError | null {
    if (this.#library.restored.has(originOf(url))) {
      const message = "The library was restored from a backup, and the site's robots.txt has not been tried since.";
      return new PorchlightError('NO_COPY', message, { nextStep: 'Have the user run `porchlight recheck`.' });
    }
    if (this.#withheld.includes(originOf(url))) {
      return new PorchlightError('NO_COPY', "The site's robots.txt has changed, and the library cannot save it yet.");
    }
    return this.#operatorsRefusal(url);
  }

  #operatorsRefusal(url: SiteUrl): PorchlightError | null {
    try {
      if (this.#isForModel) checkDestination(url, this.#library.core.settings[url.scheme]);
      return null;
    } catch (error) {
      if (error instanceof PorchlightError) return error;
      throw error;
    }
  }

  #closedSites(): readonly string[] {
    if (!this.#isForModel) return [];
    const { database, search } = this.#library;
    const isClosed = (origin: string): boolean => this.#operatorsRefusal(parseUrl(origin)) !== null;
    return database.cached('sites closed to a model', () => search.origins().filter(isClosed));
  }
}
