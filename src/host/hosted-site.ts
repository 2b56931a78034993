import type { PublishedFolder } from '../crawl/folder.js';
import type { Listings } from './listing.js';
import type { OwnIndex } from './own-index.js';
import type { SearchBox } from './search-box.js';
import type { SharedReplies } from './shared-replies.js';

/** A folder that is being served, and what is made from it for both protocols. */
export interface HostedSite {
  readonly folder: PublishedFolder;
  readonly listings: Listings;
  readonly shared: SharedReplies;
  /** Null unless the owner has opted in to search. */
  readonly index: OwnIndex | null;
  readonly search: SearchBox | null;
}
