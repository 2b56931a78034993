import { decodeText } from '../../formats/charset.js';
import type { GopherUrl } from '../../formats/gopher-url.js';
import { decodeToBytes, decodeToText } from '../../formats/percent.js';
import type { GopherService } from '../../serve/gopher-listener.js';
import { framedText } from '../../serve/menu.js';
import type { Desk } from '../desk.js';
import { type Place, placeAt } from '../routes.js';
import type { Judge } from './conduct.js';

export function gopherFront(desk: Desk, judge: Judge): GopherService {
  return {
    conductOf: (url) => judge(url, placeOf(url), url.query !== null),
    async answer(url, visitor) {
      const here = { host: url.host, port: url.port };
      const { mediaType, body } = await desk.visit(placeOf(url), { medium: 'gopher', here }, visitor);
      return mediaType === 'text/plain' ? framedText(Buffer.from(body)) : body;
    },
  };
}

/** A menu item cannot carry a search string, so the portal's own links put the argument in the selector, after a `?`. */
function placeOf({ path, query }: GopherUrl): Place | null {
  const [, route = '', linked] = /^([^?]*)(?:\?(.*))?$/s.exec(decodeToText(path)) ?? [];
  if (linked) return placeAt(route, decodeToText(linked));
  // Older clients send Latin-1.
  return placeAt(route, query && decodeText(Buffer.from(decodeToBytes(query), 'latin1')).text);
}
