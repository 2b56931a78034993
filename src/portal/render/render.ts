import type { Endpoint } from '../../formats/host.js';
import { errorMenu } from '../../serve/menu.js';
import { actions, type PortalPage, type RawFile } from '../document.js';
import type { Route } from '../routes.js';
import { renderGemtext } from './gemtext.js';
import { renderMenu } from './menu.js';
import { type Mirrors, renderWebPage } from './web-page.js';

/** How a visitor is looking at the portal. */
export type ClientContext =
  | { readonly medium: 'gemini' }
  | { readonly medium: 'gopher'; readonly here: Endpoint }
  | { readonly medium: 'web'; readonly mirrors: Mirrors };

/** A page in its protocol's format, or a download if it has a media type. It can be passed between processes. */
export interface Rendered extends Pick<PortalPage, 'failure' | 'refreshSeconds'> {
  readonly body: string | Uint8Array;
  readonly mediaType?: string;
}

export function render(page: PortalPage | RawFile, place: Route | null, view: ClientContext): Rendered {
  if ('body' in page) return page;
  const { failure, refreshSeconds } = page;
  if (view.medium === 'web') return { failure, refreshSeconds, body: renderWebPage(page, place, view.mirrors) };
  const home = actions({ to: { route: '' }, label: 'Porchlight home' });
  const blocks = place?.route === '' ? page.blocks : [...page.blocks, home];
  if (view.medium === 'gemini') return { failure, body: renderGemtext(blocks) };
  return { failure, body: failure ? errorMenu(failure.message) : renderMenu(blocks, view.here) };
}
