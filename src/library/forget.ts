import { PorchlightError } from '../errors/error.js';
import { covers } from '../formats/scope.js';
import { siteUrlAt } from '../formats/site.js';
import { formatTime } from '../formats/time.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { namedSitesOf } from './crawler/named-sites.js';
import type { Library } from './library.js';
import { changeLibrary, type Erased, sharedLibrary } from './library.js';
import { deleteBarred, judgeSite } from './rules/keep-rules.js';

/** What the library holds at and beneath a URL. */
export interface Holdings {
  readonly url: string;
  readonly search_pages: number;
  readonly archive_pages: number;
  readonly captures: number;
  /** Of the captures, as they were served. */
  readonly bytes: number;
  readonly self_indexes: number;
}

/** What `forget` would delete. */
export function holdingsOf(core: Core, scope: SiteUrl): Holdings {
  return countHoldings(sharedLibrary(core), scope);
}

function countHoldings(library: Library, scope: SiteUrl): Holdings {
  const origin = originOf(scope);
  const isCovered = (url: string): boolean => covers(scope, parseUrl(url));
  const held = { url: scope.href, search_pages: 0, archive_pages: 0, captures: 0, bytes: 0 };
  const indexes = library.selfIndexes.on(origin).flatMap(({ url }) => (isCovered(url) ? url : []));
  for (const { url, selfIndex } of library.search.pagesOf(origin)) {
    if (isCovered(url) || indexes.includes(selfIndex ?? '')) held.search_pages++;
  }
  for (const url of library.captures.urls(`${origin}/`)) {
    if (!isCovered(url)) continue;
    const { captures, bytes } = library.captures.count({ url });
    held.archive_pages++;
    held.captures += captures;
    held.bytes += bytes;
  }
  return { ...held, self_indexes: indexes.length };
}

/** Deletes a page, a folder or a site, whole or not at all, and keeps it from being added again. */
export function forget(core: Core, scope: SiteUrl): Promise<Holdings & Erased> {
  return changeLibrary(core, { create: true, erase: 'always' }, (library) => {
    const held = countHoldings(library, scope);
    const origin = originOf(scope);
    const { forgotten, policy, rules, unreachable } = library;
    const named = namedSitesOf(library);
    const judge = policy.newJudge({ origin, forgotten: scope });
    judgeSite(library, origin, judge);
    library.write(() => {
      forgotten.add(scope, core.clock.now());
      judge.refresh();
      named.removeWhere((url) => covers(scope, url));
      deleteBarred(library, origin, judge);
      // A robots.txt goes only with all that it speaks for.
      const isWhollyCovered = (folder: string): boolean => covers(scope, siteUrlAt(scope, folder));
      for (const folder of rules.foldersOf(origin).filter(isWhollyCovered)) rules.save(origin, folder, []);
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
    const lifted = scopes.filter((each) => covers(scope, each));
    if (scopes.some((each) => !lifted.includes(each) && covers(each, scope))) {
      throw new PorchlightError('NOT_FORGOTTEN', 'That URL lies in a wider folder that was forgotten as a whole.');
    }
    if (lifted.length === 0) throw new PorchlightError('NOT_FORGOTTEN');
    library.write(() => {
      for (const each of lifted) library.forgotten.remove(each);
      library.selfIndexes.outdate(origin);
      library.crawls.makeDue(origin);
    });
    return { lifted };
  });
  return lifted.map(({ href }) => href);
}

export function listForgotten(core: Core): { url: string; forgotten_at: string }[] {
  const list = sharedLibrary(core).forgotten.list();
  return list.map(({ url, forgottenAt }) => ({ url, forgotten_at: formatTime(forgottenAt) }));
}
