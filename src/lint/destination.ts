import type { CrawledReply } from '../crawl/ask.js';
import type { FolderEntry } from '../crawl/folder.js';
import type { UrlOutcome } from '../crawl/site-walk.js';
import type { PorchlightError } from '../errors/error.js';
import { MAY_BE_LINK } from '../formats/gopher-menu.js';
import type { Page } from '../page/page.js';
import { sourceOf } from './document.js';

/** What is at the other end of a link. */
export type Destination =
  | { readonly kind: 'page'; readonly mediaType?: string }
  | { readonly kind: 'unreadable'; readonly entry: FolderEntry }
  | { readonly kind: 'prompt' | 'sign-in' | 'unchecked' }
  | { readonly kind: 'folder'; readonly hasIndex: boolean }
  | { readonly kind: 'redirect'; readonly to: string; readonly permanent: boolean }
  | { readonly kind: 'refused'; readonly status: number | null }
  | { readonly kind: 'failed'; readonly error: PorchlightError }
  | { readonly kind: 'no-file'; readonly isHidden: boolean };

/** Some servers answer a missing text file in prose, since a client would show an error line raw. */
const NOT_FOUND_IN_PROSE = /^\s*(error: [^\n]*(not found|denied)|(404 )?(file )?not found)[.!]?\s*$/i;
const ERROR_OR_LINK = new RegExp(`^3|${MAY_BE_LINK.source}`, 'gm');

export function isServed(destination: Destination | null): destination is Destination & { kind: 'page' | 'folder' } {
  return destination?.kind === 'page' || destination?.kind === 'folder';
}

export function destinationOf(outcome: UrlOutcome): Destination {
  if (outcome.kind === 'answered') return destinationOfAnswer(outcome);
  return outcome.kind === 'failed' ? { kind: 'failed', error: outcome.error } : { kind: 'unchecked' };
}

export function destinationOfAnswer({ page }: Pick<CrawledReply, 'page'>): Destination {
  switch (page.kind) {
    case 'input':
      return { kind: 'prompt' };
    case 'certificate':
      return { kind: 'sign-in' };
    case 'redirect':
      return { kind: 'redirect', to: page.target, permanent: page.permanent };
    case 'failure':
      return { kind: 'refused', status: page.status };
    default:
      return isGopherRefusal(page) ? { kind: 'refused', status: null } : { kind: 'page' };
  }
}

function isGopherRefusal(page: Page): boolean {
  if (page.url.scheme !== 'gopher') return false;
  if (page.kind !== 'menu') return NOT_FOUND_IN_PROSE.test(sourceOf({ page }).slice(0, 200));
  let hasError = false;
  for (const { item } of page.menu.entries(0, { line: ERROR_OR_LINK })) {
    if (item.url) return false;
    hasError ||= item.type === '3';
  }
  return page.size === 0 || hasError;
}
