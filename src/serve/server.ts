import { PorchlightError } from '../errors/error.js';
import { formatAuthority, normaliseHost } from '../formats/host.js';
import { DEFAULT_PORTS, type Scheme } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { ConnectionLimiter, type ConnectionLimiterOptions } from './connection-limiter.js';
import { type GeminiService, listenGemini } from './gemini-listener.js';
import { type GopherService, listenGopher } from './gopher-listener.js';
import { type CertificateFiles, type ServerCertificate, serverCertificate } from './server-certificate.js';

/** What `host` and `portal` have in common. A port of 0 lets the system choose, and false turns the protocol off. */
export interface ServerOptions extends Omit<ConnectionLimiterOptions, 'now' | 'log'>, CertificateFiles {
  /** The names that the server answers to. The first is written in menus. The default is localhost. */
  readonly hostnames?: readonly string[];
  readonly geminiPort: number | false;
  readonly gopherPort: number | false;
  /** The ports that visitors use, where they are forwarded to the ones above. */
  readonly publicGeminiPort?: number;
  readonly publicGopherPort?: number;
  /** Views that only machines ask for, written like the paths of a robots.txt. */
  readonly botPaths?: readonly string[];
}

export interface Listening {
  /** The port that was bound. */
  readonly port: number;
  /** The origin as visitors write it, with no trailing slash. */
  readonly url: string;
}

export interface Server {
  /** For adding a listener that shares the guard and the caps. */
  readonly limiter: ConnectionLimiter;
  readonly hostnames: readonly [string, ...string[]];
  readonly gemini: Listening | null;
  readonly gopher: Listening | null;
  readonly certificate: ServerCertificate | null;
  close(): Promise<void>;
}

/** Serves Gemini and Gopher behind one surge guard. If either cannot listen, nothing is left open. */
export async function startServer(
  core: Pick<Core, 'settings' | 'clock' | 'log'>,
  options: ServerOptions,
  services: { readonly gemini: GeminiService; readonly gopher: GopherService },
): Promise<Server> {
  const { geminiPort, gopherPort, publicGeminiPort, publicGopherPort } = options;
  const [hostname = 'localhost', ...aliases] = (options.hostnames ?? []).map(checkedHostname);
  const hostnames = [hostname, ...aliases] as const;
  const certificate = geminiPort === false ? null : await serverCertificate(core, hostnames, options);
  const limiter = new ConnectionLimiter({ ...options, now: () => core.clock.now(), log: core.log });
  const listening = (scheme: Scheme, port: number, publicPort = port): Listening => ({
    port,
    url: `${scheme}://${formatAuthority({ host: hostname, port: publicPort }, DEFAULT_PORTS[scheme])}`,
  });
  let gemini: Listening | null = null;
  let gopher: Listening | null = null;
  try {
    if (certificate && geminiPort !== false) {
      const where = { port: geminiPort, publicPort: publicGeminiPort, hostnames, keyPair: certificate.keyPair };
      gemini = listening('gemini', await listenGemini(limiter, where, services.gemini), publicGeminiPort);
    }
    if (gopherPort !== false) {
      const where = { port: gopherPort, publicPort: publicGopherPort, hostname };
      gopher = listening('gopher', await listenGopher(limiter, where, services.gopher), publicGopherPort);
    }
  } catch (error) {
    await limiter.close();
    throw error;
  }
  return { limiter, hostnames, gemini, gopher, certificate, close: () => limiter.close() };
}

function checkedHostname(name: string): string {
  const host = normaliseHost(name);
  if (host) return host;
  throw new PorchlightError('INVALID_SETTING', `${JSON.stringify(name)} is not a host name.`, {
    nextStep: 'Give the name alone, with no scheme or port, such as example.org.',
  });
}
