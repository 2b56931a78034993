import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { JOB_LIMITS, JobQueue } from '../../src/portal/jobs/queue.js';
import { REVIEW_LIMITS, ReviewQueue, submissionIdOf } from '../../src/portal/jobs/review.js';
import { keepRechecking, keepRecrawling } from '../../src/portal/jobs/schedule.js';
import { fakeClock, testCore } from '../support/core.js';

const HOUR = 3_600_000;

function queued() {
  const clock = fakeClock();
  const running = [];
  const queue = new JobQueue(() => new Promise((resolve) => running.push(resolve)), 300, clock.now);
  const ask = (url: string, route = 'lint', visitor = null) =>
    queue.request(route, parseUrl(`gemini://${url}`), false, visitor);
  async function finishOne(result = {}) {
    running.shift()({ hasFailed: false, blocks: [], ...result });
    await setImmediate();
  }
  return { clock, queue, ask, finishOne };
}

describe('the job queue', () => {
  it('runs two of a kind at once, in order, and never makes a removal wait for checks', async () => {
    const { queue, ask, finishOne } = queued();
    const jobs = ['a', 'b', 'c', 'd'].map((host) => ask(host));
    expect(queue.ahead(jobs[3])).toBe(1);
    expect(ask('a', 'remove').state).toBe('running');
    await finishOne();
    expect(jobs.map(({ state }) => state)).toEqual(['done', 'running', 'running', 'queued']);
  });

  it('cools a site off from the end of its job, and a user folder apart', async () => {
    const { clock, ask, finishOne } = queued();
    const job = ask('a/');
    clock.advance(HOUR);
    await finishOne();
    clock.advance(299_000);
    expect(ask('A:1965/?again')).toBe(job);
    expect(ask('a/other')).toMatchObject({ waitSeconds: 1 });
    expect(ask('a/~user/').state).toBe('running');
    clock.advance(1000);
    expect(ask('a/').id).not.toBe(job.id);
  });

  it('removes one page after another, and takes any of them for a removal of the whole site', () => {
    const { ask } = queued();
    const [first, second] = [ask('a/one', 'remove'), ask('a/two', 'remove')];
    expect(second.id).not.toBe(first.id);
    expect([ask('a/one', 'remove'), ask('a/', 'remove')]).toEqual([first, second]);
  });

  it("lets an owner who has been told to ask again do so, within the host's limit", async () => {
    const { queue, ask, finishOne } = queued();
    const jobs = new Set();
    for (let n = 1; n <= JOB_LIMITS.eachHost; n++) {
      const job = ask('a/', 'remove');
      await finishOne({ invitesRetry: true });
      expect(ask('a/', 'remove')).toBe(job);
      jobs.add(queue.find(job.id));
      expect(queue.coolingSeconds(job)).toBe(n < JOB_LIMITS.eachHost ? 0 : 300);
    }
    expect([jobs.size, ask('a/', 'remove')]).toEqual([JOB_LIMITS.eachHost, [...jobs].at(-1)]);
  });

  it('cannot be turned on one host by varying ports and paths', () => {
    const { ask } = queued();
    const jobs = Array.from({ length: 12 }, (_, n) => ask(n % 2 ? `a:${2000 + n}/` : `a/~${n}/`));
    expect(jobs.filter(({ id }) => id)).toHaveLength(JOB_LIMITS.eachHost);
  });

  it('is bounded for each visitor and in all, and forgets who asked', async () => {
    const { ask, finishOne } = queued();
    const own = ['a', 'b', 'c', 'd'].map((host) => ask(host, 'lint', 'someone'));
    expect(own[3].reason).toMatch(/earlier jobs/);
    const all = Array.from({ length: 30 }, (_, n) => ask(`host${n}`));
    expect(all.filter(({ id }) => id)).toHaveLength(JOB_LIMITS.unfinished - 3);
    await finishOne();
    expect(JSON.stringify(own[0])).not.toContain('someone');
  });

  it('forgets a job an hour after its end', async () => {
    const { clock, queue, ask, finishOne } = queued();
    const job = ask('a');
    await finishOne();
    clock.advance(HOUR - 1);
    expect(queue.find(job.id)).toBe(job);
    clock.advance(1);
    expect(queue.find(job.id)).toBeUndefined();
  });
});

describe('submissions that wait for review', () => {
  it('are bounded for each host and in all, however many come at once', async () => {
    const review = new ReviewQueue(testCore());
    const add = (count: number, urlOf: (n: number) => string) =>
      Promise.all(Array.from({ length: count }, (_, n) => review.add(parseUrl(urlOf(n)))));
    expect((await add(7, (n) => `gemini://a:${2000 + n}/`)).slice(4)).toEqual(['added', 'host', 'host']);
    const folder = join(testCore().settings.places.dataDir, 'submissions');
    mkdirSync(folder, { recursive: true });
    for (let n = 1; n < REVIEW_LIMITS.waiting; n++) {
      const url = `gemini://host${n}/`;
      writeFileSync(join(folder, `${submissionIdOf(url)}.json`), JSON.stringify({ url, submittedAt: Date.now() }));
    }
    writeFileSync(join(folder, `${submissionIdOf('cut short')}.json`), '{"url":');
    const nearlyFull = new ReviewQueue(testCore({ PORCHLIGHT_DATA_DIR: dirname(folder) }));
    const outcomes = await Promise.all(['b', 'c'].map((host) => nearlyFull.add(parseUrl(`gemini://${host}/`))));
    expect(outcomes).toEqual(['added', 'full']);
  });

  it('are dropped after 30 days, and a decision after 7', async () => {
    const clock = fakeClock();
    const review = new ReviewQueue(testCore({}, { clock }));
    for (const host of ['a', 'b']) await review.add(parseUrl(`gemini://${host}/`));
    await review.decide(await review.find(submissionIdOf('gemini://a/')), null);
    const kept = [];
    for (const days of [6, 1, 23]) {
      clock.advance(days * 24 * HOUR);
      kept.push([(await review.find(submissionIdOf('gemini://a/'))) !== null, (await review.waiting()).length]);
    }
    expect(kept).toEqual([
      [true, 1],
      [false, 1],
      [false, 0],
    ]);
  });
});

describe('the schedule', () => {
  it('recrawls at once, and rests after each run', async () => {
    const [clock, controller, hours] = [fakeClock(0), new AbortController(), []];
    const recrawl = async () => {
      if (hours.push(clock.now() / HOUR) === 3) controller.abort();
      clock.advance(2 * HOUR);
    };
    await keepRecrawling({ clock }, 60, recrawl, controller.signal);
    expect(hours).toEqual([0, 3, 6]);
  });

  it('keeps the rhythm of rechecks across restarts, and tries a failure again in an hour', async () => {
    const start = Date.parse('2026-01-01T00:00:00Z');
    const clock = fakeClock(start);
    const core = testCore({}, { clock });
    const hours = [];
    function runFor(...results: boolean[]) {
      const controller = new AbortController();
      const recheck = async () => {
        hours.push((clock.now() - start) / HOUR);
        if (results.length === 1) controller.abort();
        return results.shift();
      };
      return keepRechecking(core, recheck, controller.signal);
    }
    await runFor(true, false, true);
    clock.advance(20 * HOUR);
    await runFor(true);
    clock.advance(100 * HOUR);
    await runFor(true);
    expect(hours).toEqual([24, 48, 49, 73, 173]);
  });
});
