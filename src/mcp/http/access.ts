import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { PorchlightError } from '../../errors/error.js';
import { type Endpoint, normaliseHost, parseAuthority } from '../../formats/host.js';
import { reachOf } from '../../gate/address-guard.js';

export interface AccessRules {
  /** The address that the server is bound to. */
  readonly host: string;
  /** Each `name` or `name:port`. */
  readonly allowedHosts: readonly string[];
  readonly token: string | null;
}

export interface Denial {
  readonly status: number;
  readonly reason: string;
}

/** Stands for "none was written". It is a valid port that nothing serves MCP on. */
const NO_PORT = 1;

function isLoopback(host: string): boolean {
  return host === 'localhost' || reachOf(host) === 'loopback';
}

/** Whether every caller has the token or is on this computer. Any other name for a loopback port shows that a proxy is in front. */
export function knowsItsCallers({ host, allowedHosts, token }: AccessRules): boolean {
  const names = [host, ...allowedHosts.map((text) => parseAllowedHost(text).host)];
  return token !== null || names.every((name) => isLoopback(name) || name.endsWith('.localhost'));
}

/** Judges a request by its headers. Host and Origin are checked so that a web page cannot reach a local server by DNS rebinding. */
export function accessCheck(rules: AccessRules): (headers: IncomingHttpHeaders) => Denial | null {
  const { host, allowedHosts, token } = rules;
  const allowed = [{ host: normaliseHost(host) ?? host, port: NO_PORT }, ...allowedHosts.map(parseAllowedHost)];
  // On a routable address the server cannot know its own names unless it is told them. Only browsers send an Origin.
  const checksHost = isLoopback(host) || allowedHosts.length > 0;
  const isKnown = (authority: string): boolean => {
    const asked = endpointOf(authority);
    if (!asked) return false;
    const ports = [NO_PORT, asked.port, ...(asked.port === NO_PORT ? [80, 443] : [])];
    return isLoopback(asked.host) || allowed.some((each) => each.host === asked.host && ports.includes(each.port));
  };

  return ({ host: asked = '', origin, authorization = '' }) => {
    if (checksHost && !isKnown(asked))
      return { status: 421, reason: 'Unknown Host. The operator can add it with --allowed-host.' };
    if (origin !== undefined && !isKnown(/^https?:\/\/(.*)$/.exec(origin)?.[1] ?? '')) {
      return { status: 403, reason: 'Unknown Origin. The operator can add it with --allowed-host.' };
    }
    if (token === null || isSameSecret(/^bearer +(.*)$/i.exec(authorization)?.[1] ?? '', token)) return null;
    return { status: 401, reason: 'Send the token as "Authorization: Bearer TOKEN".' };
  };
}

function parseAllowedHost(text: string): Endpoint {
  const endpoint = endpointOf(text.replace(/:\*$/, ''));
  if (endpoint) return endpoint;
  const nextStep = 'Write it as example.org or example.org:8000, with no scheme.';
  throw new PorchlightError('INVALID_SETTING', `--allowed-host ${JSON.stringify(text)} is not a host.`, { nextStep });
}

function endpointOf(authority: string): Endpoint | null {
  try {
    return parseAuthority(authority, NO_PORT);
  } catch {
    return null;
  }
}

function isSameSecret(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}
