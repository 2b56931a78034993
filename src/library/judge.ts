import { type Role, refusalOf } from '../gate/consent.js';
import type { ForgottenStore } from '../store/library/forgotten-store.js';
import type { KeptConsent } from './kept-consent.js';
import type { Judge } from './search/permissions.js';

/** Tells the search index who may see a URL. */
export function judgeBy(consent: KeptConsent, forgotten: ForgottenStore): Judge {
  return (url) => {
    if (forgotten.covers(url)) return { search: false, reader: false, webproxy: false, archive: false };
    const rules = consent.rulesFor(url);
    const may = (role: Role): boolean => refusalOf(rules, url, [role]) === null;
    return { search: may('search'), reader: may('reader'), webproxy: may('webproxy'), archive: may('archive') };
  };
}
