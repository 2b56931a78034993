import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
}

/** Whether to skip a suite for want of something. It says so; and where CI has promised everything, it fails instead. */
export function skipsWithout(what: string, isPresent: boolean): boolean {
  if (isPresent) return false;
  if (process.env.PORCHLIGHT_TEST_EVERYTHING) throw new Error(`${what} is missing.`);
  process.stderr.write(`Skipped: the tests that need ${what}.\n`);
  return true;
}
