// The sites that a crawl with no URL revisits.

import { PorchlightError } from '../../errors/error.js';
import { siteFolderOf } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import { welcomesPorchlight } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import { changeLibrary, type Erased } from '../change.js';
import type { Library } from '../library.js';
import { IMPORTED } from '../rules/rules-store.js';

/** Stops revisiting these URLs, all or none. What the library holds of them stays. */
export function dropNamedSites(core: Core, urls: readonly SiteUrl[]): Promise<{ dropped: string[] } & Erased> {
  return changeLibrary(core, { create: false }, (library) => {
    const store = library.namedSites;
    const named = new Set(store.list().map(({ url }) => url.href));
    if (!urls.every(({ href }) => named.has(href))) {
      const nextStep = 'See the list with `porchlight crawl --list`, and give the URL as it stands there.';
      throw new PorchlightError('INVALID_REQUEST', 'That URL is not on the list of sites to crawl.', { nextStep });
    }
    return { dropped: library.write(() => store.removeWhere((url) => urls.some(({ href }) => href === url.href))) };
  });
}

/** Whether the robots.txt that speaks for the URL says yes to Porchlight by name. In a user's folder, that is the user's. */
export function invitesCrawler({ policy }: Library, url: SiteUrl): boolean {
  const folder = siteFolderOf(url);
  return policy
    .rulesInForce(url)
    .some((file) => file.folder === folder && file.slot !== IMPORTED && welcomesPorchlight(file));
}
