import { PorchlightError } from '../errors/error.js';
import { covers, siteUrlAt } from '../formats/scope.js';
import { formatTime } from '../formats/time.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import { erase, spillToDisk } from './erase.js';
import type { Library } from './library.js';
import { deleteCaptures } from './removal.js';
import { withdrawIndex } from './self-index/withdraw.js';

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

export interface ForgetReport extends Holdings {
  /** False if a full disk or another process kept the deleted bytes from being cleared out of the files. */
  readonly erased: boolean;
}

export async function holdingsOf(library: Library, scope: SiteUrl): Promise<Holdings> {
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
export async function forget(library: Library, scope: SiteUrl): Promise<ForgetReport> {
  const held = await holdingsOf(library, scope);
  const origin = originOf(scope);
  const { crawls, forgotten, robots, search, selfIndexes, sites } = library;
  spillToDisk(library.database);
  library.database.transaction(() => {
    forgotten.add(scope, library.core.clock.now());
    for (const index of selfIndexes.on(origin)) if (covers(scope, parseUrl(index.url))) withdrawIndex(library, index);
    search.rejudge(origin);
    deleteCaptures(library, origin, (url) => covers(scope, url));
    crawls.removeWhere(origin, (url) => covers(scope, parseUrl(url)));
    // A robots.txt goes only with all that it speaks for.
    const isWhollyCovered = (folder: string): boolean => covers(scope, siteUrlAt(scope, folder));
    for (const { folder } of robots.filesOf(origin)) if (isWhollyCovered(folder)) robots.remove(origin, folder);
    if (isWhollyCovered('/')) sites.markReached(origin, Number.MAX_SAFE_INTEGER);
    sites.oweErasure();
  });
  return { ...held, erased: erase(library, { always: true }) };
}

/** Lets a forgotten URL, and any that were forgotten beneath it, be added again. It brings nothing back. */
export async function unforget(library: Library, scope: SiteUrl): Promise<string[]> {
  const origin = originOf(scope);
  const scopes = library.forgotten.scopesOn(origin);
  const lifted = scopes.filter((each) => covers(scope, each));
  if (scopes.some((each) => !lifted.includes(each) && covers(each, scope))) {
    throw new PorchlightError('NOT_FORGOTTEN', 'That URL lies in a wider folder that was forgotten as a whole.');
  }
  if (lifted.length === 0) throw new PorchlightError('NOT_FORGOTTEN');
  library.database.transaction(() => {
    for (const each of lifted) library.forgotten.remove(each);
    library.selfIndexes.outdate(origin);
    library.crawls.makeDue(origin);
  });
  return lifted.map(({ href }) => href);
}

export async function listForgotten({ forgotten }: Library): Promise<{ url: string; forgotten_at: string }[]> {
  return forgotten.list().map(({ url, forgottenAt }) => ({ url, forgotten_at: formatTime(forgottenAt) }));
}
