import { decodeText } from '../../formats/charset.js';
import type { GopherUrl } from '../../formats/gopher-url.js';
import { decodeToBytes, decodeToText } from '../../formats/percent.js';
import type { GopherService } from '../../serve/gopher-listener.js';
import { framedText } from '../../serve/menu.js';
import type { Router } from '../router.js';
import { type Route, routeAt } from '../routes.js';

export function gopherFront(router: Router): GopherService {
  return {
    signalsOf: (url) => router.signalsOf(url, routeOf(url), url.query === null ? null : 'typing'),
    async answer(url, visitor) {
      const here = { host: url.host, port: url.port };
      const { mediaType, body } = await router.visit(routeOf(url), { medium: 'gopher', here }, visitor);
      return mediaType === 'text/plain' ? framedText(Buffer.from(body)) : body;
    },
  };
}

/** A menu item cannot carry a search string, so the portal's own links put the argument in the selector, after a `?`. */
function routeOf({ path, query }: GopherUrl): Route | null {
  const [, escaped = '', linked] = /^([^?]*)(?:\?(.*))?$/s.exec(decodeToText(path)) ?? [];
  const route = decodeToText(escaped);
  if (linked) return routeAt(route, decodeToText(linked));
  // Older clients send Latin-1.
  return routeAt(route, query && decodeText(Buffer.from(decodeToBytes(query), 'latin1')).text);
}
