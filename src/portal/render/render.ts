import type { ErrorCode } from '../../errors/codes.js';
import { PorchlightError } from '../../errors/error.js';
import { ATOM_MEDIA_TYPE, formatAtom } from '../../formats/atom-writer.js';
import { type Endpoint, formatAuthority } from '../../formats/host.js';
import { toErrorResult } from '../../page/results/error.js';
import { errorMenu } from '../../serve/menu.js';
import { actions, json, type PortalDocument, type PortalPage, type PostFeed, type RawFile } from '../document.js';
import { formFor } from '../pages/forms.js';
import { ATOM_FEED, isForPrograms, ROUTES, type Route, referenceTo } from '../routes.js';
import { renderGemtext } from './gemtext.js';
import { webRouteOf } from './links.js';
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
  if ('posts' in page) return renderAtom(page, client);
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

function renderAtom({ title, posts }: PostFeed, client: ClientContext): RawFile {
  const { medium } = client;
  const origin = medium === 'gopher' ? `gopher://${formatAuthority(client.here, 70)}/0` : client.origin;
  const self = origin + referenceTo(ATOM_FEED, medium);
  // On Gopher the feed is a text file, and the page a menu.
  const page = origin.replace(/\/0$/, '/1') + referenceTo({ route: 'latest' }, medium);
  const entries = posts.map((post) => ({
    title: post.title,
    url: post.url,
    proxiedAt: medium === 'web' ? origin + referenceTo(webRouteOf(post), medium) : undefined,
    published: post.published,
    author: post.site?.label ?? post.url,
    summary: post.excerpt?.map(({ text }) => text).join(''),
  }));
  return { mediaType: ATOM_MEDIA_TYPE, body: formatAtom({ title, self, page, entries }) };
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
