import { PorchlightError } from '../errors/error.js';
import { isAmong, type MediaType, parseMediaType } from '../formats/media-type.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import { checkDestination } from '../gate/address-guard.js';
import type { Library } from './library.js';
import { type Audience, HIDDEN_FROM, maskOf } from './policy.js';

const MEDIA_TYPE_OF = { gemtext: 'text/gemini', text: 'text/plain' };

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
    if (this.#library.restored.has(originOf(url))) {
      const message = "The library was restored from a backup, and the site's robots.txt has not been tried since.";
      return new PorchlightError('NO_COPY', message, { nextStep: 'Have the user run `porchlight recheck`.' });
    }
    if (this.#withheld.includes(originOf(url))) {
      return new PorchlightError('NO_COPY', "The site's robots.txt has changed, and the library cannot save it yet.");
    }
    return this.#operatorsRefusal(url) ?? this.#library.policy.refusalToShow(url, this.#audience);
  }

  /** Whether an unverified robots.txt bars archiver. Any other would have deleted the copies. */
  awaitsDeletionOfCopies(url: string): boolean {
    const { policy, unverified } = this.#library;
    return !unverified.isEmpty() && policy.refusalToKeep(parseUrl(url), ['archive']) !== null;
  }

  deniesType(mediaType: MediaType | null): boolean {
    return this.#isForModel && isAmong(this.#library.core.settings.gemini.deniedMimeTypes, mediaType);
  }

  /**
   * An SQL condition that a row of search_pages must meet besides its `hiddenFrom` bits, or null if every row does.
   * Pass false for a table that has `origin` and no `type`.
   */
  condition(hasType = true): string | null {
    const origins = [...this.#withheld, ...this.#library.restored.origins(), ...this.#closedSites()];
    const types = Object.entries(MEDIA_TYPE_OF).filter(
      ([, media]) => hasType && this.deniesType(parseMediaType(media)),
    );
    const list = (values: readonly string[]): string =>
      values.map((value) => `'${value.replaceAll("'", "''")}'`).join();
    const conditions = [
      origins.length > 0 && `origin NOT IN (${list(origins)})`,
      // The facts that a search keeps of each page have no room for this bit.
      hasType && !this.#library.unverified.isEmpty() && `NOT hidden_from & ${HIDDEN_FROM.searchUnverified}`,
      types.length > 0 && `NOT (origin LIKE 'gemini:%' AND type IN (${list(types.map(([type]) => type))}))`,
    ];
    return conditions.filter(Boolean).join(' AND ') || null;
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
