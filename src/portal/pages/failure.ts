import type { ErrorCode } from '../../errors/codes.js';
import type { PorchlightError } from '../../errors/error.js';
import { tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { actions, address, type Block, type Document, heading, type Status, text } from '../document.js';
import { type Place, ROUTES } from '../routes.js';

type Refusal = Exclude<Status, 'ok'>;

const TITLES: Readonly<Record<Refusal, string>> = {
  'bad-request': 'That cannot be done',
  barred: 'The owner has said no',
  'not-found': 'Nothing here',
  'too-soon': 'Not so fast',
  unavailable: 'Not just now',
};

/** The errors that are a visitor's business. Any other is the operator's. */
const STATUSES: Partial<Record<ErrorCode, Refusal>> = {
  INVALID_REQUEST: 'bad-request',
  BLOCKED_BY_ROBOTS: 'barred',
  NO_COPY: 'not-found',
  NOTHING_TO_COMPARE: 'not-found',
};

export function refusalPage(status: Refusal, message: string, waitSeconds?: number): Document {
  const title = TITLES[status];
  return { title, failure: { status, message, waitSeconds }, blocks: [heading(title, 1), text(message)] };
}

export const NO_SUCH_PAGE: Document = refusalPage('not-found', 'The portal has no such page.');
export const BUSY: Document = refusalPage('unavailable', 'The portal is busy. Try again in a moment.');
export const BROKEN: Document = refusalPage('unavailable', 'The library cannot be read. Try again later.');

/** Null for an error that is not the visitor's business. */
export function errorPage({ code, message }: PorchlightError, place: Place): Document | null {
  const status = STATUSES[code];
  if (!status) return null;
  const page = refusalPage(status, message);
  const url = place.route === 'search' ? null : tryParseUrl(withDefaultScheme(place.argument ?? ''));
  const live: Block[] = url ? [text('A Gemini or Gopher browser can ask for the page itself:'), address(url.href)] : [];
  const again = ROUTES[place.route].prompt ? [actions({ to: { route: place.route }, label: 'Try another' })] : [];
  return { ...page, blocks: [...page.blocks, ...live, ...again] };
}
