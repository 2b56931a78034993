import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { HostsOrder, Traffic } from './hosts.js';

export interface Hosts {
  readonly urls: readonly string[];
  traffic(): Promise<Traffic>;
}

/** An empty folder that is removed when the benchmark ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'porchlight-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs `work` while the hosts are up, and lets the commands that it starts reach loopback. */
export async function withHosts(order: HostsOrder, work: (hosts: Hosts) => Promise<void>): Promise<void> {
  Object.assign(process.env, { GEMINI_ALLOW_LOCAL_HOSTS: 'true', GOPHER_ALLOW_LOCAL_HOSTS: 'true' });
  const child = fork(new URL('hosts.ts', import.meta.url), [JSON.stringify(order)]);
  const failed = once(child, 'exit').then(() => Promise.reject(new Error('The hosts could not be started.')));
  const reply = async <Message>(): Promise<Message> => (await Promise.race([once(child, 'message'), failed]))[0];
  try {
    const traffic = (): Promise<Traffic> => {
      child.send('traffic');
      return reply();
    };
    await work({ urls: await reply(), traffic });
  } finally {
    child.kill();
  }
}
