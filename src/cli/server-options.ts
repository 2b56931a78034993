import { InvalidArgumentError } from 'commander';
import { PorchlightError } from '../errors/error.js';
import { normaliseHost } from '../formats/host.js';
import type { Portal } from '../portal/portal.js';
import { parseRange } from '../serve/addresses.js';
import type { Server, ServerOptions } from '../serve/server.js';
import type { RateLimit } from '../serve/surge-guard.js';
import { portNumber, wholeNumber } from './arguments.js';
import type { Command, Invocation, Line } from './command.js';
import { closeWhenStopped } from './stop-signal.js';

/** The options of a server as commander gives them. */
export interface ServerFlags extends Omit<ServerOptions, 'hostnames'> {
  readonly hostname?: string[];
}

type AnyServer = Server & Partial<Portal>;

/** Declares the options that `host`, `portal` and `guard` share. */
export function withServerOptions(command: Command, withoutCertificate = 'one made on first start'): Command {
  command
    .option('--host <address>', 'the address to listen on; :: or 0.0.0.0 for all', '127.0.0.1')
    .option('--hostname <names>', 'the names that visitors use (default: localhost)', listOf(hostname))
    .option('--gemini-port <port>', 'a port, or "off"', portOrOff, 1965)
    .option('--gopher-port <port>', 'a port, or "off"', portOrOff, 7070)
    .option('--public-gemini-port <port>', 'the port that visitors use, if it is forwarded', wholeNumber(1, 65_535))
    .option('--public-gopher-port <port>', 'the port that visitors use, if it is forwarded', wholeNumber(1, 65_535))
    .option('--cert <file>', `a certificate, as PEM or DER (default: ${withoutCertificate})`)
    .option('--key <file>', "the certificate's private key");
  return withSurgeRules(command)
    .option('--keep-bans', 'let bans outlast a restart, as salted hashes in the data folder')
    .option('--max-connections <count>', 'how many may be open at once (default: 1000)', wholeNumber(1))
    .option('--json', 'print where it listens as JSON');
}

/** Declares the options that say who is banned. */
export function withSurgeRules(command: Command): Command {
  return command
    .option('--limit <requests/seconds>', 'the most that one address may ask for (default: 20/20)', rateLimit)
    .option('--exempt <addresses>', 'addresses or ranges that surge protection leaves alone', addressList)
    .option('--bot-paths <paths>', 'views that only machines ask for, written as in robots.txt', listOf(String));
}

/** Not for the portal, which promises its visitors that it logs no address. */
export const LOG_OFFENDERS = ['--log-offenders', 'log each banned address with its offence, as for fail2ban'] as const;

export function checkAnyPortIsOn(...ports: (number | false)[]): void {
  if (ports.some((port) => port !== false)) return;
  throw new PorchlightError('INVALID_SETTING', 'Every port is off.', { nextStep: 'Leave at least one on.' });
}

export function portOrOff(text: string): number | false {
  return text === 'off' ? false : portNumber(text);
}

export const addressList: (text: string, earlier?: string[]) => string[] = listOf((text) => {
  if (parseRange(text)) return text;
  throw new InvalidArgumentError('Give addresses or ranges such as 192.0.2.7,2001:db8::/32.');
});

/** Says where the server listens, and leaves it running until the command is stopped. */
export async function serveUntilStopped(
  { signal, report }: Invocation,
  server: AnyServer,
  headline: string,
  notes: readonly Line[] = [],
): Promise<void> {
  const { gemini, gopher, http, metrics } = server;
  const fingerprint = server.certificate?.fingerprint ?? null;
  report({ gemini, gopher, fingerprint, http, metrics }, () => [
    headline,
    describeAddresses(server),
    fingerprint && `  SHA-256  ${fingerprint}`,
    metrics && `  Metrics  ${metrics.url}/metrics`,
    ...notes,
  ]);
  await closeWhenStopped(server, signal);
}

export function describeAddresses({ gemini, gopher, http }: AnyServer): string {
  const places = Object.entries({ Gemini: gemini, Gopher: gopher, Web: http });
  return places.flatMap(([protocol, place]) => (place ? `  ${protocol.padEnd(8)} ${place.url}/` : [])).join('\n');
}

/** For an option that takes commas, and may be given more than once. */
function listOf(read: (item: string) => string): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => [
    ...earlier,
    ...text.split(',').flatMap((item) => (item.trim() ? read(item.trim()) : [])),
  ];
}

function rateLimit(text: string): RateLimit {
  const [requests = 0, seconds = 0] = /^(\d{1,9})\/(\d+)s?$/.exec(text)?.slice(1).map(Number) ?? [];
  if (requests >= 1 && seconds >= 1 && seconds <= 86_400) return { requests, seconds };
  throw new InvalidArgumentError('Give requests and seconds, such as 60/30. The seconds may be from 1 to 86400.');
}

function hostname(text: string): string {
  const host = normaliseHost(text);
  if (host) return host;
  throw new InvalidArgumentError('Give a name with no scheme or port, such as example.org.');
}
