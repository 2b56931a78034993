import { GCProfiler, getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { attempt } from './engine.js';
import type { FuzzTarget } from './target.js';

export interface Cost {
  /** Processor time, which other programs do not add to. */
  readonly ms: number;
  /** The most that the heap and buffers grew. */
  readonly megabytes: number;
}

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

export async function cpuMs(target: FuzzTarget, input: Buffer, tries = 1): Promise<number> {
  let least = Infinity;
  for (let n = 0; n < tries; n++) {
    const before = process.cpuUsage();
    await attempt(target, input);
    const { user, system } = process.cpuUsage(before);
    least = Math.min(least, (user + system) / 1000);
  }
  return least;
}

/** The least of several tries. */
export async function costOf(target: FuzzTarget, input: Buffer, tries = 1): Promise<Cost> {
  let [ms, megabytes] = [Infinity, Infinity];
  for (let n = 0; n < tries; n++) {
    collectGarbage();
    const [before, profiler] = [bytesInUse(), new GCProfiler()];
    profiler.start();
    ms = Math.min(ms, await cpuMs(target, input));
    // Memory peaks just before a collection, or at the end.
    const peak = profiler
      .stop()
      .statistics.map(({ beforeGC: { heapStatistics } }) => heapStatistics.usedHeapSize + heapStatistics.externalMemory)
      .reduce((most, bytes) => Math.max(most, bytes), bytesInUse());
    megabytes = Math.min(megabytes, (peak - before) / 1e6);
  }
  return { ms, megabytes };
}

function bytesInUse(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}
