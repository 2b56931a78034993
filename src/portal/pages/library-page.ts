import { PorchlightError } from '../../errors/error.js';
import type { PortalPage, RawFile } from '../document.js';
import type { RouteName } from '../routes.js';
import { copyPage, rawCopy } from './copy.js';
import { diffPage } from './diff.js';
import { backlinksPage, feedsPage, sitesPage, statsPage } from './directory.js';
import { errorPage, NO_SUCH_PAGE } from './failure.js';
import { historyPage } from './history.js';
import type { Reading } from './reading.js';
import { searchPage } from './search.js';

const PAGES: Partial<Record<RouteName, (reading: Reading) => PortalPage | RawFile>> = {
  search: searchPage,
  backlinks: backlinksPage,
  feeds: feedsPage,
  sites: sitesPage,
  stats: statsPage,
  cached: copyPage,
  raw: rawCopy,
  history: historyPage,
  diff: diffPage,
};

/** Any page that is read from the library. It blocks its process while it does so. */
export function libraryPage(reading: Reading): PortalPage | RawFile {
  try {
    return PAGES[reading.place.route]?.(reading) ?? NO_SUCH_PAGE;
  } catch (error) {
    const page = error instanceof PorchlightError && errorPage(error, reading.place);
    if (page) return page;
    throw error;
  }
}
