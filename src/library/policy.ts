// The one place that says what the library may keep, and who may see it.

import { PorchlightError } from '../errors/error.js';
import { siteFolderOf } from '../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import { type FolderRules, type Role, refusalOf } from '../gate/consent.js';
import { blockedByRobots } from '../gate/gate.js';
import { type ForgottenScope, type ForgottenStore, takesIn } from './rules/forgotten-store.js';
import type { KeptRules, RulesStore } from './rules/rules-store.js';
import type { UnverifiedStore } from './rules/unverified-store.js';

/** Who is looking: someone at a terminal or on Gemini or Gopher, a model, a web browser, or a model on the web. */
export type Audience = 'person' | 'model' | 'web' | 'web-model';

export type KeepingRole = 'search' | 'archive';

/** The bits of a `hiddenFrom` number. They are stored, so their values never change. */
export const HIDDEN_FROM = {
  model: 1,
  web: 2,
  /** No copy may be kept. */
  archive: 4,
  /** A self-index that is still being read. */
  everyone: 8,
  /** It may not be in the search index. */
  search: 16,
  /** As `search`, by a robots.txt that came under a changed certificate. The page is hidden, and not yet deleted. */
  searchUnverified: 128,
  /** The same for `archive`. */
  archiveUnverified: 256,
} as const;

const ROLE_OF = { model: 'reader', web: 'webproxy', archive: 'archive', search: 'search' } as const;

const LIMITS_OF = { person: [], model: ['model'], web: ['web'], 'web-model': ['web', 'model'] } as const;

/** The bits of which any one hides something from this audience. */
export function maskOf(audience: Audience): number {
  let mask = HIDDEN_FROM.everyone | HIDDEN_FROM.searchUnverified;
  for (const name of LIMITS_OF[audience]) mask |= HIDDEN_FROM[name];
  return mask;
}

export function hiddenUnder(files: readonly FolderRules[], url: SiteUrl): number {
  let bits = 0;
  for (const [name, role] of Object.entries(ROLE_OF)) {
    if (refusalOf(files, url, [role])) bits |= HIDDEN_FROM[name as keyof typeof ROLE_OF];
  }
  return bits;
}

/** Anyone on the path may have written these files, so they hide what other rules would delete. */
export function hiddenUnderUnverified(files: readonly FolderRules[], url: SiteUrl): number {
  const { model, web, search, archive, searchUnverified, archiveUnverified } = HIDDEN_FROM;
  const bits = hiddenUnder(files, url);
  return (bits & (model | web)) | (bits & search && searchUnverified) | (bits & archive && archiveUnverified);
}

export interface Verdict {
  /** By the rules in force, any unverified ones, and the list of what was forgotten. */
  readonly hiddenFrom: number;
  /** By a robots.txt that has since gone missing. It still binds what was kept while it stood. */
  readonly lapsed: number;
  readonly isForgotten: boolean;
  /** The user's folder that the URL is in, or `/`. */
  readonly folder: string;
}

/** What something that was stored with the bits `before` is hidden from now. */
export function stillHidden(before: number, { hiddenFrom, lapsed }: Verdict): number {
  return hiddenFrom | (before & lapsed);
}

interface RuleStores {
  readonly rules: RulesStore;
  readonly unverified: UnverifiedStore;
  readonly forgotten: ForgottenStore;
}

/** Judges by each site's kept robots.txt, with no request, so that a dead site's wishes still hold. */
export class Policy {
  readonly #stores: RuleStores;

  constructor(stores: RuleStores) {
    this.#stores = stores;
  }

  /** Why the URL may not be added in these roles, or null. */
  refusalToKeep(
    url: SiteUrl,
    roles: readonly Role[],
    files: readonly FolderRules[] = this.bindingRules(url),
  ): PorchlightError | null {
    if (this.#stores.forgotten.covers(url)) return new PorchlightError('FORGOTTEN');
    const refusal = refusalOf(files, url, roles);
    return refusal && blockedByRobots(refusal);
  }

  mayKeep(url: SiteUrl, role: KeepingRole): boolean {
    return !this.#stores.forgotten.covers(url) && refusalOf(this.rulesInForce(url), url, [role]) === null;
  }

  /** Why this audience may not see the URL in search or in the archive, or null. */
  refusalToShow(url: SiteUrl, audience: Audience, role: KeepingRole, files?: FolderRules[]): PorchlightError | null {
    const refusal = this.refusalToKeep(url, [role, ...LIMITS_OF[audience].map((name) => ROLE_OF[name])], files);
    if (refusal?.code !== 'FORGOTTEN') return refusal;
    return new PorchlightError('NO_COPY', 'The library was told to forget that page.');
  }

  rulesInForce(url: SiteUrl): KeptRules[] {
    return this.#stores.rules.at(url).filter(({ missingSince }) => missingSince === null);
  }

  /** The rules in force, and any that came under a certificate which is not yet accepted. */
  bindingRules(url: SiteUrl): KeptRules[] {
    return [...this.rulesInForce(url), ...this.#stores.unverified.at(url)];
  }

  /** For many URLs. With `assumed`, it judges as if that change were saved already, until it is refreshed. */
  newJudge(assumed?: AssumedRules): Judge {
    return new Judge(this.#stores, assumed);
  }
}

/** A folder's new files, or one more forgotten URL. */
export interface AssumedRules {
  readonly origin: string;
  readonly folder?: string;
  readonly files?: readonly KeptRules[];
  readonly forgotten?: ForgottenScope;
}

interface SiteRules {
  /** Changes whenever a verdict might. */
  readonly signature: string;
  readonly inForce: readonly KeptRules[];
  readonly lapsed: readonly KeptRules[];
  readonly unverified: readonly KeptRules[];
  readonly forgotten: readonly ForgottenScope[];
}

/**
 * Remembers its verdicts, so that the slow part of judging can be done before a write transaction begins. Within the
 * transaction, call `refresh` and ask again: only a URL whose rules have changed meanwhile is judged anew.
 */
export class Judge {
  readonly #stores: RuleStores;
  readonly #sites = new Map<string, SiteRules>();
  readonly #verdicts = new Map<string, Verdict & { readonly origin: string; readonly signature: string }>();
  #assumed: AssumedRules | undefined;

  constructor(stores: RuleStores, assumed?: AssumedRules) {
    this.#stores = stores;
    this.#assumed = assumed;
  }

  verdictOn(given: SiteUrl | string): Verdict {
    const href = typeof given === 'string' ? given : given.href;
    const known = this.#verdicts.get(href);
    if (known && known.signature === this.#site(known.origin, known.folder).signature) return known;
    const url = typeof given === 'string' ? parseUrl(given) : given;
    const [origin, folder] = [originOf(url), siteFolderOf(url)];
    const { signature, inForce, lapsed, unverified, forgotten } = this.#site(origin, folder);
    const isForgotten = forgotten.some((scope) => takesIn(scope, url));
    const byRules = hiddenUnder(inForce, url) | hiddenUnderUnverified(unverified, url);
    const hiddenFrom = byRules | (isForgotten ? HIDDEN_FROM.search | HIDDEN_FROM.archive : 0);
    const verdict = { hiddenFrom, lapsed: hiddenUnder(lapsed, url), isForgotten, origin, folder, signature };
    this.#verdicts.set(href, verdict);
    return verdict;
  }

  mayKeep(url: SiteUrl | string, where: 'search' | 'archive'): boolean {
    return !(this.verdictOn(url).hiddenFrom & HIDDEN_FROM[where]);
  }

  refresh(): void {
    this.#assumed = undefined;
    this.#sites.clear();
  }

  #site(origin: string, folder: string): SiteRules {
    const known = this.#sites.get(origin + folder);
    if (known) return known;
    const assumed = this.#assumed?.origin === origin ? this.#assumed : undefined;
    const filesOf = (each: string): readonly KeptRules[] =>
      (assumed?.folder === each && assumed.files) || this.#stores.rules.of(origin, each);
    const folders = [...new Set(['/', folder])];
    const files = folders.flatMap(filesOf).filter(({ groups }) => groups.length > 0);
    const unverified = folders.flatMap((each) => this.#stores.unverified.of(origin, each));
    const forgotten = this.#stores.forgotten.scopesOn(origin).concat(assumed?.forgotten ?? []);
    const marks = [
      ...files.map((file) => `${file.folder} ${file.digest} ${file.missingSince === null}`),
      ...unverified.map((file) => `${file.folder} ${file.digest} unverified`),
      ...forgotten.map(({ url, withOtherNames }) => `${url.href} ${withOtherNames}`),
    ];
    const site = {
      signature: [...new Set(marks)].sort().join('\n'),
      inForce: files.filter(({ missingSince }) => missingSince === null),
      lapsed: files.filter(({ missingSince }) => missingSince !== null),
      unverified,
      forgotten,
    };
    this.#sites.set(origin + folder, site);
    return site;
  }
}
