import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { mintCertificate } from '../../src/trust/mint.js';
import { ask, newAddress } from './client.js';

export interface Running {
  readonly port: number;
  /** The processor time that it has used so far. */
  cpuMs(): number;
}

const PAGE = `# A page\n\n${'Four kilobytes of gemtext, which is about an entry in a gemlog.\n'.repeat(64)}`;
const MS_A_TICK = 10;
const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Servers in processes of their own, with one page and one P-256 certificate between them. */
export async function stage(): Promise<{
  start(name: 'host' | 'bare' | 'molly-brown'): Promise<Running>;
  clear(): void;
}> {
  const home = mkdtempSync(join(tmpdir(), 'porchlight-bench-'));
  const [site, pem, config] = [join(home, 'site'), join(home, 'both.pem'), join(home, 'molly.conf')];
  const dates = { notBefore: Date.now() - 1000, notAfter: Date.now() + 86_400_000 };
  const { cert, key } = await mintCertificate({ commonName: 'localhost', hosts: ['localhost'], ...dates });
  mkdirSync(site);
  writeFileSync(join(site, 'index.gmi'), PAGE);
  writeFileSync(pem, cert + key, { mode: 0o600 });
  const children: ChildProcess[] = [];

  function commandFor(name: string, port: number): [string, ...string[]] {
    if (name === 'bare') return [process.execPath, beside('bare-server.mjs'), `${port}`, pem, join(site, 'index.gmi')];
    const flags = ['--gemini-port', `${port}`, '--gopher-port', 'off', '--cert', pem];
    if (name === 'host') return [process.execPath, beside('../../dist/porchlight.cjs'), 'host', site, ...flags];
    const paths = { CertPath: pem, KeyPath: pem, DocBase: site, AccessLog: '/dev/null', ErrorLog: '/dev/null' };
    const settings = Object.entries({ Port: port, Hostname: 'localhost', ...paths });
    writeFileSync(config, settings.map(([setting, value]) => `${setting} = ${JSON.stringify(value)}\n`).join(''));
    return ['molly-brown', '-c', config];
  }

  return {
    async start(name) {
      const port = await freePort();
      const [program, ...args] = commandFor(name, port);
      const env = { PATH: process.env.PATH, PORCHLIGHT_DATA_DIR: join(home, 'data') };
      const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
      children.push(child);
      while ((await ask(port, newAddress())) !== '20') {
        if (child.exitCode !== null) throw new Error(`${name} did not start.`);
        await setTimeout(100);
      }
      return { port, cpuMs: () => cpuMsOf(child) };
    },
    clear() {
      for (const child of children) child.kill();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

function cpuMsOf({ pid }: ChildProcess): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15);
  return (Number(user) + Number(system)) * MS_A_TICK;
}

async function freePort(): Promise<number> {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}
