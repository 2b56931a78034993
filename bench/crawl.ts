// Crawls many loopback hosts at the default pace: npm run bench -- crawl [CAPSULES [HOLES [PAGES_EACH]]]
import { measure } from './archive/command.js';
import { askBarely } from './crawl/bare-client.js';
import { scratchFolder, withHosts } from './crawl/stage.js';
import { reportFigure, reportRatio } from './support/report.js';

const [capsules = 160, holes = 40, pagesEach = 64] = process.argv.slice(2).map(Number);
/** A second between requests, and a quarter more against jitter. */
const INTERVAL_MS = 1250;

function mostWithin(times: readonly number[], ms: number): number {
  return Math.max(...times.map((start) => times.filter((time) => time >= start && time <= start + ms).length));
}

/** Requests a second as the hosts saw them, and the most that pacing allows. */
function ratesOf(times: readonly number[][]): [seen: number, allowed: number] {
  const all = times.flat().sort((a, b) => a - b);
  const leastMs = (Math.max(...times.map(({ length }) => length)) - 1) * INTERVAL_MS;
  return [(1000 * all.length) / ((all.at(-1) ?? 0) - (all[0] ?? 0)), (1000 * all.length) / leastMs];
}

console.log(`${capsules} capsules and ${holes} holes of ${pagesEach} pages`);

let bareMs = 0;
await withHosts({ capsules, holes, pagesEach }, async ({ urls, traffic }) => {
  const start = process.cpuUsage();
  await askBarely(urls, pagesEach, INTERVAL_MS);
  const { user, system } = process.cpuUsage(start);
  bareMs = (user + system) / 1000 / (urls.length * pagesEach);
  reportRatio("a bare client's requests a second, over what pacing allows", ...ratesOf((await traffic()).times));
});

await withHosts({ capsules, holes, pagesEach }, async ({ urls, traffic }) => {
  const { result, cpuSeconds, peakMiB } = measure(scratchFolder(), 'crawl', ...urls);
  const { times, mostSockets } = await traffic();
  reportFigure('pages in search', result.indexed ?? 0, { atLeast: urls.length * pagesEach });
  reportRatio('requests a second, over what pacing allows', ...ratesOf(times), { atLeast: 0.9 });
  reportRatio("processor ms a request, over the bare client's", (cpuSeconds * 1000) / times.flat().length, bareMs);
  reportFigure('most requests to one host in 60 s', Math.max(...times.map((each) => mostWithin(each, 60_000))), {
    atMost: 60,
  });
  reportFigure('most requests to one host in 20 s', Math.max(...times.map((each) => mostWithin(each, 20_000))), {
    atMost: 20,
  });
  reportFigure('most sockets open, as the hosts saw it', mostSockets);
  reportFigure('peak memory, MiB', peakMiB);
});
