import { PorchlightError } from '../../errors/error.js';
import { actions, type Block, type Link, notice } from '../document.js';
import type { Route } from '../routes.js';

export interface ListWindow {
  readonly offset: number;
  readonly limit: number;
}

interface ListPart {
  readonly total: number;
  readonly next_offset: number | null;
}

export interface ListPage<Part> {
  readonly found: Part;
  /** The page that was asked for lies past the end, so this is the last one. */
  readonly isPastEnd: boolean;
  /** What goes above the list, given its count in words and any other ways to see it. */
  tally(count: string, ...views: Link[]): Block[];
  readonly links: Block;
}

interface PagingOptions<Part> {
  readonly size: number;
  /** Which path segment is the page number, counted from 0. */
  readonly segment?: number;
  /** How long the list is, if that is not `total`. */
  readonly lengthOf?: (asked: Part) => number;
}

/** Reads the page of a list that a route asks for. One past the end gives the last. */
export function listPage<Part extends ListPart>(
  route: Route,
  { size, segment = 0, lengthOf = ({ total }) => total }: PagingOptions<Part>,
  read: (window: ListWindow) => Part,
): ListPage<Part> {
  const { segments = [] } = route;
  const readPage = (number: number): Part => read({ offset: (number - 1) * size, limit: size });
  const asked = pageNumber(segments[segment]);
  const first = readPage(asked);
  const page = Math.min(asked, Math.max(1, Math.ceil(lengthOf(first) / size)));
  const found = page === asked ? first : readPage(page);
  const turnTo = (number: number, label: string): Link => ({
    to: { ...route, segments: [...segments.slice(0, segment), ...(number === 1 ? [] : [String(number)])] },
    label,
  });
  return {
    found,
    isPastEnd: page < asked,
    tally: (count, ...views) => [
      ...(page < asked ? [notice(`There is no page ${asked}. This is the last one.`)] : []),
      { kind: 'tally', text: page > 1 ? `${count}, page ${page}` : count, links: views },
    ],
    links: actions(
      ...(page > 1 ? [turnTo(page - 1, 'Previous page')] : []),
      ...(found.next_offset === null ? [] : [turnTo(page + 1, 'Next page')]),
    ),
  };
}

/** For a list that is at hand whole. */
export function partOf<Item>(all: readonly Item[], { offset, limit }: ListWindow): ListPart & { items: Item[] } {
  const end = offset + limit;
  return { items: all.slice(offset, end), total: all.length, next_offset: end < all.length ? end : null };
}

function pageNumber(segment = '1'): number {
  if (/^[1-9]\d{0,8}$/.test(segment)) return Number(segment);
  throw new PorchlightError('INVALID_REQUEST', 'That is not a page number.');
}
