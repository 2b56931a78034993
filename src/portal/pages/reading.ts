import { parseUrl, type SiteUrl, withDefaultScheme } from '../../formats/url.js';
import type { LibraryView } from '../../library/view.js';
import type { Route } from '../routes.js';

/** All that a page of the library is made from. */
export interface Reading {
  readonly view: LibraryView;
  readonly place: Route;
}

export function urlIn({ argument }: Route): SiteUrl {
  return parseUrl(withDefaultScheme(argument ?? ''));
}
