import { cleanLine } from '../../formats/clean-text.js';
import { schemeOf } from '../../formats/resolve-link.js';
import type { Link, ListEntry } from '../document.js';
import { type Medium, type Route, referenceTo } from '../routes.js';

const SAFE_SCHEMES = ['gemini', 'gopher', 'gophers', 'finger', 'spartan', 'nex', 'http', 'https', 'mailto', 'xmpp'];

/** What to write as a link's target. Null for a scheme that could run a script or open a file. */
export function targetOf(to: Link['to'], medium: Medium): string | null {
  if (typeof to !== 'string') return referenceTo(to, medium);
  const url = cleanLine(to).replace(/\s/g, encodeURIComponent);
  return SAFE_SCHEMES.includes(schemeOf(url) ?? '') ? url : null;
}

/** Where a title leads in a web browser, which cannot open the page itself. */
export function webRouteOf({ url, copy, landing }: Pick<ListEntry, 'url' | 'copy' | 'landing'>): Route {
  return copy ?? landing ?? { route: 'open', argument: url };
}
