import { InvalidArgumentError } from 'commander';
import { type Endpoint, formatAuthority, normaliseHost, parsePort } from '../formats/host.js';
import type { Scheme } from '../formats/url.js';
import type { Command } from './command.js';
import {
  checkAnyPortIsOn,
  LOG_OFFENDERS,
  type ServerFlags,
  serveUntilStopped,
  withServerOptions,
} from './server-options.js';

interface GuardFlags extends ServerFlags {
  readonly geminiUpstream?: Endpoint;
  readonly gopherUpstream?: Endpoint;
  readonly proxyProtocol?: Scheme[] | true;
}

export function addGuardCommand(program: Command): void {
  const command = program
    .command('guard')
    .summary('put surge protection in front of another server')
    .description(
      'Put surge protection in front of another server. On Gemini the TLS stream passes through untouched, so the guard sees no paths.',
    )
    .option('--gemini-upstream <host:port>', 'where your Gemini server listens', endpoint)
    .option('--gopher-upstream <host:port>', 'where your Gopher server listens', endpoint)
    .option(
      '--proxy-protocol [protocol]',
      "tell both servers the visitor's address, or only gemini or gopher",
      schemes,
    );
  withServerOptions(command, "none; with the server's own, a banned address gets status 44")
    .option(...LOG_OFFENDERS)
    .examples(
      'guard --host :: --gemini-upstream 127.0.0.1:1966 --cert cert.pem --key key.pem',
      'guard --host :: --gopher-port 70 --gopher-upstream 127.0.0.1:7071 --proxy-protocol',
    )
    .reports<GuardFlags>(async (call) => {
      const { core, options } = call;
      const { geminiUpstream, gopherUpstream, proxyProtocol } = options;
      if (!geminiUpstream && !gopherUpstream) command.error('error: give --gemini-upstream, --gopher-upstream or both');
      checkAnyPortIsOn(geminiUpstream ? options.geminiPort : false, gopherUpstream ? options.gopherPort : false);
      const { startGuard } = await import('../host/guard/guard.js');
      const server = await startGuard(core, {
        ...options,
        hostnames: options.hostname,
        proxyProtocol: proxyProtocol === true ? ['gemini', 'gopher'] : proxyProtocol,
      });
      const upstreams = [server.gemini && geminiUpstream, server.gopher && gopherUpstream];
      const guarded = upstreams.flatMap((upstream) => (upstream ? formatAuthority(upstream) : []));
      const geminiNotes = [
        'On Gemini the guard sees no paths, so robots.txt and --bot-paths do not apply there.',
        !server.certificate && "A banned address is cut off. To answer it with 44, give the server's --cert and --key.",
      ];
      await serveUntilStopped(call, server, `Guarding ${guarded.join(' and ')}`, server.gemini ? geminiNotes : []);
    });
}

function endpoint(text: string): Endpoint {
  const [, name = '', digits = ''] = /^(\[.*\]|[^:]*):(.*)$/.exec(text) ?? [];
  const [host, port] = [normaliseHost(name), parsePort(digits)];
  if (host && port) return { host, port };
  throw new InvalidArgumentError('Give a host and a port, such as 127.0.0.1:1966 or [::1]:1966.');
}

function schemes(text: string, earlier: Scheme[] | true = []): Scheme[] {
  const names = [...(earlier === true ? ['gemini', 'gopher'] : earlier), ...text.split(',')];
  if (names.every((name) => name === 'gemini' || name === 'gopher')) return names;
  throw new InvalidArgumentError('Give gemini or gopher, or nothing for both.');
}
