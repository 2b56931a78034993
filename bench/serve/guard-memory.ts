import { SURGE_LIMITS, SurgeGuard } from '../../src/serve/surge-guard.js';
import { reportFigure } from '../support/report.js';

const ADDRESSES = 1_000_000;
const MB = 1e6;

/** The worst case: the clock stands still, so nobody is forgotten, and both tables end full of their largest records. */
export function measureGuardMemory(): void {
  const settled = (): NodeJS.MemoryUsage => {
    globalThis.gc?.();
    return process.memoryUsage();
  };
  const before = settled();
  const now = Date.now();
  const guard = new SurgeGuard({ now: () => now });
  for (let n = 0; n < ADDRESSES; n++) {
    const [high, low] = [n >> 16, n & 0xffff];
    const name = guard.identify(
      n % 2 ? `10.${high}.${low >> 8}.${low & 255}` : `2001:db8:${high}:${low.toString(16)}::1`,
    );
    const isAmongLast = n >= ADDRESSES - 2 * SURGE_LIMITS.visitorsHeld;
    const requests = isAmongLast ? SURGE_LIMITS.rate.requests + (n % 2) : 1;
    for (let request = 0; request < requests; request++) guard.admit(name);
  }
  const after = settled();
  const kept = after.heapUsed + after.arrayBuffers - before.heapUsed - before.arrayBuffers;
  reportFigure('Visitors remembered of a million', guard.size);
  reportFigure('MB that the guard holds', kept / MB, { atMost: 100 });
  reportFigure('MB by which the process grew at its peak', (process.resourceUsage().maxRSS * 1024 - before.rss) / MB, {
    atMost: 100,
  });
}
