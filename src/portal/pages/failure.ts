import type { ErrorKind } from '../../errors/codes/entry.js';
import type { PorchlightError } from '../../errors/error.js';
import { tryParseUrl } from '../../formats/url.js';
import { liveAddress, type PortalPage, type Status, text, titled } from '../document.js';
import { type Route, takesUrl } from '../routes.js';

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
  // A model's view leaves out the hosts and media types that the operator keeps from the reader.
  operator: 'not-found',
};

export function refusalPage(status: FailureStatus, message: string, waitSeconds?: number): PortalPage {
  return { ...titled(TITLES[status], [text(message)]), failure: { status, message, waitSeconds } };
}

export const NO_SUCH_PAGE: PortalPage = refusalPage('not-found', 'The portal has no such page.');

/** Null for an error that is not the visitor's business. */
export function errorPage({ kind, code, message }: PorchlightError, route: Route): PortalPage | null {
  const status = STATUSES[kind];
  if (!status) return null;
  const { title, blocks } = refusalPage(status, message);
  const url = takesUrl(route) && status !== 'bad-request' ? tryParseUrl(route.argument ?? '') : null;
  return { title, failure: { status, message, code }, blocks: [...blocks, ...(url ? [liveAddress(url.href)] : [])] };
}
