// A person who follows sites, in this process.
import { newsResult } from '../../src/page/results/following.js';
import { addFollows, listFollows } from '../../src/reader/following/follow-list.js';
import { FollowedSites } from '../../src/reader/following/followed-sites.js';
import { newsOfSites } from '../../src/reader/following/named-sites.js';
import { Reader } from '../../src/reader/reader.js';
import { fakeClock, testCore } from './core.js';
import { folder } from './folders.js';

export const HOUR = 3_600_000;
export const titles = ({ entries }) => entries.map(({ title }) => title);
export const statuses = ({ sites }) => sites.map(({ status, error }) => error?.code ?? status);

/** `another()` is a second process on the same state. */
export function person(env = {}, HOME = folder(), clock = fakeClock(Date.UTC(2026, 5, 1)), surroundings = {}) {
  const core = testCore({ HOME, ...env }, { clock, ...surroundings });
  const reader = new Reader(core);
  const followed = new FollowedSites(reader);
  const { signal } = new AbortController();
  /** Leaves the delivery to the caller. */
  const begin = (request = {}, call = {}) => followed.news(request, { signal, timeUp: signal, ...call });
  const news = async (request = {}, call = {}) => {
    const { news, finish } = await begin(request, call);
    await finish(true);
    return newsResult.parse(news);
  };
  return {
    core,
    clock,
    reader,
    begin,
    news,
    later: (hours = 1) => {
      clock.advance(hours * HOUR);
      return news();
    },
    of: async (urls, request = {}) =>
      newsResult.parse(await newsOfSites(reader, urls, request, { signal, timeUp: signal })),
    follow: (...urls) => addFollows(core, urls),
    list: async () => (await listFollows(core)).sites,
    another: () => person(env, HOME, clock, surroundings),
  };
}
