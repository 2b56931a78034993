import { LRUCache } from 'lru-cache';
import { DAY_MS, parsePeriod } from '../../formats/time.js';
import { parseUrl } from '../../formats/url.js';
import type { FollowedSiteReport, News } from '../../page/results/following.js';
import { type Follow, FollowStore, withFollows } from '../../store/state/follow-store.js';
import type { Reader } from '../reader.js';
import { beginDelivery, clearDeliveries, type FinishDelivery } from './delivery.js';
import { findLogs, type LogSearch, type SiteMemory } from './find-logs.js';
import { groupDoubles } from './posts.js';
import { pageMark, type Reading, readingOf } from './reading.js';
import { type Answer, isDue, type Recorded, recordAnswer, type Selection } from './record.js';
import { askSites, type NewsCall, type NewsRequest, presentNews, type SiteCounts, WARNINGS } from './round.js';
import { CHECK_INTERVAL_MS, giveTurnBack, type Turns, takeTurns, whenToSearch } from './schedule.js';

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
  /** Readings with posts that may still be asked for. No title may be stored, so this is the only place for them. */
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
    const selection = { period: parsePeriod(request, clock.now()), all: Boolean(request.all) };
    const refresh = Boolean(request.refresh) && !request.offset;
    // Posts that are not in memory have to be read again. A peek could repeat that for ever, so only its later
    // windows do.
    const mayReadAgain = !request.peek || Boolean(request.offset);
    const hasWaiting = ({ waiting, failures }: Follow): boolean =>
      mayReadAgain && failures === 0 && waiting.some(({ updated }) => isDue(updated, selection.period, clock.now()));
    const isWanted = (follow: Follow): boolean =>
      refresh || ((selection.all || hasWaiting(follow)) && !this.#keptFor(follow, selection));
    const turns = await withFollows(state.sql, (store) => takeTurns(store, isWanted));
    try {
      const answers = await this.#ask(turns, selection, refresh, call);
      // One transaction, so that of two processes only one claims a post.
      return await withFollows(state.sql, (store) => this.#handOver(store, turns, answers, selection, request, call));
    } catch (error) {
      await withFollows(state.sql, async (store) => {
        for (const follow of turns.toAsk) await giveTurnBack(store, follow);
      });
      throw error;
    }
  }

  #keep({ url, readAt, waiting }: Follow, reading: Reading, { period, all }: Selection): void {
    if (all || waiting.length > 0) this.#kept.set(url, { reading, readAt, since: period.since });
    else this.#kept.delete(url);
  }

  #keptFor({ url, readAt, failures }: Follow, { period, all }: Selection): Reading | undefined {
    const kept = this.#kept.get(url);
    if (!kept || kept.readAt !== readAt || (failures > 0 && !kept.reading.error)) return undefined;
    return !all || (period.since ?? Infinity) >= (kept.since ?? Infinity) ? kept.reading : undefined;
  }

  async #ask({ toAsk, notDue }: Turns, selection: Selection, refresh: boolean, call: NewsCall): Promise<Answer[]> {
    const { core, downloader } = this.#reader;
    const search = { signal: call.timeUp, refresh, offset: 0, period: selection.period };
    const inMemory = notDue
      .filter(({ waiting }) => selection.all || waiting.length > 0)
      .map((follow) => ({ url: follow.url, follow, kept: this.#keptFor(follow, selection) }))
      .filter(({ kept }) => kept);
    const sites = [...inMemory, ...toAsk.map((follow) => ({ url: follow.url, follow, kept: undefined }))];
    const answers = await askSites(core, sites, call, async ({ follow, kept }) => {
      if (!kept) return this.#read(follow, search);
      // A new no also holds for posts that are in hand.
      for (const { url } of kept.pages) await core.gate.permit(url, downloader.begin(url, { signal: call.timeUp }));
      return kept;
    });
    return answers.map(({ site: { follow, kept }, outcome }) => ({ follow, outcome, wasAsked: !kept }));
  }

  async #read(follow: Follow, search: LogSearch): Promise<Reading> {
    const { state, clock } = this.#reader.core;
    const memory = memoryOf(follow, await new FollowStore(state.sql).seen(follow.url), clock.now());
    const found = await findLogs(this.#reader, parseUrl(follow.url), { ...search, memory });
    return readingOf(found, follow.readAt, clock.now());
  }

  async #handOver(
    store: FollowStore,
    turns: Turns,
    answers: readonly Answer[],
    selection: Selection,
    { limit, offset = 0, peek = false }: NewsRequest,
    { fit, signal }: NewsCall,
  ): Promise<Delivery> {
    await clearDeliveries(store);
    const recorded: Recorded[] = [];
    // In one order whoever was asked first, so that a later window goes on where this one ends.
    for (const answer of answers.toSorted((a, b) => (a.follow.url < b.follow.url ? -1 : 1))) {
      const result = await recordAnswer(store, answer, selection);
      if (result) recorded.push(result);
      if (result?.follow && answer.wasAsked) this.#keep(result.follow, answer.outcome as Reading, selection);
    }
    const posts = groupDoubles(recorded.flatMap((each) => each.posts ?? []));
    const entries = posts.map((doubles) => ({ ...doubles[0], doubles }));
    const { reports, counts } = summaryOf(
      turns,
      answers,
      recorded.map(({ report }) => report),
    );
    // What was delivered has left the list, so the offset has been applied already.
    const start = peek || selection.all ? offset : 0;
    const window = { start, offset, limit, fit, maxRoutine: MAX_ROUTINE_REPORTS };
    const { news, given } = presentNews(entries, reports, counts, window);
    signal.throwIfAborted();
    if (peek) return { news, finish: async () => {} };

    const warned = news.sites.filter(({ warning }) => warning?.includes(WARNINGS.gap)).map(({ url }) => url);
    const unseen = given.flatMap(({ doubles }) => doubles).filter(({ isUnseen }) => isUnseen);
    return { news, finish: await beginDelivery(this.#reader.core.state.sql, store, unseen, warned) };
  }
}

function memoryOf(follow: Follow, seen: ReadonlySet<string>, now: number): SiteMemory {
  const { logs, waiting, startedAt } = follow;
  let order: Map<string, number> | undefined;
  return {
    logs,
    search: whenToSearch(follow, now),
    wantedFrom(log) {
      const start = log?.newest ?? (startedAt === null ? null : startedAt - DAY_MS);
      const unseen = waiting.filter((post) => post.log === log?.url);
      const times = unseen.flatMap(({ year, updated }) => (year ? Date.UTC(year) : (updated ?? [])));
      return start === null ? null : Math.min(start, ...times);
    },
    lastRead(url) {
      order ??= new Map([...seen].map((digest, index) => [digest, index]));
      return order.get(pageMark('read', url)) ?? -1;
    },
    wasListed: (url) => seen.has(pageMark('listed', url)),
  };
}

/** Adds what is to be said of the sites that were not asked. */
function summaryOf(
  turns: Turns,
  answers: readonly Answer[],
  reports: readonly FollowedSiteReport[],
): { reports: FollowedSiteReport[]; counts: SiteCounts } {
  const answered = new Set(answers.map(({ follow }) => follow.url));
  const unasked = turns.notDue.filter(({ url }) => !answered.has(url));
  const reminders = unasked.flatMap(({ url, waiting, failures, hasGap }): FollowedSiteReport | [] => {
    if (failures > 0) return { url, status: 'failed_earlier' };
    if (hasGap) return { url, status: 'incomplete', warning: WARNINGS.gap };
    return waiting.length > 0 ? { url, status: 'waiting' } : [];
  });
  const left = turns.left + reports.filter(({ status }) => status === 'left').length;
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
