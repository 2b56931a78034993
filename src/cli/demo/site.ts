import { execFile } from 'node:child_process';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createCore } from '../../gate/core.js';
import { hostFolder } from '../../host/host.js';
import { loadSettings } from '../../settings/settings.js';
import { VERSION } from '../../settings/version.js';
import { BIN, SAMPLE_CAPSULE } from '../package-files.js';

/** The post that the demo edits, so that it has a history. */
export const POST = 'log/2026-10-18-quince.gmi';

/** The sample site and a Porchlight to visit it with, all within one temporary folder. */
export interface DemoSite {
  /** A copy of the sample capsule, which the tour may edit. */
  readonly folder: string;
  /** The whole environment of a Porchlight that visits it. */
  readonly env: Record<string, string>;
  readonly capsule: string;
  readonly hole: string;
  /** Calls a tool of the MCP server, and gives its result. */
  call<Result>(tool: string, args: Record<string, unknown>): Promise<Result>;
  /** Runs a command, and gives what it printed. */
  run(...args: string[]): Promise<string>;
}

/** Serves the sample site while `use` runs, and then deletes all that was made. */
export async function withDemoSite(signal: AbortSignal, use: (site: DemoSite) => Promise<void>): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), 'porchlight-demo-'));
  const cleanUps: (() => Promise<void>)[] = [() => rm(home, { recursive: true, force: true, maxRetries: 5 })];
  try {
    const env = isolatedEnvironment(home);
    const folder = join(home, 'capsule');
    await cp(SAMPLE_CAPSULE, folder, { recursive: true });
    const core = createCore(loadSettings(env));
    cleanUps.unshift(() => core.close());
    const server = await hostFolder(core, folder, {
      geminiPort: 0,
      gopherPort: 0,
      hostnames: ['127.0.0.1'],
      exempt: ['127.0.0.1'],
      searchBox: true,
    });
    cleanUps.unshift(() => server.close());

    const client = new Client({ name: 'porchlight-demo', version: VERSION });
    const transport = new StdioClientTransport({ command: process.execPath, args: [BIN], env, stderr: 'ignore' });
    let connected: Promise<void> | undefined;
    cleanUps.unshift(() => client.close());

    await use({
      env,
      folder,
      capsule: server.gemini?.url ?? '',
      hole: server.gopher?.url ?? '',
      async call<Result>(name: string, args: Record<string, unknown>) {
        connected ??= client.connect(transport);
        await connected;
        return (await client.callTool({ name, arguments: args }, { signal })).structuredContent as Result;
      },
      run: (...args) =>
        new Promise((resolve, reject) => {
          // A command that finds something wrong exits with 1, and its report is what the tour wants to show.
          execFile(process.execPath, [BIN, ...args], { env, cwd: home, signal }, (error, stdout) =>
            error && stdout === '' ? reject(error) : resolve(stdout),
          );
        }),
    });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** Nothing is inherited, so that neither the user's settings nor gopher-mcp's files play any part. */
function isolatedEnvironment(home: string): Record<string, string> {
  return {
    HOME: home,
    USERPROFILE: home,
    XDG_DATA_HOME: join(home, 'data'),
    // Windows cannot open a socket without it.
    SYSTEMROOT: process.env.SYSTEMROOT ?? '',
    GEMINI_ALLOW_LOCAL_HOSTS: 'true',
    GOPHER_ALLOW_LOCAL_HOSTS: 'true',
    // Pacing is off, so no real site may be reached.
    GEMINI_ALLOWED_HOSTS: '127.0.0.1',
    GOPHER_ALLOWED_HOSTS: '127.0.0.1',
    GEMINI_REQUESTS_PER_MINUTE: '0',
    GOPHER_REQUESTS_PER_MINUTE: '0',
  };
}
