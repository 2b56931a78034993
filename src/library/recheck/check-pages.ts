import { ask, type CrawledReply } from '../../crawl/ask.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import type { VisitOptions } from '../../gate/visit.js';
import { hasContent } from '../../page/page.js';
import type { Library } from '../library.js';
import { siteError } from '../problem.js';
import { absenceOf, applyAbsence, type Removed, totalRemoved } from '../removal.js';
import type { Changes } from './changes.js';
import { isLongMissing } from './retention.js';

/**
 * The pages to ask for: each whose copies are due for deletion, since it may have come back, and a few of the rest,
 * other ones each day. So a 52 is heard in the end even where nobody crawls again.
 */
export function pagesToCheck(library: Library, held: readonly SiteUrl[], sampleSize: number): SiteUrl[] {
  const start = (Math.floor(library.core.clock.now() / DAY_MS) * sampleSize) % held.length;
  const isSampled = (index: number): boolean => (index - start + held.length) % held.length < sampleSize;
  return held.filter((url, index) => isSampled(index) || isLongMissing(library, url.href));
}

/** Asks for each page and applies retention to its answer. It stops at a sign of trouble, and counts the answers. */
export async function checkPages(
  library: Library,
  pages: readonly SiteUrl[],
  changes: Changes,
  signal: AbortSignal,
): Promise<number> {
  const { core, captures, policy } = library;
  let answered = 0;
  for (const url of pages) {
    const latest = captures.latest(url.href);
    const roles: Role[] = latest && policy.mayKeep(url, 'archive') ? ['archive'] : ['search'];
    const sendOptions = latest?.kind === 'missing' ? { maxBytes: core.settings.library.archiveMaxSize } : {};
    const visiting: VisitOptions = { roles, signal, onRobotsRead: changes.onRobotsRead };
    const answer = await ask(core, url, visiting, sendOptions).catch(siteError);
    if (answer instanceof Error) {
      if (answer.code === 'BLOCKED_BY_ROBOTS') continue;
      break;
    }
    if (answer.reply.header?.status === 44) break;
    changes.make(() => applyAnswer(library, answer));
    answered++;
  }
  return answered;
}

/** A page's vanishing and its return go into its history. A change of content is left to `crawl` and `archive save`. */
function applyAnswer(library: Library, { page, reply }: CrawledReply): Removed {
  const url = page.url.href;
  const latest = library.captures.latest(url);
  const isMissing = absenceOf(page) === 'missing';
  const isBack = latest?.kind === 'missing' && (hasContent(page) || page.kind === 'redirect');
  if (latest && (isMissing || isBack))
    library.captures.keep(reply, reply.fetchedAt, latest.isVersion ? 'version' : 'copy');
  const fromArchive = isMissing && isLongMissing(library, url) ? library.captures.delete({ url }).pages : 0;
  if (fromArchive > 0) library.crawls.markGone(url, library.core.clock.now());
  return totalRemoved([applyAbsence(library, page), { fromArchive }]);
}
