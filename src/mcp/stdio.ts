import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Core } from '../gate/core.js';
import { VERSION } from '../settings/version.js';
import { serverFactory } from './server.js';

/** Serves one client until it closes stdin or `stop` aborts. Calls in progress are cancelled then. */
export async function serveOverStdio(core: Core, stop: AbortSignal): Promise<void> {
  // The error's text is left out, as it can quote the request and so an answer to a prompt.
  const onerror = ({ name }: Error): void => core.log('WARNING', 'A message could not be handled', { error: name });
  const connection = serveStdio(serverFactory(core), { onerror });
  core.log('INFO', 'Porchlight is listening', { transport: 'stdio', version: VERSION });
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    stop.addEventListener('abort', resolve);
  });
  await connection.close();
  process.stdin.destroy();
}
