import type { Library } from '../../src/library/library.js';
import { distinctAmong } from '../../src/library/search/arrange.js';
import { MatchStore } from '../../src/library/search/match-store.js';
import { Matcher } from '../../src/library/search/matcher.js';
import { parseQuery } from '../../src/library/search/query.js';
import { rank } from '../../src/library/search/ranking.js';
import { viewFor } from '../../src/library/view.js';
import { Visibility } from '../../src/library/visibility.js';
import { median, percentile, reportRatio } from '../support/report.js';
import type { KnownPage } from './queries.js';
import type { Xapian } from './xapian.js';

const ROUNDS = 3;

/** The most that our time may be over Xapian's. */
export interface LatencyGoals {
  readonly pairsAndQuestions: number;
  readonly median: number;
  readonly slowest: number;
}

/** The sides take turns, and each query keeps its least CPU time of three rounds. Neither side caches results. */
export async function compareLatency(
  mix: Map<string, string[]>,
  questions: string[],
  ours: (query: string) => unknown,
  theirs: (query: string) => Promise<number>,
  goals: LatencyGoals,
): Promise<void> {
  const queries = [...mix.values()].flat();
  const [ourTimes, theirTimes] = [new Map<string, number>(), new Map<string, number>()];
  for (let round = 0; round < ROUNDS; round++) {
    for (const query of [...queries, ...questions]) {
      theirTimes.set(query, Math.min(theirTimes.get(query) ?? Infinity, await theirs(query)));
      const start = process.cpuUsage();
      ours(query);
      const { user, system } = process.cpuUsage(start);
      ourTimes.set(query, Math.min(ourTimes.get(query) ?? Infinity, (user + system) / 1000));
    }
  }
  const compare = (name: string, chosen: string[], of: (times: number[]) => number, atMost?: number): void => {
    const figure = (times: Map<string, number>): number => of(chosen.map((query) => times.get(query) ?? 0));
    reportRatio(`  ${name}, ms`, figure(ourTimes), figure(theirTimes), { atMost });
  };
  for (const [name, chosen] of mix)
    compare(`median for ${name}`, chosen, median, name.startsWith('two') ? goals.pairsAndQuestions : undefined);
  compare('median for a whole question', questions, median, goals.pairsAndQuestions);
  compare('median of the mix', queries, median, goals.median);
  compare(
    'mean of the slowest 5%',
    queries,
    (times) => mean(times.filter((ms) => ms >= percentile(times, 95))),
    goals.slowest,
  );
}

export async function compareRanks(library: Library, xapian: Xapian, name: string, pages: KnownPage[]): Promise<void> {
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (const { query, url } of pages) {
    const reciprocalIn = (urls: readonly string[]): number => (urls.includes(url) ? 1 / (urls.indexOf(url) + 1) : 0);
    ours.push(
      reciprocalIn(
        viewFor(library.core, 'model')
          .index.search(query)
          .results.map((result) => result.url),
      ),
    );
    theirs.push(reciprocalIn((await xapian.search(query)).urls));
  }
  reportRatio(`${name}: mean reciprocal rank`, mean(ours), mean(theirs), { atLeast: 1 });
}

/** The ten best pages, with the total counted as a search would. */
export function topTen(library: Library, query: string): unknown {
  return library.database.snapshot(() => {
    const store = new MatchStore(library.database, new Visibility(library, 'model'));
    const matcher = new Matcher(store, parseQuery(query));
    return [rank(matcher, { offset: 0, limit: 10 }), distinctAmong(store, matcher.matches())];
  });
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
