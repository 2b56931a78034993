import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import { formatAuthority, normaliseHost } from '../formats/host.js';
import { DEFAULT_PORTS, type Scheme } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { listenForBanCommands } from './ban-control.js';
import { BanFile } from './ban-file.js';
import { ConnectionLimiter, type ConnectionLimiterOptions } from './connection-limiter.js';
import { type GeminiService, listenGemini } from './gemini-listener.js';
import { type GopherService, listenGopher } from './gopher-listener.js';
import { type CertificateFiles, type ServerCertificate, serverCertificate } from './server-certificate.js';

type ServerContext = Pick<Core, 'settings' | 'clock' | 'log'>;

/** What `host`, `portal` and `guard` have in common. A port of 0 lets the system choose, and false turns the protocol off. */
export interface ServerOptions
  extends Omit<ConnectionLimiterOptions, 'now' | 'log' | 'kept' | 'onBan'>,
    CertificateFiles {
  /** The names that the server answers to. The first is written in menus. The default is localhost. */
  readonly hostnames?: readonly string[];
  readonly geminiPort: number | false;
  readonly gopherPort: number | false;
  /** The ports that visitors use, where they are forwarded to the ones above. */
  readonly publicGeminiPort?: number;
  readonly publicGopherPort?: number;
  /** Views that only machines ask for, written like the paths of a robots.txt. */
  readonly botPaths?: readonly string[];
  /** Writes bans to the data folder, so that they outlast a restart. */
  readonly keepBans?: boolean;
  /** Logs the address with each ban. */
  readonly logOffenders?: boolean;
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

/** Opens one protocol's port, and gives the port that was bound. */
type Listen = (limiter: ConnectionLimiter, port: number) => Promise<number>;

const SWEEP_MS = 60_000;

/** Serves Gemini and Gopher behind one surge guard. If either cannot listen, nothing is left open. */
export async function startServer(
  core: ServerContext,
  options: ServerOptions,
  services: { readonly gemini: GeminiService; readonly gopher: GopherService },
): Promise<Server> {
  const hostnames = hostnamesOf(options);
  const certificate = options.geminiPort === false ? null : await serverCertificate(core, hostnames, options);
  const gemini = certificate && { publicPort: options.publicGeminiPort, hostnames, keyPair: certificate.keyPair };
  const gopher = { publicPort: options.publicGopherPort, hostname: hostnames[0] };
  const server = await startListeners(core, options, {
    gemini: gemini && ((limiter, port) => listenGemini(limiter, { ...gemini, port }, services.gemini)),
    gopher: (limiter, port) => listenGopher(limiter, { ...gopher, port }, services.gopher),
  });
  return { ...server, certificate };
}

/** Opens the ports that are on and have a listener, behind one surge guard whose bans the owner can see and lift. */
export async function startListeners(
  core: ServerContext,
  options: ServerOptions,
  listeners: Readonly<Record<Scheme, Listen | null>>,
): Promise<Omit<Server, 'certificate'>> {
  const hostnames = hostnamesOf(options);
  const { limiter, close } = await startLimiter(core, options);

  async function open(scheme: Scheme, wanted: number | false, publicPort?: number): Promise<Listening | null> {
    const listen = listeners[scheme];
    if (!listen || wanted === false) return null;
    const port = await listen(limiter, wanted);
    const authority = formatAuthority({ host: hostnames[0], port: publicPort ?? port }, DEFAULT_PORTS[scheme]);
    return { port, url: `${scheme}://${authority}` };
  }

  try {
    const gemini = await open('gemini', options.geminiPort, options.publicGeminiPort);
    const gopher = await open('gopher', options.gopherPort, options.publicGopherPort);
    return { limiter, hostnames, gemini, gopher, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function startLimiter(
  { settings, clock, log }: ServerContext,
  options: ServerOptions,
): Promise<Pick<Server, 'limiter' | 'close'>> {
  const { dataDir } = settings.places;
  const banFile = options.keepBans ? new BanFile(dataDir) : undefined;
  // Trouble with the data folder is no reason to stop serving: the bans still hold in memory.
  const warn = (message: string, error: unknown): void =>
    log('WARNING', message, { folder: dataDir, cause: fileError(error, dataDir).message });
  const updateBanFile = (update: (file: BanFile) => void): void => {
    try {
      if (banFile) update(banFile);
    } catch (error) {
      warn('The bans could not be saved', error);
    }
  };

  const limiter: ConnectionLimiter = new ConnectionLimiter({
    ...options,
    log,
    now: () => clock.now(),
    kept: banFile && { salt: banFile.salt, bans: banFile.bans(clock.now()) },
    onBan(ban) {
      const address = options.logOffenders ? limiter.addressOf(ban.name) : undefined;
      const fields = { ...(address && { address }), offence: ban.offence, seconds: ban.lengthMs / 1000 };
      log(address ? 'WARNING' : 'INFO', 'An address was banned', fields);
      updateBanFile((file) => file.save(ban));
    },
  });
  const sweeper = setInterval(() => {
    limiter.guard.sweep();
    updateBanFile((file) => file.sweep(clock.now()));
  }, SWEEP_MS).unref();
  const stopCommands = await listenForBanCommands(dataDir, limiter.guard).catch((error) => {
    warn('`porchlight bans` will not reach this server', error);
    return null;
  });

  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    clearInterval(sweeper);
    await Promise.all([limiter.close(), stopCommands?.()]);
    banFile?.close();
  };
  return { limiter, close: () => (closing ??= close()) };
}

export function hostnamesOf(options: Pick<ServerOptions, 'hostnames'>): Server['hostnames'] {
  const [hostname = 'localhost', ...aliases] = (options.hostnames ?? []).map(checkedHostname);
  return [hostname, ...aliases];
}

function checkedHostname(name: string): string {
  const host = normaliseHost(name);
  if (host) return host;
  throw new PorchlightError('INVALID_SETTING', `${JSON.stringify(name)} is not a host name.`, {
    nextStep: 'Give the name alone, with no scheme or port, such as example.org.',
  });
}
