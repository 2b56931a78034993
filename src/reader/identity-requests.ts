import { PorchlightError } from '../errors/error.js';
import { type GeminiUrl, geminiUrl } from '../formats/gemini-url.js';
import { formatTime } from '../formats/time.js';
import { parseUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { IdentityListResult, IdentityUpdateResult } from '../page/results/trust.js';
import type { IdentityScope, ScopedIdentity } from '../store/state/identity-store.js';
import { type Confirm, checkedFingerprint, checkedHost } from './pin-requests.js';

export interface IdentityUpdate {
  readonly action: 'create' | 'remove';
  readonly url: string;
  readonly fingerprint?: string | null;
}

export async function listIdentityScopes(
  { identities, clock }: Core,
  givenHost?: string | null,
): Promise<IdentityListResult> {
  const host = givenHost ? checkedHost(givenHost) : null;
  const now = clock.now();
  const entries = (await identities.scopes(host)).map((scope) => ({
    url: scopeUrl(scope),
    host: scope.host,
    port: scope.port,
    path: scope.path,
    fingerprint: scope.fingerprint,
    not_before: formatTime(scope.notBefore),
    not_after: formatTime(scope.notAfter),
    expired: scope.notAfter < now,
  }));
  return { kind: 'client_cert_list', entries, request_info: { host, timestamp: formatTime(now) } };
}

export async function updateIdentity(
  core: Core,
  update: IdentityUpdate,
  confirm?: Confirm,
): Promise<IdentityUpdateResult> {
  const url = parseScope(update.url);
  const { action } = update;
  const [scope, message] = await (action === 'create' ? create : remove)(core, url, update.fingerprint, confirm);
  const { host, port, path } = scope ?? url;
  const certificate = { fingerprint: scope?.fingerprint ?? null, expires: scope && formatTime(scope.notAfter) };
  const request_info = { url: url.href, timestamp: formatTime(core.clock.now()) };
  return {
    kind: 'client_cert_update',
    action,
    host,
    port,
    path,
    ...certificate,
    changed: scope !== null,
    message,
    request_info,
  };
}

export function parseScope(text: string): GeminiUrl {
  const url = parseUrl(text);
  if (url.scheme === 'gemini') return geminiUrl(url, url.path);
  throw new PorchlightError('INVALID_REQUEST', 'Gopher has no identities.', { nextStep: 'Give a gemini:// URL.' });
}

export function scopeUrl(scope: IdentityScope): string {
  return geminiUrl(scope, scope.path).href;
}

type IdentityChange = (
  core: Core,
  url: GeminiUrl,
  fingerprint?: string | null,
  confirm?: Confirm,
) => Promise<[ScopedIdentity | null, string]>;

const create: IdentityChange = async ({ identities }, url, fingerprint, confirm) => {
  if (fingerprint) {
    throw new PorchlightError('INVALID_REQUEST', 'A new identity has a fingerprint of its own.', {
      nextStep: 'Leave fingerprint out.',
    });
  }
  if (!(await identities.scopeCovering(url))) {
    confirm?.(
      `Create an identity for ${url.href} and the pages below it? The capsule will recognise you by it on every visit.`,
    );
  }
  return [await identities.createFor(url), 'The identity is created, and is sent to this URL and those below it.'];
};

const remove: IdentityChange = async ({ identities }, url, given, confirm) => {
  if (!given) {
    const nextStep = 'Take it from gemini_client_cert_list.';
    throw new PorchlightError('INVALID_REQUEST', "Removing needs the identity's fingerprint.", { nextStep });
  }
  const fingerprint = checkedFingerprint(given);
  const current = await identities.scopeCovering(url);
  if (current?.fingerprint === fingerprint) {
    const loss = current.name === null ? ' Its key is destroyed, and any account that goes by it is lost.' : '';
    confirm?.(`Remove the identity from ${scopeUrl(current)}?${loss}`);
  }
  const removed = await identities.removeFrom(url, fingerprint);
  if (!removed) return [null, 'No identity covers that URL.'];
  const isKept = (await identities.list()).some((card) => card.fingerprint === fingerprint);
  return [
    removed,
    isKept
      ? 'The identity is no longer sent there. It is kept, as it has a name or other uses.'
      : 'The identity is destroyed.',
  ];
};
