import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const clientInfo = { name: 'build', version: '1' };
const SESSION = [
  { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/list' },
];

/** The launcher caches the code that a first run compiled, so the first run is a typical start. */
export async function warmCodeCache(bin) {
  const home = mkdtempSync(join(tmpdir(), 'porchlight-build-'));
  const env = { PORCHLIGHT_DATA_DIR: home, PORCHLIGHT_LOG_LEVEL: 'ERROR' };
  const server = spawn(process.execPath, [bin], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  createInterface({ input: server.stdout }).on('line', (line) => JSON.parse(line).id === 2 && server.stdin.end());
  for (const message of SESSION) server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const [status] = await once(server, 'close');
  rmSync(home, { recursive: true });
  if (status !== 0) throw new Error('The built server does not start.');
}
