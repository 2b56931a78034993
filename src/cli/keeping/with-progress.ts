import { type Progress, startProgress } from '../terminal/progress.js';

/** Runs `work` with a progress line, which is gone before anything else is printed. */
export async function withProgress<Result>(work: (progress: Progress) => Promise<Result>): Promise<Result> {
  const progress = startProgress();
  try {
    return await work(progress);
  } finally {
    progress.stop();
  }
}
