import type { ErrorCode } from '../../errors/codes.js';
import { PorchlightError } from '../../errors/error.js';
import { type Endpoint, formatAuthority } from '../../formats/host.js';
import { toErrorResult } from '../../page/results/error.js';
import { errorMenu } from '../../serve/menu.js';
import { actions, json, type PortalDocument, type PortalPage, type RawFile } from '../document.js';
import { formFor } from '../pages/forms.js';
import { isForPrograms, ROUTES, type Route } from '../routes.js';
import { renderAtom } from './atom.js';
import { renderGemtext } from './gemtext.js';
import { gemtextAsMenu, renderMenu } from './menu.js';
import { type Mirrors, renderWebPage } from './web-page.js';

/** How a visitor is looking at the portal. */
export type ClientContext =
  | { readonly medium: 'gemini'; readonly origin: string }
  | { readonly medium: 'gopher'; readonly here: Endpoint }
  | { readonly medium: 'web'; readonly origin: string; readonly mirrors: Mirrors; readonly isAi: boolean };

/** A page in its protocol's format, or a file if it has a media type. It can be passed between processes. */
export interface Rendered extends Pick<PortalPage, 'failure' | 'refreshSeconds'>, Partial<RawFile> {
  readonly body: string | Uint8Array;
}

export function render(page: PortalDocument, route: Route | null, client: ClientContext): Rendered {
  if ('body' in page) return page;
  if ('posts' in page) return renderAtom(page, client.medium, originOf(client));
  if ('gemtext' in page) {
    return { body: client.medium === 'gopher' ? gemtextAsMenu(page.gemtext, client.here) : page.gemtext };
  }
  const { failure, refreshSeconds } = page;
  if (failure && isForPrograms(route)) return { failure, ...jsonFailure(failure, route) };
  if (client.medium === 'web') {
    const again = failure && route && ROUTES[route.route].prompt ? [formFor(route)] : [];
    const body = renderWebPage({ ...page, blocks: [...page.blocks, ...again] }, route, client.mirrors);
    return { failure, refreshSeconds, body };
  }
  const home = actions({ to: { route: '' }, label: 'Porchlight home' });
  const blocks = route?.route === '' ? page.blocks : [...page.blocks, home];
  if (client.medium === 'gemini') return { failure, body: renderGemtext(blocks) };
  return { failure, body: failure ? errorMenu(failure.message) : renderMenu(blocks, client.here) };
}

/** What comes before a path in the portal's own URLs. */
function originOf(client: ClientContext): string {
  if (client.medium === 'gopher') return `gopher://${formatAuthority(client.here, 70)}/0`;
  return client.origin;
}

/** In the shape that the commands print. */
function jsonFailure(
  { status, message, code, waitSeconds }: NonNullable<PortalPage['failure']>,
  route: Route | null,
): RawFile {
  if (route?.route === 'health') return json({ status, message });
  const isTemporary = status === 'too-soon' || status === 'unavailable';
  const usual: ErrorCode = status === 'too-soon' ? 'SLOW_DOWN' : isTemporary ? 'TEMPORARY_ERROR' : 'INVALID_REQUEST';
  const nextStep = isTemporary ? 'Ask again later.' : 'Correct the request, and ask again.';
  const details = { retry_after_seconds: waitSeconds };
  return json(toErrorResult(new PorchlightError(code ?? usual, message, { nextStep, details })));
}
