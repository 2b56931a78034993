import type { ErrorKind } from '../../errors/codes/entry.js';
import type { PorchlightError } from '../../errors/error.js';
import { tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { actions, address, type Block, heading, type PortalPage, type Status, text } from '../document.js';
import { ROUTES, type Route } from '../routes.js';

type FailureStatus = Exclude<Status, 'ok'>;

const TITLES: Readonly<Record<FailureStatus, string>> = {
  'bad-request': 'That cannot be done',
  barred: 'The owner has said no',
  'not-found': 'Nothing here',
  'too-soon': 'Not so fast',
  unavailable: 'Not just now',
};

/** The errors that are a visitor's business. Any other is the operator's. */
const STATUSES: Partial<Record<ErrorKind, FailureStatus>> = {
  request: 'bad-request',
  robots: 'barred',
  absent: 'not-found',
};

export function refusalPage(status: FailureStatus, message: string, waitSeconds?: number): PortalPage {
  const title = TITLES[status];
  return { title, failure: { status, message, waitSeconds }, blocks: [heading(title, 1), text(message)] };
}

export const NO_SUCH_PAGE: PortalPage = refusalPage('not-found', 'The portal has no such page.');
export const BUSY: PortalPage = refusalPage('unavailable', 'The portal is busy. Try again in a moment.');
export const BROKEN: PortalPage = refusalPage('unavailable', 'The library cannot be read. Try again later.');

/** Null for an error that is not the visitor's business. */
export function errorPage({ kind, message }: PorchlightError, place: Route): PortalPage | null {
  const status = STATUSES[kind];
  if (!status) return null;
  const page = refusalPage(status, message);
  const url = place.route === 'search' ? null : tryParseUrl(withDefaultScheme(place.argument ?? ''));
  const live: Block[] = url ? [text('A Gemini or Gopher browser can ask for the page itself:'), address(url.href)] : [];
  const again = ROUTES[place.route].prompt ? [actions({ to: { route: place.route }, label: 'Try another' })] : [];
  return { ...page, blocks: [...page.blocks, ...live, ...again] };
}
