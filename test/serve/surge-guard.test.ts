import { describe, expect, it } from 'vitest';
import { SURGE_LIMITS, SurgeGuard } from '../../src/serve/surge-guard.js';
import { fakeClock } from '../support/core.js';

const [SECOND, HOUR] = [1000, 3_600_000];

function guarded(options = {}) {
  const clock = fakeClock();
  const guard = new SurgeGuard({ ...options, now: clock.now });
  const ask = (signals = {}, address = '192.0.2.1') => guard.admit(guard.identify(address), signals)?.seconds ?? 0;
  /** The wait that each of a run of requests is given. */
  const run = (count: number, gapMs = 0, signals = (_n: number) => ({}), address = (_n: number) => '192.0.2.1') =>
    Array.from({ length: count }, (_, n) => {
      clock.advance(gapMs);
      return ask(signals(n), address(n));
    });
  return { clock, guard, ask, run };
}

const firstBan = (waits: number[]) => waits.findIndex((wait) => wait > 0) + 1;

describe('the surge guard', () => {
  it('bans the 21st request in 20 s for a minute, and counts it down', () => {
    const { clock, ask, run } = guarded();
    expect(run(21, 990)).toEqual([...Array(20).fill(0), 60]);
    expect(ask({}, '192.0.2.2')).toBe(0);
    clock.advance(45.5 * SECOND);
    expect(ask()).toBe(15);
    clock.advance(14.5 * SECOND);
    expect(firstBan(run(20))).toBe(0);
  });

  it('never bans a request a second', () => {
    expect(firstBan(guarded().run(5000, SECOND))).toBe(0);
  });

  it('counts four light requests as one', () => {
    expect(firstBan(guarded().run(100, 0, () => ({ isLight: true })))).toBe(84);
  });

  it('takes another limit, even one whose window is longer than its memory', () => {
    const limited = (requests: number, seconds: number) => guarded({ limit: { requests, seconds } });
    expect(firstBan(limited(100, 10).run(200, 50))).toBe(101);
    expect(firstBan(limited(100, 10).run(500, 100))).toBe(0);
    expect(firstBan(limited(3, 86_400).run(9, 2 * HOUR))).toBe(4);
    expect(firstBan(limited(100, 10).run(40, 0, () => ({ machineOnly: true })))).toBe(11);
  });

  it('does not count requests from before the clock was set back', () => {
    const { clock, run } = guarded();
    run(20);
    clock.advance(-HOUR);
    expect(firstBan(run(21))).toBe(21);
  });

  it.each([
    [21, {}, 'too-fast', 'more than 20 requests in 20 seconds'],
    [11, { machineOnly: true }, 'machine-only-views', 'only machines ask for'],
    [12, { readsRobots: true, breaksRobots: () => true }, 'breaking-robots', 'robots.txt bars'],
  ])('names the offence of %i requests with %j', (count, signals, offence, words) => {
    const { guard, run } = guarded();
    run(count, 0, () => signals);
    expect(guard.bans()).toMatchObject([{ offence }]);
    expect(guard.admit(guard.identify('192.0.2.1')).reason).toContain(words);
  });

  it('lifts a ban with its probation, for any address of the /64', () => {
    const { guard, ask, run } = guarded();
    run(21);
    run(21, 0, undefined, () => '2001:db8::1');
    expect(guard.lift('2001:db8::2')).toHaveLength(1);
    expect([ask({}, '2001:db8::1'), ask()]).toEqual([0, 60]);
    expect(guard.lift()).toHaveLength(1);
    expect(run(21)).toEqual([...Array(20).fill(0), 60]);
  });

  it('doubles the ban for each offence on probation, up to 28 days', () => {
    const { clock, run } = guarded();
    const bans = Array.from({ length: 18 }, () => {
      const seconds = run(21).at(-1);
      clock.advance(seconds * SECOND);
      return seconds;
    });
    expect(bans.slice(0, 4)).toEqual([60, 120, 240, 480]);
    expect(bans.slice(-2)).toEqual([28 * 86_400, 28 * 86_400]);
  });

  it('takes one burst as one offence', () => {
    for (const gapMs of [0, 100, 300]) expect(Math.max(...guarded().run(200, gapMs))).toBe(60);
  });

  it('forgives ten retries once the burst is over, and doubles the ban for the next', () => {
    const { clock, guard, run } = guarded();
    run(21);
    clock.advance(60 * SECOND);
    expect(run(200).at(-1)).toBe(120);
    clock.advance(60 * SECOND);
    expect(run(200)).toEqual([...Array(10).fill(60), ...Array(190).fill(240)]);
    expect(guard.bans()).toMatchObject([{ offence: 'ignoring-ban' }]);
    expect(guard.admit(guard.identify('192.0.2.1')).reason).toContain('during a ban');
  });

  it.each([22, 60])('never gives more than the first ban to a reader who polls %i pages twice an hour', (pages) => {
    const { clock, run } = guarded();
    const aWeek = Array.from({ length: 7 * 48 }, () => {
      clock.advance(HOUR / 2);
      return Math.max(...run(pages, 200));
    });
    expect(new Set(aWeek)).toEqual(new Set([60]));
  });

  it.each([
    ['floods', 100, {}, {}],
    ['is just too fast', 900, {}, {}],
    ['is just too fast for a long window', 15 * SECOND, {}, { limit: { requests: 30, seconds: 600 } }],
    ['breaks robots.txt slowly', 120 * SECOND, { readsRobots: true, breaksRobots: () => true }, {}],
    ['reads machine-only views slowly', 120 * SECOND, { machineOnly: true }, {}],
  ])('gives the longest ban to a crawler that %s and goes on', (_, gapMs, signals, options) => {
    expect(Math.max(...guarded(options).run(12_000, gapMs, () => signals))).toBe(28 * 86_400);
  });

  it('starts afresh after a probation as long as the ban, even for one who kept visiting', () => {
    const banAfter = (seconds: number) => {
      const { run } = guarded();
      run(21);
      run(seconds, SECOND);
      return Math.max(...run(21));
    };
    expect([banAfter(119), banAfter(120)]).toEqual([120, 60]);
  });

  it('remembers past a probation who has read robots.txt', () => {
    const { clock, guard, run } = guarded();
    run(21, 0, (n) => ({ readsRobots: n === 0 }));
    clock.advance(300 * SECOND);
    expect(guard.bans()).toEqual([]);
    expect(firstBan(run(20, 5 * SECOND, () => ({ breaksRobots: () => true })))).toBe(11);
  });

  it('forgets those who never come back', () => {
    const { clock, guard, ask, run } = guarded();
    run(11, 0, () => ({ machineOnly: true }));
    ask({}, '192.0.2.2');
    const sizeAfter = (ms: number) => {
      clock.advance(ms);
      guard.sweep();
      return guard.size;
    };
    expect([sizeAfter(0), sizeAfter(HOUR), sizeAfter(60 * SECOND)]).toEqual([2, 1, 0]);
  });

  it('takes a /64 as one visitor, and a mapped IPv4 address as itself', () => {
    const { guard } = guarded();
    expect(guard.identify('2001:db8:0:1::1')).toBe(guard.identify('2001:DB8:0:1:ffff::9%eth0'));
    expect(guard.identify('2001:db8:0:1::1')).not.toBe(guard.identify('2001:db8:0:2::1'));
    expect(guard.identify('::ffff:192.0.2.1')).toBe(guard.identify('192.0.2.1'));
    expect(guard.identify('::ffff:192.0.2.1')).not.toBe(guard.identify('::ffff:192.0.2.2'));
  });

  it('salts its names anew in each process', () => {
    expect(guarded().guard.identify('192.0.2.1')).not.toBe(guarded().guard.identify('192.0.2.1'));
  });

  it('exempts only what is listed', () => {
    const { guard } = guarded({ exempt: ['192.0.2.0/25', '2001:db8::7'] });
    const isExempt = (address: string) => guard.identify(address) === null;
    expect(['192.0.2.127', '::ffff:192.0.2.1', '2001:db8::7'].every(isExempt)).toBe(true);
    expect(['192.0.2.128', '2001:db8::8', '127.0.0.1', '::1'].some(isExempt)).toBe(false);
    expect(() => guarded({ exempt: ['192.0.2.0/33'] })).toThrow(/not an address/);
  });

  it('catches a slow crawler when most of its last 20 requests are for machine-only views', () => {
    expect(firstBan(guarded().run(40, 60 * SECOND, () => ({ machineOnly: true })))).toBe(11);
    expect(firstBan(guarded().run(200, 60 * SECOND, (n) => ({ machineOnly: n % 2 === 0 })))).toBe(0);
  });

  it('holds broken rules only against those who have read them', () => {
    const breaksRobots = () => true;
    expect(firstBan(guarded().run(100, 5 * SECOND, () => ({ breaksRobots })))).toBe(0);
    expect(firstBan(guarded().run(100, 5 * SECOND, (n) => (n ? { breaksRobots } : { readsRobots: true })))).toBe(12);
  });

  it('lets a typed search wipe out the marks, but not the rate', () => {
    const person = (n: number) => ({ readsRobots: n === 0, breaksRobots: () => true, byHand: n % 8 === 1 });
    expect(firstBan(guarded().run(200, 2 * SECOND, person))).toBe(0);
    expect(firstBan(guarded().run(30, 0, () => ({ byHand: true })))).toBe(21);
  });

  it('holds a bounded crowd, which cannot push a ban out', () => {
    const { guard, ask, run } = guarded();
    run(21);
    for (let n = 0; n < SURGE_LIMITS.visitorsHeld + 1000; n++) guard.admit(`visitor ${n}`);
    expect(guard.size).toBe(SURGE_LIMITS.visitorsHeld + 1);
    expect(ask()).toBe(60);
  });
});
