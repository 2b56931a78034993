import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export interface Measured {
  readonly result: Record<string, number>;
  readonly peakMiB: number;
  readonly cpuSeconds: number;
}

const BIN = fileURLToPath(new URL('../../dist/porchlight.cjs', import.meta.url));
const REPORTER = fileURLToPath(new URL('report-usage.cjs', import.meta.url));

/** Runs the built command in a process of its own. */
export function measure(dataDir: string, ...args: string[]): Measured {
  const env = { ...process.env, PORCHLIGHT_DATA_DIR: dataDir };
  const command = ['--require', REPORTER, BIN, ...args, '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { env, encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  return { result: JSON.parse(stdout), ...JSON.parse(stderr.slice(stderr.lastIndexOf('{'))) };
}
