import { onTestFinished } from 'vitest';
import { hostFolder } from '../../src/host/host.js';
import { gemini, gopher } from '../serve/clients.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';

/** A folder, or these files, hosted in this process. Loopback is exempt from the guard unless the options say otherwise. */
export async function hosted(files, options = {}, core = testCore()) {
  const root = typeof files === 'string' ? files : folder(files);
  const server = await hostFolder(core, root, { geminiPort: 0, gopherPort: 0, exempt: ['127.0.0.0/8'], ...options });
  onTestFinished(server.close);
  const [port, gopherPort] = [server.gemini?.port, server.gopher?.port];
  return {
    root,
    core,
    server,
    port,
    gopherPort,
    gemini: (path: string, from?: string) => gemini(port, path, from),
    gopher: (selector: string, from?: string) => gopher(gopherPort, selector, from),
    item: (type: string, title: string, selector: string) =>
      `${type}${title}\t${selector}\tlocalhost\t${gopherPort}\r\n`,
  };
}

export const info = (text: string) => `i${text}\t\tnull.host\t1\r\n`;
