import { PorchlightError } from '../../errors/error.js';
import { statusClass } from '../../formats/gemini-header.js';
import { originOf, type SiteUrl, tryParseUrl, withQuery } from '../../formats/url.js';
import { MAX_REDIRECTS } from '../../gate/redirects.js';
import type { Fetched, Visit } from '../../gate/visit.js';
import { failureOf } from '../../page/failure.js';
import { hasContent, type Page, readPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { admit } from '../admit.js';
import { erase } from '../erase.js';
import type { Library } from '../library.js';
import { absenceOf, noteOutcome } from '../outcome.js';
import { checkAudience } from './copies.js';
import { describeCapture, type SaveResult } from './results.js';

export interface SaveOptions {
  readonly signal?: AbortSignal;
  readonly timeoutSeconds?: number;
}

/** Fetches a page and keeps it as a version. Redirects are kept too, and followed as far as they stay on the site. */
export async function savePage(library: Library, start: SiteUrl, options: SaveOptions = {}): Promise<SaveResult> {
  const visit = library.core.gate.begin(start, { roles: ['archive'], ...options });
  const redirects: string[] = [];
  for (let url = start; redirects.length <= MAX_REDIRECTS && !redirects.includes(url.href); ) {
    await admit(library, url, visit);
    await refuseAnswers(library, url, visit);
    const maxBytes = library.core.settings.library.archiveMaxSize;
    const reply = await library.core.gate.fetch(url, visit, { maxBytes });
    const page = readPage(reply);
    const saved = keepVersion(library, reply, page);
    const next = redirectWithinSite(page);
    if (!next) return { ...saved, redirects };
    redirects.push(url.href);
    url = next;
  }
  throw new PorchlightError(
    'INVALID_REDIRECT',
    `The redirects go round in a loop, or number more than ${MAX_REDIRECTS}.`,
  );
}

async function refuseAnswers(library: Library, url: SiteUrl, visit: Visit): Promise<void> {
  if (url.query === null || (url.scheme === 'gemini' && !(await prompts(library, withQuery(url, null), visit)))) return;
  throw new PorchlightError('NOT_ARCHIVED', 'That URL answers a prompt or a search, and such replies are never kept.');
}

/** Some links have a query of their own. Only the URL without it can tell such a link from a person's answer. */
async function prompts(library: Library, url: SiteUrl, visit: Visit, redirects = 0): Promise<boolean> {
  const reply = await library.core.gate.fetch(url, visit, { maxBytes: 1024 });
  const page = readPage({ ...reply, body: Buffer.alloc(0) });
  if (page.kind === 'failure' && statusClass(page.status ?? 0) === 'temporary') throw failureOf(page, reply.heldForMs);
  const next = redirectWithinSite(page);
  if (next?.query !== null) return page.kind === 'input';
  return redirects === MAX_REDIRECTS || prompts(library, next, visit, redirects + 1);
}

function redirectWithinSite(page: Page): SiteUrl | null {
  const next = page.kind === 'redirect' ? tryParseUrl(page.target) : null;
  return next && originOf(next) === originOf(page.url) ? next : null;
}

function keepVersion(library: Library, reply: Fetched, page: Page): Omit<SaveResult, 'redirects'> {
  const { captures, database } = library;
  const url = reply.url.href;
  noteOutcome(library, page);
  erase(library);
  const isKeepable = hasContent(page) ? !isCut(page) : page.kind === 'redirect' || absenceOf(page) === 'missing';
  if (!isKeepable) throw refusalOf(library, page, reply);
  return database.transaction(() => {
    // Another process may have learnt of a no while the reply was on its way.
    checkAudience(library, reply.url, { viewer: [] });
    const outcome = captures.keep(reply, reply.fetchedAt, 'version');
    const capture = captures.latest(url);
    if (outcome === 'ignored' || !capture) throw refusalOf(library, page, reply);
    return { url, outcome, capture: describeCapture(capture) };
  });
}

function refusalOf({ core }: Library, page: Page, { heldForMs, incomplete }: Fetched): PorchlightError {
  if (page.kind === 'failure') return failureOf(page, heldForMs);
  if (page.kind === 'input') return new PorchlightError('NOT_ARCHIVED', 'The page is a prompt, which is never kept.');
  if (page.kind === 'certificate') {
    return new PorchlightError('NOT_ARCHIVED', 'The page wants an identity, and the archive never sends one.');
  }
  if (incomplete === 'size') {
    const message = `The page is larger than ${core.settings.library.archiveMaxSize} bytes, so it was not saved.`;
    return new PorchlightError('NOT_ARCHIVED', message, { nextStep: 'Raise PORCHLIGHT_ARCHIVE_MAX_SIZE.' });
  }
  const nextStep = incomplete === 'time' ? 'Allow it longer with --timeout.' : 'Try again later.';
  return new PorchlightError('FETCH_ERROR', 'The reply stopped part-way, so it was not saved.', { nextStep });
}
