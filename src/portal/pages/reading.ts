import { parseUrl, type SiteUrl, withDefaultScheme } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import type { Library } from '../../library/library.js';
import type { Medium, Place } from '../routes.js';

/** All that a page of the library is made from. `audience` and `viewer` are one fact, as search and the archive ask for it. */
export interface Reading {
  readonly library: Library;
  readonly place: Place;
  readonly audience: 'person' | 'web';
  readonly viewer: readonly Role[];
}

export function readingOf(library: Library, place: Place, medium: Medium): Reading {
  const isOnWeb = medium === 'web';
  return { library, place, audience: isOnWeb ? 'web' : 'person', viewer: isOnWeb ? ['webproxy'] : [] };
}

export function urlIn({ argument }: Place): SiteUrl {
  return parseUrl(withDefaultScheme(argument ?? ''));
}
