import { parseUrl, type SiteUrl, withDefaultScheme } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import type { Library } from '../../library/library.js';
import type { Medium, Route } from '../routes.js';

/** All that a page of the library is made from. `audience` and `viewer` are one fact, as search and the archive ask for it. */
export interface Reading {
  readonly library: Library;
  readonly place: Route;
  readonly audience: 'person' | 'web';
  readonly viewer: readonly Role[];
}

export function readingOf(library: Library, place: Route, medium: Medium): Reading {
  const isOnWeb = medium === 'web';
  return { library, place, audience: isOnWeb ? 'web' : 'person', viewer: isOnWeb ? ['webproxy'] : [] };
}

export function urlIn({ argument }: Route): SiteUrl {
  return parseUrl(withDefaultScheme(argument ?? ''));
}
