import { PorchlightError } from '../../errors/error.js';
import { heldUrlOf } from '../../library/held-url.js';
import type { Audience, LibraryView } from '../../library/view.js';
import type { PortalDocument } from '../document.js';
import type { ClientContext } from '../render/render.js';
import { isForAssistants, type Route, type RouteName, takesUrl } from '../routes.js';
import { apiAnswer, health } from './api.js';
import { assistantCopy, assistantSearch } from './assistant.js';
import { copyPage, rawCopy } from './copy.js';
import { diffPage } from './diff.js';
import { backlinksPage, feedsPage, sitesPage, statsPage } from './directory.js';
import { errorPage, NO_SUCH_PAGE } from './failure.js';
import { comparePage, historyPage } from './history.js';
import { openPage } from './home.js';
import { latestPage, sitePage, sitePagesPage } from './posts.js';
import { searchPage } from './search.js';

const PAGES: Partial<Record<RouteName, (view: LibraryView, route: Route) => PortalDocument>> = {
  search: searchPage,
  'search-in': searchPage,
  backlinks: backlinksPage,
  latest: latestPage,
  site: sitePage,
  pages: sitePagesPage,
  feeds: feedsPage,
  sites: sitesPage,
  stats: statsPage,
  open: openPage,
  cached: copyPage,
  raw: rawCopy,
  history: historyPage,
  compare: comparePage,
  diff: diffPage,
  'assistant/search': assistantSearch,
  'assistant/cached': assistantCopy,
  api: apiAnswer,
  health,
};

/** Whose view of the library a request gets. */
export function audienceOf(route: Route, client: ClientContext): Audience {
  if (client.medium === 'web') return client.isAi ? 'web-model' : 'web';
  if (!isForAssistants(route)) return 'person';
  // On Gemini assistants obey the rules for webproxy, so robots.txt cannot admit them and keep web proxies out.
  return client.medium === 'gemini' ? 'web-model' : 'model';
}

/** Any page that is read from the library. It blocks its process while it does so. */
export function libraryPage(view: LibraryView, asked: Route): PortalDocument {
  let route = asked;
  try {
    if (takesUrl(asked)) route = { ...asked, argument: heldUrlOf(view, asked.argument ?? '').href };
    return PAGES[route.route]?.(view, route) ?? NO_SUCH_PAGE;
  } catch (error) {
    const page = error instanceof PorchlightError && errorPage(error, route);
    if (page) return page;
    throw error;
  }
}
