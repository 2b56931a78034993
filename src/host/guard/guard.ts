import { PorchlightError } from '../../errors/error.js';
import { type Endpoint, formatAuthority } from '../../formats/host.js';
import type { Scheme } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { hostnamesOf, type Server, type ServerOptions, startListeners } from '../../serve/server.js';
import { serverCertificate } from '../../serve/server-certificate.js';
import { guardGemini } from './gemini.js';
import { guardGopher } from './gopher.js';
import { Upstream } from './upstream.js';

/** A protocol that has no upstream is off. */
export interface GuardOptions extends ServerOptions {
  readonly geminiUpstream?: Endpoint;
  readonly gopherUpstream?: Endpoint;
  /** The servers that are told each visitor's address in a PROXY line. */
  readonly proxyProtocol?: readonly Scheme[];
}

/** Puts surge protection in front of other servers until it is closed. */
export async function startGuard(
  core: Pick<Core, 'settings' | 'clock' | 'log'>,
  options: GuardOptions,
): Promise<Server> {
  const { clock, log } = core;
  const hostnames = hostnamesOf(options);

  function upstreamFor(scheme: Scheme, publicPort?: number): Upstream | null {
    const [endpoint, port] = [options[`${scheme}Upstream`], options[`${scheme}Port`]];
    if (!endpoint || port === false) return null;
    checkIsElsewhere(scheme, endpoint, { host: options.host ?? '127.0.0.1', port });
    return new Upstream({ endpoint, publicPort, log, proxyProtocol: options.proxyProtocol?.includes(scheme) ?? false });
  }

  const gemini = upstreamFor('gemini', options.publicGeminiPort);
  const gopher = upstreamFor('gopher', options.publicGopherPort);
  // The guard makes no certificate of its own, since visitors have pinned the server's.
  const hasCertificate = gemini && (options.cert ?? options.key);
  const certificate = hasCertificate ? await serverCertificate(core, options.hostnames ?? [], options) : null;
  const forGemini = gemini && { upstream: gemini, hostnames, keyPair: certificate?.keyPair };
  const forGopher = gopher && { upstream: gopher, hostname: hostnames[0], botPaths: options.botPaths, clock };
  const server = await startListeners(core, options, {
    gemini: forGemini && ((limiter, port) => guardGemini(limiter, { ...forGemini, port })),
    gopher: forGopher && ((limiter, port) => guardGopher(limiter, { ...forGopher, port })),
  });
  return { ...server, certificate };
}

function checkIsElsewhere(scheme: Scheme, upstream: Endpoint, guard: Endpoint): void {
  const loopback = ['localhost', '127.0.0.1'];
  const ownHosts = [...loopback, '0.0.0.0', '::'].includes(guard.host) ? [...loopback] : [guard.host];
  if (guard.host === '::') ownHosts.push('::1');
  if (upstream.port !== guard.port || !ownHosts.includes(upstream.host)) return;
  throw new PorchlightError('INVALID_SETTING', `The guard itself would listen on ${formatAuthority(upstream)}.`, {
    nextStep: `Move the server to another port and name that in --${scheme}-upstream, or change --${scheme}-port.`,
  });
}
