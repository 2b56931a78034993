import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { formatTime, parseIsoTime } from '../../formats/time.js';
import type { Core } from '../../gate/core.js';

const HOUR_MS = 3_600_000;

/**
 * Calls `recheck` at each interval until the signal aborts. The time of the last run is kept on disk, so that a portal
 * which restarts often neither skips it nor repeats it. A run that fails is tried again within the hour.
 */
export async function keepRechecking(
  { settings, clock, log }: Pick<Core, 'settings' | 'clock' | 'log'>,
  recheck: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  const intervalMs = settings.library.recheckIntervalHours * HOUR_MS;
  if (intervalMs === 0) return;
  const { dataDir } = settings.places;
  const file = join(dataDir, 'last-recheck.txt');
  const noteRun = async (): Promise<number> => {
    const now = clock.now();
    await mkdir(dataDir, { recursive: true, mode: 0o700 })
      .then(() => writeFile(file, `${formatTime(now)}\n`))
      .catch(() => log('WARNING', 'The time of the last recheck cannot be saved', { file }));
    return now;
  };
  const last = parseIsoTime(await readFile(file, 'utf8').catch(() => '')) ?? (await noteRun());
  let due = Math.min(last, clock.now()) + intervalMs;

  while (!signal.aborted) {
    // A timer cannot be set weeks ahead, and stands still while a computer sleeps.
    if (clock.now() < due) await clock.sleep(Math.min(HOUR_MS, due - clock.now()), signal).catch(() => {});
    else if (await recheck()) due = (await noteRun()) + intervalMs;
    else due = clock.now() + Math.min(HOUR_MS, intervalMs);
  }
}

/**
 * Calls `recrawl` now, and again each time that `minutes` have passed since it ended. The library knows which pages are
 * due, so a restart costs the sites nothing.
 */
export async function keepRecrawling(
  { clock }: Pick<Core, 'clock'>,
  minutes: number,
  recrawl: () => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await recrawl();
    await clock.sleep(minutes * 60_000, signal).catch(() => {});
  }
}
