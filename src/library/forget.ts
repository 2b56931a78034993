import { PorchlightError } from '../errors/error.js';
import { covers } from '../formats/scope.js';
import { siteUrlAt } from '../formats/site.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { changeLibrary, type Erased } from './change.js';
import { type HeldAmounts, Inventory } from './inventory.js';
import { deleteBarred, judgeSite } from './rules/keep-rules.js';

/** Deletes a page, a folder or a site, whole or not at all, and keeps it from being added again. */
export function forget(core: Core, scope: SiteUrl): Promise<HeldAmounts & Erased> {
  return changeLibrary(core, { create: true, erase: 'always' }, (library) => {
    const inventory = new Inventory(library);
    const [held, unwanted] = [inventory.heldAt(scope), inventory.scopeToForget(scope)];
    const origin = originOf(scope);
    const { forgotten, namedSites, policy, restored, rules, unreachable, unverified } = library;
    const judge = policy.newJudge({ origin, forgotten: unwanted });
    judgeSite(library, origin, judge);
    library.write(() => {
      forgotten.add(unwanted, core.clock.now());
      judge.refresh();
      namedSites.removeWhere((url) => covers(scope, url));
      deleteBarred(library, origin, judge);
      // A robots.txt goes only with all that it speaks for.
      const isWhollyCovered = (folder: string): boolean => covers(scope, siteUrlAt(scope, folder));
      for (const folder of new Set(['/', ...rules.foldersOf(origin), ...unverified.foldersOf(origin)])) {
        if (!isWhollyCovered(folder)) continue;
        rules.save(origin, folder, []);
        unverified.drop(origin, folder);
        restored.markTried(origin, folder);
      }
      if (isWhollyCovered('/')) unreachable.markReached(origin);
    });
    return held;
  });
}

/** Lets a forgotten URL, and any that were forgotten beneath it, be added again. It brings nothing back. */
export async function unforget(core: Core, scope: SiteUrl): Promise<string[]> {
  const origin = originOf(scope);
  const { lifted } = await changeLibrary(core, { create: false }, (library) => {
    const scopes = library.forgotten.scopesOn(origin);
    const lifted = scopes.filter(({ url }) => covers(scope, url));
    if (scopes.some((each) => !lifted.includes(each) && covers(each.url, scope))) {
      throw new PorchlightError('NOT_FORGOTTEN', 'That URL lies in a wider folder that was forgotten as a whole.');
    }
    if (lifted.length === 0) throw new PorchlightError('NOT_FORGOTTEN');
    library.write(() => {
      for (const { url } of lifted) library.forgotten.remove(url);
      library.selfIndexes.outdate(origin);
      library.crawls.makeDue(origin);
    });
    return { lifted };
  });
  return lifted.map(({ url }) => url.href);
}
