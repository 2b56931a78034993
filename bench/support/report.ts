export interface Goal {
  readonly atMost?: number;
  readonly atLeast?: number;
}

export function median(values: readonly number[]): number {
  return percentile(values, 50);
}

export function percentile(values: readonly number[], rank: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor((sorted.length * rank) / 100))] ?? Number.NaN;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Prints one figure over its floor from the same run. A missed goal makes the exit status 1. */
export function reportRatio(name: string, ours: number, floor: number, goal: Goal = {}): void {
  const ratio = ours / floor;
  report(`${name}: ${rounded(ours)} / ${rounded(floor)} = ${ratio.toFixed(2)}`, ratio, goal);
}

export function reportFigure(name: string, value: number, goal: Goal = {}): void {
  report(`${name}: ${rounded(value)}`, value, goal);
}

function report(line: string, value: number, { atMost, atLeast }: Goal): void {
  const isMet = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  const goal = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : null;
  console.log(goal ? `${line} (goal: ${goal})${isMet ? '' : ' MISSED'}` : line);
  if (!isMet) process.exitCode = 1;
}

function rounded(value: number): string {
  return Math.abs(value) >= 1000 ? Math.round(value).toLocaleString('en') : String(Number(value.toPrecision(3)));
}
