import { PorchlightError } from '../../errors/error.js';
import { actions, type Block, type PageLinkTarget } from '../document.js';
import type { Route } from '../routes.js';

/** The part of a list that a place asks for. Its page number, counted from 1, is its one path segment. */
export function windowOf(place: Route, limit: number): { offset: number; limit: number } {
  return { offset: (pageNumber(place) - 1) * limit, limit };
}

export function pageLinks(place: Route, hasMore: boolean): Block {
  const page = pageNumber(place);
  const turnTo = (number: number, label: string): PageLinkTarget => ({
    to: { ...place, segments: number === 1 ? [] : [String(number)] },
    label,
  });
  return actions(
    ...(page > 1 ? [turnTo(page - 1, 'Previous page')] : []),
    ...(hasMore ? [turnTo(page + 1, 'Next page')] : []),
  );
}

/** ", page 2", or nothing on the first. */
export function pageSuffix(place: Route): string {
  return pageNumber(place) > 1 ? `, page ${pageNumber(place)}` : '';
}

function pageNumber({ segments: [page = '1'] = [] }: Route): number {
  if (/^[1-9]\d{0,5}$/.test(page)) return Number(page);
  throw new PorchlightError('INVALID_REQUEST', 'That is not a page number.');
}
