// People write a database URL for psql, and the pg driver reads its TLS parameters differently.
import { PorchlightError } from '../../errors/error.js';

/** One way to connect, as options of the driver. */
export interface ConnectionOptions {
  readonly connectionString: string;
  readonly enableChannelBinding: boolean;
}

/** The driver would ignore these, and connect somewhere else or with fewer checks than the URL asks for. */
const UNSUPPORTED =
  /^(hostaddr|service|passfile|sslcrl|sslcrldir|sslpassword|require_auth|requirepeer|gssencmode(?==require)|ssl_min_protocol_version(?==TLSv1\.3))=/;
const SEVERAL_HOSTS = /^\w+:\/\/([^/]*@)?[^/@?]*,[^/@?]*([/?]|$)|[?&]host=[^&]*,/;
const VERIFY = 'Use sslmode=verify-full.';

/** In the driver's libpq mode, `prefer` encrypts with no check of the certificate, and never falls back. */
const [PLAIN, UNCHECKED] = ['disable', 'prefer'];

/** The ways to connect that a URL allows, in the order in which to try them. Throws STATE_REFUSED. */
export function connectionsFor(url: string, defaultMode = process.env.PGSSLMODE): ConnectionOptions[] {
  const [base, query = ''] = url.split(/\?(.*)/);
  const parameters = new URLSearchParams(query);
  for (const [name, value] of parameters)
    if (UNSUPPORTED.test(`${name}=${value}`)) throw unsupported(name, 'Take that parameter out of the URL.');
  if (SEVERAL_HOSTS.test(url)) throw unsupported('several hosts', 'Name one host, such as that of a pooler.');

  const modes = driverModes(parameters, defaultMode);
  const isVerified = modes.every((mode) => mode.startsWith('verify'));
  const enableChannelBinding = parameters.get('channel_binding') === 'require';
  // The driver cannot insist on channel binding, so only the certificate can prove who answers.
  if (enableChannelBinding && !isVerified)
    throw unsupported('channel_binding=require without a check of the certificate', VERIFY);
  if (parameters.get('sslrootcert') === 'system') {
    if (!isVerified) throw unsupported('sslrootcert=system with a weak sslmode', VERIFY);
    parameters.delete('sslrootcert');
  }
  parameters.set('uselibpqcompat', 'true');
  return modes.map((mode) => {
    parameters.set('sslmode', mode);
    return { connectionString: `${base}?${parameters}`, enableChannelBinding };
  });
}

function driverModes(parameters: URLSearchParams, defaultMode: string | undefined): string[] {
  const hasOwnRoot = (parameters.get('sslrootcert') ?? 'system') !== 'system';
  switch (parameters.get('sslmode') || impliedMode(parameters) || defaultMode || 'prefer') {
    case 'disable':
      return [PLAIN];
    case 'allow':
      return [PLAIN, UNCHECKED];
    case 'prefer':
      return [UNCHECKED, PLAIN];
    case 'no-verify':
      return [UNCHECKED];
    // Stricter than psql, which would hand the identities' keys to whoever answers.
    case 'require':
      if (parameters.get('uselibpqcompat') !== 'true') return ['verify-full'];
      return [hasOwnRoot ? 'verify-ca' : UNCHECKED];
    // Anyone can get a certificate from a public authority, so there the host name has to be checked too.
    case 'verify-ca':
      return [hasOwnRoot ? 'verify-ca' : 'verify-full'];
    case 'verify-full':
      return ['verify-full'];
    default:
      throw unsupported('that sslmode', 'Use disable, allow, prefer, require, verify-ca, verify-full or no-verify.');
  }
}

/** What a URL with no sslmode asks for, through the driver's own `ssl` or by naming a certificate. */
function impliedMode(parameters: URLSearchParams): string | undefined {
  const ssl = parameters.get('ssl');
  if (ssl === 'no-verify') return ssl;
  if (ssl === '0' || ssl === 'false') return 'disable';
  const wantsTls = ssl || parameters.get('sslnegotiation') === 'direct';
  return wantsTls || parameters.has('sslrootcert') || parameters.has('sslcert') ? 'verify-full' : undefined;
}

function unsupported(what: string, nextStep: string): PorchlightError {
  return new PorchlightError('STATE_REFUSED', `Porchlight does not support ${what} in PORCHLIGHT_DATABASE_URL.`, {
    nextStep,
    details: { temporary: false },
  });
}
