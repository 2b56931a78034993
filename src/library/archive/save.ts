import { PorchlightError } from '../../errors/error.js';
import { isActionLink } from '../../formats/action-link.js';
import { statusClass } from '../../formats/gemini-header.js';
import { originOf, type SiteUrl, withQuery } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { followingSafeRedirects } from '../../gate/redirects.js';
import type { Fetched, Visit, VisitOptions } from '../../gate/visit.js';
import { failureOf } from '../../page/failure.js';
import { hasContent, type Page, readPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { changeLibrary, type Erased } from '../change.js';
import type { Library } from '../library.js';
import { absenceOf, applyAbsence } from '../removal.js';
import { admit } from '../rules/keep-rules.js';
import { describeCapture, type SaveResult } from './results.js';

export type SaveOptions = Pick<VisitOptions, 'signal' | 'timeoutSeconds'>;

/** Fetches a page and keeps it as a version. Redirects are kept too, and followed within the site, except to an action link. */
export function savePage(core: Core, start: SiteUrl, options: SaveOptions = {}): Promise<SaveResult & Erased> {
  return changeLibrary(core, { create: true }, (library) => saveInto(library, start, options));
}

export async function saveInto(library: Library, start: SiteUrl, options: SaveOptions = {}): Promise<SaveResult> {
  const { core } = library;
  const visit = core.gate.begin(start, { roles: ['archive'], ...options });
  const followed: SiteUrl[] = [];
  const { saved } = await followingSafeRedirects(start, followed, async (url) => {
    await admit(library, url, visit);
    await refuseAnswers(core, url, visit);
    const reply = await core.gate.fetch(url, visit, { maxBytes: core.settings.library.archiveMaxSize });
    const page = readPage(reply);
    return { page, saved: keepVersion(library, reply, page) };
  });
  return { ...saved, redirects: [start, ...followed].slice(0, -1).map(({ href }) => href) };
}

async function refuseAnswers(core: Core, url: SiteUrl, visit: Visit): Promise<void> {
  if (url.query === null || (url.scheme === 'gemini' && !(await prompts(core, withQuery(url, null), visit)))) return;
  throw new PorchlightError('NOT_ARCHIVED', 'That URL answers a prompt or a search, and such replies are never kept.');
}

/** Some links have a query of their own. Only the URL without it can tell such a link from a person's answer. */
async function prompts({ gate }: Core, bare: SiteUrl, visit: Visit): Promise<boolean> {
  // Nobody named that link, so it is not asked for, and the query is taken for an answer.
  if (isActionLink(bare)) return true;
  const ask = async (url: SiteUrl): Promise<{ page: Page }> => {
    const reply = await gate.fetch(url, visit, { maxBytes: 1024 });
    const page = readPage({ ...reply, body: Buffer.alloc(0) });
    if (page.kind === 'failure' && statusClass(page.status ?? 0) === 'temporary')
      throw failureOf(page, reply.heldForMs);
    return { page };
  };
  const isBareToo = (target: SiteUrl): boolean => originOf(target) === originOf(bare) && target.query === null;
  return (await followingSafeRedirects(bare, [], ask, isBareToo)).page.kind === 'input';
}

function keepVersion(library: Library, reply: Fetched, page: Page): Omit<SaveResult, 'redirects'> {
  const { captures, policy } = library;
  const url = reply.url.href;
  library.write(() => applyAbsence(library, page));
  const isKeepable = hasContent(page) ? !isCut(page) : page.kind === 'redirect' || absenceOf(page) === 'missing';
  if (!isKeepable) throw whyNotSaved(library, page, reply);
  return library.write(() => {
    // Another process may have learnt of a no while the reply was on its way.
    const refusal = policy.refusalToKeep(reply.url, ['archive']);
    if (refusal) throw refusal;
    const outcome = captures.keep(reply, reply.fetchedAt, 'version');
    const capture = captures.latest(url);
    if (outcome === 'ignored' || !capture) throw whyNotSaved(library, page, reply);
    return { url, outcome, capture: describeCapture(capture) };
  });
}

function whyNotSaved({ core }: Library, page: Page, { heldForMs, incomplete }: Fetched): PorchlightError {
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
