// The built command, run as a user runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished, vi } from 'vitest';
import { type Env, testEnv } from './core.js';

export const BIN = fileURLToPath(new URL('../../dist/porchlight.cjs', import.meta.url));

/** One user with one data folder, who may run any number of commands and servers. */
export function product(userEnv: Env = {}) {
  const env = { PATH: process.env.PATH, ...testEnv(userEnv) };

  function start(args: (string | number)[], extraEnv: Env = {}) {
    const child = spawn(process.execPath, [BIN, ...args.map(String)], { cwd: env.HOME, env: { ...env, ...extraEnv } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {});
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await ended;
    });
    /** Waits until stdout or stderr shows the pattern, and gives the match. */
    const says = (pattern: RegExp) =>
      vi.waitFor(
        () => pattern.exec(output.stdout + output.stderr) ?? Promise.reject(new Error(`only: ${output.stderr}`)),
        30_000,
      );
    return { child, output, ended, says };
  }

  function run(args: (string | number)[], extraEnv: Env = {}) {
    const { child, ended } = start(args, extraEnv);
    child.stdin.end();
    return ended;
  }

  async function json(args: (string | number)[], extraEnv: Env = {}) {
    const { stdout, stderr } = await run([...args, '--json'], extraEnv);
    if (stdout === '') throw new Error(`no JSON, but: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** The MCP server on stdio, behind the SDK's client. */
  function mcp(extraEnv: Env = {}, clientOptions = {}) {
    const defined = Object.entries({ ...env, ...extraEnv }).filter(([, value]) => value !== undefined);
    const server = {
      command: process.execPath,
      args: [BIN],
      env: Object.fromEntries(defined),
      stderr: 'ignore' as const,
    };
    return connect(new StdioClientTransport(server), clientOptions);
  }

  return { env, home: env.HOME as string, start, run, json, mcp };
}

export async function connect(transport, { clientName = 'test', ...clientOptions } = {}) {
  const client = new Client({ name: clientName, version: '1' }, clientOptions);
  await client.connect(transport);
  onTestFinished(() => client.close());
  // Once it has the list, the client checks every result against its outputSchema.
  await client.listTools();
  const call = async (name: string, args = {}, options = {}) => {
    const result = await client.callTool({ name, arguments: args }, options);
    if (!result.structuredContent) throw new Error(JSON.stringify(result.content));
    return JSON.parse(JSON.stringify(result.structuredContent));
  };
  const fetch = (url: string, args = {}) =>
    call(url.startsWith('gopher') ? 'gopher_fetch' : 'gemini_fetch', { url, ...args });
  return { client, call, fetch };
}
