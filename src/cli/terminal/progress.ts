import { createRequire } from 'node:module';
import type * as CliProgress from 'cli-progress';
import { cleanLine } from '../../formats/clean-text.js';

export interface Progress {
  /** `fraction` draws a bar; leave it out where the total is unknown. */
  update(text: string, fraction?: number): void;
  stop(): void;
}

const QUIET_START_MS = 300;
const PIPED_INTERVAL_MS = 10_000;
const STEPS = 1000;

/** One line on stderr that rewrites itself. In a pipe it is a plain line now and then; quick work shows none. */
export function startProgress(): Progress {
  const { SingleBar } = createRequire(import.meta.url)('cli-progress') as typeof CliProgress;
  const bar = new SingleBar({
    stream: process.stderr,
    clearOnComplete: true,
    linewrap: null,
    noTTYOutput: true,
    notTTYSchedule: PIPED_INTERVAL_MS,
    format: ({ barsize = 24 }, { progress }, { text, hasTotal }) => {
      const filled = Math.round(progress * barsize);
      const line =
        hasTotal && process.stderr.isTTY ? `${'█'.repeat(filled)}${'░'.repeat(barsize - filled)} ${text}` : text;
      return line.slice(0, (process.stderr.columns || 200) - 1);
    },
    barsize: 24,
  });
  const showsAt = performance.now() + (process.stderr.isTTY ? QUIET_START_MS : 2000);
  return {
    update(text, fraction) {
      const [value, payload] = [(fraction ?? 0) * STEPS, { text: cleanLine(text), hasTotal: fraction !== undefined }];
      if (bar.isActive) bar.update(value, payload);
      else if (performance.now() >= showsAt) bar.start(STEPS, value, payload);
    },
    stop: () => bar.stop(),
  };
}

/** Runs `work` with a progress line, which is gone before anything else is printed. */
export async function withProgress<Result>(work: (progress: Progress) => Promise<Result>): Promise<Result> {
  const progress = startProgress();
  try {
    return await work(progress);
  } finally {
    progress.stop();
  }
}
