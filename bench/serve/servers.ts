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
  /** The port to write in URLs: that of the server which reads them. */
  readonly urlPort: number;
  /** The processor time that it has used so far. */
  cpuMs(): number;
}

const PAGE = `# A page\n\n${'Four kilobytes of gemtext, which is about an entry in a gemlog.\n'.repeat(64)}`;
const MS_A_TICK = 10;
const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const BIN = beside('../../dist/porchlight.cjs');

/** Servers in processes of their own, with one page and one P-256 certificate between them. */
export async function stage(): Promise<{
  start(name: 'host' | 'bare' | 'molly-brown'): Promise<Running>;
  guard(upstream: Running): Promise<Running>;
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
    if (name === 'host') return [process.execPath, BIN, 'host', site, ...flags];
    const paths = { CertPath: pem, KeyPath: pem, DocBase: site, AccessLog: '/dev/null', ErrorLog: '/dev/null' };
    const settings = Object.entries({ Port: port, Hostname: 'localhost', ...paths });
    writeFileSync(config, settings.map(([setting, value]) => `${setting} = ${JSON.stringify(value)}\n`).join(''));
    return ['molly-brown', '-c', config];
  }

  async function run([program, ...args]: [string, ...string[]], port: number, urlPort = port): Promise<Running> {
    const env = { PATH: process.env.PATH, PORCHLIGHT_DATA_DIR: join(home, 'data'), PORCHLIGHT_LOG_LEVEL: 'WARNING' };
    const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
    children.push(child);
    while ((await ask(port, newAddress(), urlPort)) !== '20') {
      if (child.exitCode !== null) throw new Error(`${program} ${args.join(' ')} did not start.`);
      await setTimeout(100);
    }
    return { port, urlPort, cpuMs: () => cpuMsOf(child) };
  }

  return {
    async start(name) {
      const port = await freePort();
      return run(commandFor(name, port), port);
    },
    async guard(upstream) {
      const port = await freePort();
      const flags = ['--gemini-port', `${port}`, '--gemini-upstream', `127.0.0.1:${upstream.port}`];
      return run([process.execPath, BIN, 'guard', ...flags], port, upstream.port);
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
