import { QUEUE_SECONDS } from '../../crawl/ask.js';
import { followLink, schemeOf } from '../../formats/resolve-link.js';
import { isUnderFolder } from '../../formats/self-index.js';
import { siteFolderOf, userFolderOf } from '../../formats/site.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import { HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { siteError } from '../problem.js';
import { learnRules } from '../rules/keep-rules.js';
import type { IndexFile } from './download.js';

export type DropReason = 'outside' | 'barred' | 'forgotten' | 'invalid' | 'duplicate';

/** Each one costs the site a request. */
const MAX_USER_FOLDERS = 1000;

/** Decides which of the URLs in a self-index it may speak for. */
export class IndexFilter {
  readonly #library: Library;
  readonly #index: IndexFile;
  readonly #signal: AbortSignal | undefined;
  readonly #origin: string;
  readonly #foldersAsked = new Set<string>();
  readonly #innerFolders: readonly string[];
  /** Whether any URL that was checked is under the index's folder. */
  hasSeenOwnFolder = false;

  constructor(library: Library, index: IndexFile, signal: AbortSignal | undefined, replacedUrl?: string) {
    this.#library = library;
    this.#index = index;
    this.#signal = signal;
    this.#origin = originOf(index.url);
    this.#innerFolders = library.selfIndexes
      .on(this.#origin)
      .flatMap(({ url, folder }) => (url === replacedUrl ? [] : folder))
      .filter((folder) => folder !== index.folder && folder.startsWith(index.folder));
  }

  async check(target: string): Promise<SiteUrl | DropReason> {
    const url = followLink(this.#index.url, target);
    if (!url) return ['gemini', 'gopher', null].includes(schemeOf(target)) ? 'invalid' : 'outside';
    this.hasSeenOwnFolder ||= isUnderFolder(this.#origin, this.#index.folder, url);
    if (!this.speaksFor(url)) return 'outside';
    if (this.#library.forgotten.covers(url)) return 'forgotten';
    const { policy } = this.#library;
    const siteRules = policy.rulesInForce(url).filter(({ folder }) => folder === '/');
    if (hiddenUnder(siteRules, url) & HIDDEN_FROM.search) return 'barred';
    if (!userFolderOf(url)) return url;
    return (await this.#learnUsersWishes(url)) && policy.mayKeep(url, 'search') ? url : 'barred';
  }

  /** A folder that has an index of its own speaks for itself. */
  speaksFor(url: SiteUrl): boolean {
    const isUnder = (folder: string): boolean => isUnderFolder(this.#origin, folder, url);
    return isUnder(this.#index.folder) && !this.#innerFolders.some(isUnder);
  }

  /** A site's index cannot overrule the robots.txt in a user's folder. Says whether that file is known. */
  async #learnUsersWishes(url: SiteUrl): Promise<boolean> {
    const { core, rules } = this.#library;
    const folder = siteFolderOf(url);
    const asked = `${url.path.startsWith('/')} ${folder}`;
    if (!this.#foldersAsked.has(asked) && this.#foldersAsked.size < MAX_USER_FOLDERS) {
      this.#foldersAsked.add(asked);
      const visit = core.gate.begin(url, {
        roles: ['search'],
        signal: this.#signal,
        queueSeconds: QUEUE_SECONDS,
      });
      await learnRules(this.#library, url, visit).catch(siteError);
    }
    return rules.of(this.#origin, folder).length > 0;
  }
}
