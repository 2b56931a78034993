// Crawls many loopback hosts at the default pace: npm run bench -- crawl [CAPSULES [HOLES [PAGES_EACH]]]
import { measure } from './archive/command.js';
import { scratchFolder, withHosts } from './crawl/stage.js';
import { reportFigure, reportRatio } from './support/report.js';

const [capsules = 160, holes = 40, pagesEach = 64] = process.argv.slice(2).map(Number);
/** A second between requests, and a quarter more against jitter. */
const INTERVAL_MS = 1250;

function mostWithin(times: readonly number[], ms: number): number {
  return Math.max(...times.map((start) => times.filter((time) => time >= start && time <= start + ms).length));
}

await withHosts({ capsules, holes, pagesEach }, async ({ urls, traffic }) => {
  const { result, cpuSeconds, peakMiB } = measure(scratchFolder(), 'crawl', ...urls);
  const { times, mostSockets } = await traffic();
  const all = times.flat().sort((a, b) => a - b);
  const seconds = ((all.at(-1) ?? 0) - (all[0] ?? 0)) / 1000;
  const leastSeconds = ((Math.max(...times.map(({ length }) => length)) - 1) * INTERVAL_MS) / 1000;

  console.log(`${capsules} capsules and ${holes} holes of ${pagesEach} pages`);
  reportFigure('pages in search', result.indexed ?? 0, { atLeast: urls.length * pagesEach });
  reportRatio('requests a second, over what pacing allows', all.length / seconds, all.length / leastSeconds, {
    atLeast: 0.9,
  });
  if (result.limited_by_processor) console.log('The crawl says that the processor was the limit.');
  reportRatio("crawler's processor seconds, over seconds passed", cpuSeconds, seconds);
  reportFigure('processor ms a request', (cpuSeconds * 1000) / all.length);
  reportFigure('most requests to one host in 60 s', Math.max(...times.map((each) => mostWithin(each, 60_000))), {
    atMost: 60,
  });
  reportFigure('most requests to one host in 20 s', Math.max(...times.map((each) => mostWithin(each, 20_000))), {
    atMost: 20,
  });
  reportFigure('most sockets open, as the hosts saw it', mostSockets);
  reportFigure('peak memory, MiB', peakMiB);
});
