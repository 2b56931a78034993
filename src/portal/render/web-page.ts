import { createHash } from 'node:crypto';
import type { PortalPage, RawFile } from '../document.js';
import { ATOM_FEED, asksForInput, isJobRoute, ROUTES, type Route, type RouteName, referenceTo } from '../routes.js';
import { anchor, renderBlocks } from './html.js';
import { html, Markup } from './markup.js';
import { STYLE } from './style.js';

/** Where the portal is on the other two protocols. */
export interface Mirrors {
  readonly gemini: string | null;
  readonly gopher: string | null;
}

export const CONTENT_SECURITY_POLICY: string = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  'img-src data:',
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

const NAVIGATION: readonly (readonly [RouteName, string])[] = [
  ['search', 'Search'],
  ['latest', 'Latest'],
  ['sites', 'Sites'],
  ['feeds', 'Feeds'],
  ['history', 'Archive'],
  ['about', 'About'],
];

const LANTERN_SHAPES = `<circle cx="16" cy="18" r="14" fill="#f2b234" opacity=".25"/>
<path d="M10 12h12l-2 14h-8z" fill="#f2b234"/>
<path d="M16 2v4M8 12l8-6 8 6zM10 12l2 14h8l2-14M14 29h4" fill="none" stroke="currentColor" stroke-width="1.8"
 stroke-linecap="round" stroke-linejoin="round"/>`;
const LANTERN = new Markup(`<svg viewBox="0 0 32 32" aria-hidden="true">${LANTERN_SHAPES}</svg>`);
/** For a file shown by itself, such as an image, which cannot name an icon. */
export const ICON: RawFile = {
  mediaType: 'image/svg+xml',
  body: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">${LANTERN_SHAPES}</svg>`,
};
// With no icon in the page a browser would ask for one, and use up its visitor's allowance.
const ICON_URL = `data:${ICON.mediaType},${encodeURIComponent(String(ICON.body))}`;

export function isIndexable(route: Route | null): boolean {
  return route !== null && ROUTES[route.route].openTo === 'all';
}

export function renderWebPage({ title, blocks }: PortalPage, route: Route | null, mirrors: Mirrors): string {
  const navigation = NAVIGATION.map(
    ([name, label]) => html`<a href="/${name}"${name === route?.route && html` aria-current="page"`}>${label}</a> `,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${!isIndexable(route) && html`<meta name="robots" content="noindex, nofollow, noarchive">`}
<title>${title}${route?.route !== '' && ' · Porchlight'}</title>
<link rel="icon" href="${ICON_URL}">
<link rel="alternate" type="application/atom+xml" title="Latest posts" href="${referenceTo(ATOM_FEED, 'web')}">
<style>${new Markup(STYLE)}</style>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header><a class="brand" href="/">${LANTERN}Porchlight</a><nav aria-label="Portal">${navigation}</nav></header>
<main id="main" tabindex="-1">
${renderBlocks(blocks)}</main>
<footer>
<p>Searches and visitors’ addresses are not logged. Owners can <a href="/lint">check</a>, <a href="/submit">add</a> or <a href="/remove">remove</a> a site.</p>
${mirrorLine(route ?? { route: '' }, mirrors)}
</footer>
</body>
</html>
`.source;
}

function mirrorLine(asked: Route, { gemini, gopher }: Mirrors): Markup | undefined {
  // On the other protocols, to follow such a link would be to start the job.
  const route = isJobRoute(asked.route) ? { route: asked.route } : asked;
  const selector = referenceTo(route, 'gopher').replace(/[%?]/g, encodeURIComponent);
  const [first, second] = [
    gemini && anchor({ to: gemini + referenceTo(route, 'gemini'), label: 'on Gemini' }),
    gopher && anchor({ to: `${gopher}/${asksForInput(route) ? '7' : '1'}${selector}`, label: 'on Gopher' }),
  ].filter((link) => link instanceof Markup);
  return (
    first && html`<p>This page is also ${first}${second && html` and ${second}`}, for those who have a client.</p>`
  );
}
