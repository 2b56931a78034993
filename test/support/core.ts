import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Clock } from '../../src/gate/clock.js';
import { createCore, type Surroundings } from '../../src/gate/core.js';
import { loadSettings } from '../../src/settings/settings.js';
import { folder } from './folders.js';

export type Env = Record<string, string | undefined>;

/** A home of its own, loopback allowed and pacing off. An undefined value restores a default. */
export function testEnv(env: Env = {}): Env {
  const home = env.HOME ?? folder();
  return {
    HOME: home,
    USERPROFILE: home,
    XDG_DATA_HOME: join(home, 'data'),
    GEMINI_ALLOW_LOCAL_HOSTS: 'true',
    GOPHER_ALLOW_LOCAL_HOSTS: 'true',
    GEMINI_REQUESTS_PER_MINUTE: '0',
    GOPHER_REQUESTS_PER_MINUTE: '0',
    ...env,
  };
}

export const PACED: Env = { GEMINI_REQUESTS_PER_MINUTE: undefined, GOPHER_REQUESTS_PER_MINUTE: undefined };

/** The real core in this process. Its resolver knows no name but localhost, so no test can leave loopback by name. */
export function testCore(env: Env = {}, surroundings: Surroundings = {}) {
  const resolver = async (host: string) => (host === 'localhost' ? ['127.0.0.1'] : []);
  const core = createCore(loadSettings(testEnv(env)), { resolver, ...surroundings });
  onTestFinished(() => core.close());
  return core;
}

/** A clock on which sleeping takes no time. It suits one request at a time. */
export function fakeClock(start = Date.now()): Clock & { advance(ms: number): void } {
  let now = start;
  return {
    now: () => now,
    advance(ms) {
      now += ms;
    },
    async sleep(ms, signal) {
      signal?.throwIfAborted();
      now += Math.ceil(ms);
    },
  };
}
