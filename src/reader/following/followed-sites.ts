import { LRUCache } from 'lru-cache';
import { parsePeriod } from '../../formats/time.js';
import { parseUrl } from '../../formats/url.js';
import type { FollowedSiteReport, News } from '../../page/results/following.js';
import { type Follow, FollowStore, withFollows } from '../../store/state/follow-store.js';
import type { Reader } from '../reader.js';
import { beginDelivery, clearDeliveries, type FinishDelivery } from './delivery.js';
import { findLogs, type LogRequest } from './find-logs.js';
import { historyOf } from './history.js';
import { groupDuplicates } from './posts.js';
import { type Reading, readingOf } from './reading.js';
import { type Answer, type Check, fallsIn, type Recorded, recordAnswer } from './record.js';
import { askSites, type NewsCall, type NewsRequest, presentNews, type SiteCounts, WARNINGS } from './round.js';
import { CHECK_INTERVAL_MS, markNotAsked, planRound, type RoundPlan, whenToSearch } from './schedule.js';

export interface Delivery {
  readonly news: News;
  readonly finish: FinishDelivery;
}

interface KeptReading {
  readonly reading: Reading;
  readonly readAt: number | null;
  /** The start of the period that its year pages were chosen for. */
  readonly since: number | null;
}

const MAX_ROUTINE_REPORTS = 10;
const MAX_POSTS_IN_MEMORY = 30_000;

/** Says what is unseen on the sites that the person follows, and remembers what has been delivered. */
export class FollowedSites {
  readonly #reader: Reader;
  /** Readings whose posts may still be asked for. They are only in memory, since no title is ever written to disk. */
  readonly #kept = new LRUCache<string, KeptReading>({
    maxSize: MAX_POSTS_IN_MEMORY,
    sizeCalculation: ({ reading }) => reading.posts.length + 1,
    ttl: CHECK_INTERVAL_MS,
  });

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  async news(request: NewsRequest, call: NewsCall): Promise<Delivery> {
    const { state, clock } = this.#reader.core;
    const period = parsePeriod(request, clock.now());
    const check = { ...request, period, refresh: request.refresh && !request.offset };
    // Unseen posts that are not in memory are fetched again, but not for a first peek, which could repeat that for ever.
    const mayReadAgain = !request.peek || Boolean(request.offset);
    const hasWaiting = ({ waiting, failures }: Follow): boolean =>
      mayReadAgain && failures === 0 && waiting.some(({ updated }) => fallsIn(updated, period, clock.now()));
    const isWanted = (follow: Follow): boolean =>
      check.refresh || ((check.all || hasWaiting(follow)) && !this.#keptFor(follow, check));
    const plan = await withFollows(state.sql, (store) => planRound(store, isWanted));
    try {
      const answers = await this.#ask(plan, check, call);
      // One transaction, so that of two processes only one claims a post.
      return await withFollows(state.sql, (store) => this.#recordAndPresent(store, plan, answers, check, call));
    } catch (error) {
      await withFollows(state.sql, async (store) => {
        for (const follow of plan.toAsk) await markNotAsked(store, follow);
      });
      throw error;
    }
  }

  #keep({ url, readAt, waiting }: Follow, reading: Reading, { period, all }: Check): void {
    if (all || waiting.length > 0) this.#kept.set(url, { reading, readAt, since: period.since });
    else this.#kept.delete(url);
  }

  #keptFor({ url, readAt, failures }: Follow, { period, all }: Check): Reading | undefined {
    const kept = this.#kept.get(url);
    if (!kept || kept.readAt !== readAt || (failures > 0 && !kept.reading.error)) return undefined;
    return !all || (period.since ?? Infinity) >= (kept.since ?? Infinity) ? kept.reading : undefined;
  }

  async #ask({ toAsk, notDue }: RoundPlan, check: Check, call: NewsCall): Promise<Answer[]> {
    const { core, downloader } = this.#reader;
    const search = { signal: call.timeUp, refresh: check.refresh, period: check.period };
    const inMemory = notDue
      .filter(({ waiting }) => check.all || waiting.length > 0)
      .map((follow) => ({ url: follow.url, follow, kept: this.#keptFor(follow, check) }))
      .filter(({ kept }) => kept);
    const sites = [...inMemory, ...toAsk.map((follow) => ({ url: follow.url, follow, kept: undefined }))];
    const answers = await askSites(core, sites, call, async ({ follow, kept }) => {
      if (!kept) return this.#read(follow, search);
      // robots.txt may have changed since these posts were read.
      for (const { url } of kept.pages) await core.gate.permit(url, downloader.begin(url, { signal: call.timeUp }));
      return kept;
    });
    return answers.map(({ site: { follow, kept }, outcome }) => ({ follow, outcome, wasAsked: !kept }));
  }

  async #read(follow: Follow, search: LogRequest): Promise<Reading> {
    const { state, clock } = this.#reader.core;
    const seen = await new FollowStore(state.sql).seen(follow.url);
    const history = historyOf(follow, seen, whenToSearch(follow, clock.now()));
    const found = await findLogs(this.#reader, parseUrl(follow.url), { ...search, history });
    return readingOf(found, follow.readAt, clock.now());
  }

  async #recordAndPresent(
    store: FollowStore,
    plan: RoundPlan,
    answers: readonly Answer[],
    check: Check,
    { fit, signal }: NewsCall,
  ): Promise<Delivery> {
    const { limit, offset = 0, peek, all } = check;
    await clearDeliveries(store);
    const recorded: Recorded[] = [];
    // Always in the same order, so that a later window goes on where this one ends.
    for (const answer of answers.toSorted((a, b) => (a.follow.url < b.follow.url ? -1 : 1))) {
      const result = await recordAnswer(store, answer, check);
      if (result) recorded.push(result);
      if (result?.follow && answer.wasAsked) this.#keep(result.follow, answer.outcome as Reading, check);
    }
    const posts = groupDuplicates(recorded.flatMap((each) => each.posts ?? []));
    const entries = posts.map((duplicates) => ({ ...duplicates[0], duplicates }));
    const { reports, counts } = summaryOf(plan, answers, recorded);
    // What was delivered has left the list, so the offset has been applied already.
    const start = peek || all ? offset : 0;
    const window = { start, offset, limit, fit, maxRoutine: MAX_ROUTINE_REPORTS };
    const { news, given } = presentNews(entries, reports, counts, window);
    signal.throwIfAborted();
    if (peek) return { news, finish: async () => {} };

    const unseen = given.flatMap(({ duplicates }) => duplicates).filter(({ isUnseen }) => isUnseen);
    return { news, finish: await beginDelivery(this.#reader.core.state.sql, store, unseen, news.sites) };
  }
}

/** Adds what is to be said of the sites that were not asked. */
function summaryOf(
  plan: RoundPlan,
  answers: readonly Answer[],
  recorded: readonly Recorded[],
): { reports: FollowedSiteReport[]; counts: SiteCounts } {
  const reports = recorded.map(({ report }) => report);
  const answered = new Set(answers.map(({ follow }) => follow.url));
  const unasked = plan.notDue.filter(({ url }) => !answered.has(url));
  const reminders = unasked.flatMap(({ url, waiting, failures, untold }): FollowedSiteReport | [] => {
    if (failures > 0) return { url, status: 'failed_earlier' };
    if (untold.length > 0)
      return { url, status: 'incomplete', warning: untold.map((name) => WARNINGS[name]).join(' ') };
    return waiting.length > 0 ? { url, status: 'waiting' } : [];
  });
  const left = plan.left + reports.filter(({ status }) => status === 'left').length;
  const counts = {
    ...(unasked.length > 0 && { sites_not_due: unasked.length }),
    sites_left: left,
    ...(left > 0 && { next_step: 'Call again, without refresh, for the sites that are left.' }),
    ...(answers.length + unasked.length === 0 && {
      next_step: 'No site is followed yet. Add some with follow_update, or give urls.',
    }),
  };
  return { reports: [...reports, ...reminders], counts };
}
