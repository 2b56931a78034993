import { DAY_MS } from '../../formats/time.js';
import type { Library } from '../library.js';
import { type Removed, withdrawIndex } from '../removal.js';
import { IMPORTED } from '../rules/rules-store.js';

/** Notes that a site did not answer, and applies the periods that count from its first such failure. */
export function expireUnreachable(library: Library, origin: string): Partial<Removed> {
  const { captures, core, crawls, search, selfIndexes, unreachable } = library;
  const { unreachableSearchDays, unreachableRetentionDays } = core.settings.library;
  const now = core.clock.now();
  const days = (now - unreachable.mark(origin, now, lastAnswerOf(library, origin))) / DAY_MS;
  const fromSearch = days >= unreachableSearchDays ? search.removeUnder(`${origin}/`) : 0;
  const fromArchive = days >= unreachableRetentionDays ? captures.delete({ prefix: `${origin}/` }).pages : 0;
  if (fromSearch > 0) {
    // Its self-indexes stay on record, so that a site that comes back is found again.
    selfIndexes.outdate(origin);
    crawls.makeDue(origin);
  }
  if (days >= Math.max(unreachableSearchDays, unreachableRetentionDays)) {
    for (const index of selfIndexes.on(origin)) withdrawIndex(library, index);
    crawls.removeWhere(origin, () => true);
  }
  return { fromSearch, fromArchive };
}

function lastAnswerOf({ captures, rules }: Library, origin: string): number {
  const readings = rules.of(origin, '/').filter(({ slot }) => slot !== IMPORTED);
  return Math.max(
    captures.lastSeenUnder(`${origin}/`) ?? 0,
    ...readings.map(({ readAt, missingSince }) => missingSince ?? readAt),
  );
}

/** Whether a page has been "not found" for so long that its copies are due for deletion. */
export function isLongMissing({ captures, core }: Library, url: string): boolean {
  const latest = captures.latest(url);
  const keptMs = core.settings.library.missingRetentionDays * DAY_MS;
  return latest?.kind === 'missing' && core.clock.now() - latest.capturedAt >= keptMs;
}
