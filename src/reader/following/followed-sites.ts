import { LRUCache } from 'lru-cache';
import { hasKind, PorchlightError } from '../../errors/error.js';
import { newestFirst } from '../../formats/feed.js';
import { type Period, parsePeriod } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { FollowedSiteReport, News } from '../../page/results/following.js';
import { type Follow, FollowStore, withFollows } from '../../store/state/follow-store.js';
import { askEach, type Outcome } from '../batch.js';
import type { Reader } from '../reader.js';
import { type FoundLog, findLog, type LogSearch } from './find-log.js';
import { type Post, type Posts, postsOf, ruledOutDigest } from './posts.js';
import {
  duplicateKey,
  failure,
  type NewsCall,
  type NewsRequest,
  presentNews,
  type SiteCounts,
  statusOf,
  withoutDoubles,
} from './round.js';
import { afterFailure, CHECK_INTERVAL_MS, giveTurnBack, type Turns, takeTurns } from './schedule.js';
import { SeenPosts } from './seen-posts.js';

/** What a site had to offer when it was read. */
interface Reading extends Posts, Pick<FoundLog, 'missed'> {
  readonly site: string;
  readonly source: string;
  readonly isFeed: boolean;
  /** The page that the posts came from, after every redirect. */
  readonly pageUrl: SiteUrl;
}

interface Answer {
  /** As it was before this call. */
  readonly follow: Follow;
  readonly outcome: Outcome<Reading>;
  /** False where the posts were still in memory. */
  readonly wasAsked: boolean;
}

/** A site with its unseen posts, on its way to being saved. */
interface CheckProgress {
  readonly follow: Follow;
  readonly reading: Reading;
  readonly seen: SeenPosts;
  readonly wanted: readonly Post[];
  /** How many more are unseen, but later than `until`. */
  readonly heldBack: number;
}

const GONE = 52;
const MAX_ROUTINE_REPORTS = 10;
const MAX_POSTS_IN_MEMORY = 50_000;

/** Says what is unseen on the sites that the person follows, and remembers what it has said. */
export class FollowedSites {
  readonly #reader: Reader;
  /** Posts that were found and not yet handed over. No title may be stored, so this is the only place for them. */
  readonly #unseen = new LRUCache<string, Reading>({
    maxSize: MAX_POSTS_IN_MEMORY,
    sizeCalculation: ({ posts }) => posts.length + 1,
    ttl: CHECK_INTERVAL_MS,
  });

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  async news(request: NewsRequest, call: NewsCall): Promise<News> {
    const { state, clock } = this.#reader.core;
    const period = parsePeriod(request, clock.now());
    const refresh = Boolean(request.refresh) && !request.offset;
    // Posts that another process found and did not hand over have to be read again. A peek could repeat that for ever.
    const isWanted = ({ url, waiting }: Follow): boolean =>
      refresh || (waiting > 0 && !request.peek && !this.#unseen.has(url));
    const turns = await withFollows(state.sql, (store) => takeTurns(store, isWanted));
    try {
      const answers = await this.#ask(turns, { signal: call.timeUp, refresh, offset: 0, from: period.since }, call);
      // One transaction, so that of two processes only one hands a post over.
      return await withFollows(state.sql, (store) => this.#handOver(store, { turns, answers, period }, request, call));
    } catch (error) {
      await withFollows(state.sql, async (store) => {
        for (const follow of turns.toAsk) await giveTurnBack(store, follow);
      });
      throw error;
    }
  }

  async #handOver(
    store: FollowStore,
    { turns, answers, period }: { turns: Turns; answers: readonly Answer[]; period: Period },
    { limit, offset = 0, peek = false }: NewsRequest,
    { fit, signal }: NewsCall,
  ): Promise<News> {
    const recorded = [];
    for (const answer of answers) recorded.push(await recordAnswer(store, answer, period));
    const sites = recorded.flatMap((each) => each?.progress ?? []);
    const reports = recorded.flatMap((each) => each?.report ?? []);
    const entries = sites.flatMap(({ follow, wanted }) => wanted.map((post) => ({ ...post, site: follow.url })));
    const distinct = withoutDoubles(entries.sort(newestFirst));
    const { named, counts } = summaryOf(turns, answers, reports);
    // What was handed over has left the list, so the offset has been applied already.
    const news = presentNews(distinct, named, counts, {
      start: peek ? offset : 0,
      offset,
      limit,
      fit,
    });

    const given = new Set(distinct.slice(0, peek ? 0 : news.entries.length).map(duplicateKey));
    for (const site of sites) await this.#save(store, site, given);
    signal.throwIfAborted();
    return news;
  }

  async #ask({ toAsk, notDue }: Turns, search: LogSearch, call: NewsCall): Promise<Answer[]> {
    const { core, downloader } = this.#reader;
    const inMemory = notDue
      .map((follow) => ({ follow, kept: this.#unseen.get(follow.url) }))
      .filter(({ kept }) => kept);
    const sites = [...inMemory, ...toAsk.map((follow) => ({ follow, kept: undefined }))];
    const jobs = sites.map((site) => ({ ...site, url: site.follow.url }));
    const answers = await askEach(core.log, jobs, call, async ({ follow, kept }) => {
      this.#unseen.delete(follow.url);
      if (!kept) return this.#read(follow, search);
      // A new no also holds for posts that are in hand.
      await core.gate.permit(kept.pageUrl, downloader.begin(kept.pageUrl, { signal: search.signal }));
      return kept;
    });
    return answers.map(({ job: { follow, kept }, outcome }) => ({ follow, outcome, wasAsked: !kept }));
  }

  async #read({ url, source, readAt }: Follow, search: LogSearch): Promise<Reading> {
    const { state, clock } = this.#reader.core;
    const [seen, now] = [await new FollowStore(state.sql).seen(url), clock.now()];
    const isRuledOut = (link: string): boolean => seen.has(ruledOutDigest(link, now));
    const read = async (start: string, more: Partial<LogSearch> = { isRuledOut }): Promise<Reading> =>
      readingOf(await findLog(this.#reader, parseUrl(start), { ...search, from: readAt ?? search.from, ...more }), now);
    if (source === null || source === url) return read(url);
    try {
      return { ...(await read(source)), site: url };
    } catch (error) {
      if (!hasKind(error, 'permanent')) throw error;
      // The log is no longer where it was, and the front page may say where it went.
      const again = await read(url, { isRuledOut: (link) => link === source });
      if (!again.isFeed) throw error;
      return again;
    }
  }

  async #save(
    store: FollowStore,
    { follow, reading, seen, wanted, heldBack }: CheckProgress,
    given: ReadonlySet<string>,
  ): Promise<void> {
    const handedOver = wanted.filter((post) => given.has(duplicateKey({ ...post, site: follow.url })));
    seen.mark(handedOver);
    await store.saveSeen(follow.url, seen.toStore());
    await store.update({ ...follow, waiting: wanted.length - handedOver.length + heldBack });
    const posts = seen.unseen();
    if (posts.length > 0) this.#unseen.set(follow.url, { ...reading, posts, background: [] });
  }
}

function readingOf(log: FoundLog, now: number): Reading {
  const { site, address, feed, missed, page } = log;
  return {
    ...postsOf(log, now),
    site: site.href,
    source: address.href,
    isFeed: feed !== null,
    missed,
    pageUrl: page.url,
  };
}

/** Records how asking a site went, and works out what is unseen there. Null if it has been unfollowed meanwhile. */
async function recordAnswer(
  store: FollowStore,
  { follow: before, outcome, wasAsked }: Answer,
  period: Period,
): Promise<{ report: FollowedSiteReport; progress?: CheckProgress } | null> {
  const { url } = before;
  const [stored, now] = [await store.get(url), await store.now()];
  if (!stored) return null;
  if (outcome === 'left') {
    if (wasAsked) await giveTurnBack(store, before);
    return { report: { url, status: 'left' } };
  }
  if (outcome instanceof PorchlightError) {
    const isGone = outcome.details.status === GONE;
    await (isGone ? store.remove(url) : store.update({ ...afterFailure(stored, outcome, now), waiting: 0 }));
    return { report: isGone ? goneReport(url, outcome) : { url, ...failure(outcome) } };
  }

  const { site, source } = outcome;
  if (site !== url) await store.move(url, site);
  const seen = new SeenPosts(await store.seen(site), outcome, stored);
  if (wasAsked && stored.source !== source) seen.startAfresh(stored.source === null, period);
  // An undated post appeared after the last check, so it counts as posted now.
  const isTooNew = ({ updated }: Post): boolean => (updated ?? now) > (period.until ?? Infinity);
  const recent = seen.unseen().filter(({ updated }) => updated === null || updated >= (period.since ?? updated));
  const wanted = recent.filter((post) => !isTooNew(post));
  const follow = wasAsked ? { ...stored, url: site, source, readAt: now, failures: 0 } : stored;
  const report = {
    url: site,
    ...statusOf(outcome, wanted.length),
    ...(wasAsked && source !== site && source !== stored.source && { feed: source }),
    ...(site !== url && { moved_from: url }),
  };
  return { report, progress: { follow, reading: outcome, seen, wanted, heldBack: recent.length - wanted.length } };
}

function goneReport(url: string, { code, details }: PorchlightError): FollowedSiteReport {
  const message = 'The capsule says that this is gone for good (status 52), so it is no longer followed.';
  const nextStep = 'If the site has a new address, follow that.';
  return { url, ...failure(new PorchlightError(code, message, { nextStep, details })), status: 'gone' };
}

/** What a result says of the sites: those worth naming, and counts of the others. */
function summaryOf(
  turns: Turns,
  answers: readonly Answer[],
  reports: readonly FollowedSiteReport[],
): { named: FollowedSiteReport[]; counts: SiteCounts } {
  const answered = new Set(answers.map(({ follow }) => follow.url));
  const unasked = turns.notDue.filter(({ url }) => !answered.has(url));
  const reminders = unasked
    .filter(({ waiting, failures }) => waiting + failures > 0)
    .map(({ url, failures }): FollowedSiteReport => ({ url, status: failures > 0 ? 'failed_earlier' : 'waiting' }));
  // Dozens of sites at which all went well would cost a model more than the posts do.
  const isRoutine = ({ status, feed, moved_from }: FollowedSiteReport): boolean =>
    reports.length > MAX_ROUTINE_REPORTS && (status === 'new' || status === 'nothing_new') && !feed && !moved_from;
  const routine = reports.filter(isRoutine).length;
  const left = turns.left + reports.filter(({ status }) => status === 'left').length;
  const counts = {
    ...(routine > 0 && { sites_read: routine }),
    ...(unasked.length > 0 && { sites_not_due: unasked.length }),
    sites_left: left,
    ...(left > 0 && { next_step: 'Call again, without refresh, for the sites that are left.' }),
    ...(answers.length + unasked.length === 0 && {
      next_step: 'No site is followed yet. Add some with follow_update, or give urls.',
    }),
  };
  return { named: [...reports.filter((report) => !isRoutine(report)), ...reminders], counts };
}
