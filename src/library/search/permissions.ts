import { userFolderOf } from '../../formats/robots-match.js';
import { covers } from '../../formats/scope.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { type FolderRules, type Role, refusalOf } from '../../gate/consent.js';
import type { ForgottenStore } from '../../store/library/forgotten-store.js';
import { BARS } from '../../store/library/search-entry.js';
import type { KeptConsent } from '../kept-consent.js';

/** What a site's owner allows for one URL. */
export interface Permissions {
  readonly search: boolean;
  readonly reader: boolean;
  readonly webproxy: boolean;
  readonly archive: boolean;
}

export type Judge = (url: SiteUrl) => Permissions;

/** Who is asking: someone at a terminal or on Gemini or Gopher, a model, or a web browser. */
export type Audience = 'person' | 'model' | 'web';

/** The judge reads each site's rules once, so it is good for one transaction only. */
export function judgeBy(consent: KeptConsent, forgotten: ForgottenStore): Judge {
  const sites = new Map<string, { rules: FolderRules[]; scopes: SiteUrl[] }>();
  return (url) => {
    const key = originOf(url) + (userFolderOf(url) ?? '/');
    const site = sites.get(key) ?? { rules: consent.rulesFor(url), scopes: forgotten.scopesOn(originOf(url)) };
    sites.set(key, site);
    const allows = (role: Role): boolean => refusalOf(site.rules, url, [role]) === null;
    const search = allows('search') && !site.scopes.some((scope) => covers(scope, url));
    return { search, reader: allows('reader'), webproxy: allows('webproxy'), archive: allows('archive') };
  };
}

/** Null for a URL that may not be in the index at all. */
export function barsOf({ search, reader, webproxy, archive }: Permissions): number | null {
  if (!search) return null;
  return (reader ? 0 : BARS.reader) | (webproxy ? 0 : BARS.webproxy) | (archive ? 0 : BARS.archive);
}

/** The bars of which any one hides a page from this audience. */
export function barsAgainst(audience: Audience): number {
  return BARS.everyone | { person: 0, model: BARS.reader, web: BARS.webproxy }[audience];
}
