import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** The built server, behind the least client that will do, so that the SDK client's time is not counted. */
export async function startServer(env: Record<string, string>) {
  const child = spawn(process.execPath, ['dist/porchlight.cjs'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = createInterface({ input: child.stdout });
  let id = 0;
  async function request(method: string, params = {}) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    return JSON.parse((await once(lines, 'line'))[0]).result;
  }
  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  const { tools } = await request('tools/list');

  async function fetch(url: string, args = {}): Promise<string> {
    const { isError, content } = await request('tools/call', { name: 'gemini_fetch', arguments: { url, ...args } });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }
  const memoryMiB = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024;
  return { pid: child.pid, tools, fetch, memoryMiB, stop: () => child.kill() };
}
