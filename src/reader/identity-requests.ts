import { PorchlightError } from '../errors/error.js';
import { type GeminiUrl, geminiUrl } from '../formats/gemini-url.js';
import { shellWord } from '../formats/shell-word.js';
import { formatTime } from '../formats/time.js';
import { parseUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { IdentityListResult, IdentityUpdateResult } from '../page/results/trust.js';
import type { Identity, IdentityScope, ScopedIdentity } from '../store/state/identity-store.js';
import { checkedName, NAMED_LIFETIME_DAYS } from '../trust/identities.js';
import { type Confirm, checkedFingerprint, checkedSite } from './pin-requests.js';

export interface IdentityUpdate {
  readonly action: 'create' | 'use' | 'remove';
  readonly url: string;
  readonly fingerprint?: string | null;
  /** For `create`, what capsules will call the person. For the other actions it can stand in for the fingerprint. */
  readonly name?: string | null;
}

export async function listIdentityScopes(
  { identities, clock }: Core,
  givenHost?: string | null,
): Promise<IdentityListResult> {
  const host = givenHost ? checkedSite(givenHost).host : null;
  const now = clock.now();
  const entries = (await identities.scopes(host)).map((scope) => ({
    url: scopeUrl(scope),
    host: scope.host,
    port: scope.port,
    path: scope.path,
    name: scope.name,
    fingerprint: scope.fingerprint,
    not_before: formatTime(scope.notBefore),
    not_after: formatTime(scope.notAfter),
    expired: scope.notAfter < now,
  }));
  const extent = { total: entries.length, next_offset: null };
  return { kind: 'client_cert_list', entries, ...extent, request_info: { host, timestamp: formatTime(now) } };
}

export async function updateIdentity(
  core: Core,
  update: IdentityUpdate,
  confirm?: Confirm,
): Promise<IdentityUpdateResult> {
  const url = parseScope(update.url);
  const { action } = update;
  const { scope, changed, message } = await { create, use, remove }[action](core, url, update, confirm);
  const { host, port, path } = scope ?? url;
  const certificate = { fingerprint: scope?.fingerprint ?? null, expires: scope && formatTime(scope.notAfter) };
  const request_info = { url: url.href, timestamp: formatTime(core.clock.now()) };
  return {
    kind: 'client_cert_update',
    action,
    host,
    port,
    path,
    name: scope?.name ?? null,
    ...certificate,
    changed,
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
  update: IdentityUpdate,
  confirm?: Confirm,
) => Promise<{ scope: ScopedIdentity | null; changed: boolean; message: string }>;

const create: IdentityChange = async (core, url, update, confirm) => {
  const { identities } = core;
  if (update.fingerprint) {
    const nextStep = 'Leave fingerprint out. To send an existing identity to this URL too, take the action "use".';
    throw new PorchlightError('INVALID_REQUEST', 'A new identity has a fingerprint of its own.', { nextStep });
  }
  const name = update.name ? checkedName(update.name.trim()) : null;
  const onCapsule = (await identities.scopes(url.host)).filter(({ port }) => port === url.port);
  // The capsule knows that name already, so the person means the same account.
  if (name && onCapsule.some((scope) => scope.name === name)) return use(core, url, update, confirm);
  if (await identities.scopeCovering(url)) throw new PorchlightError('CERTIFICATE_EXISTS');
  if (name && (await identities.list()).some((each) => each.name === name)) {
    const nextStep = 'Choose another name, or take the action "use" to be known here by the same identity.';
    throw new PorchlightError('CERTIFICATE_EXISTS', 'An identity has that name already.', { nextStep });
  }

  const second = onCapsule.length > 0 ? ' It is a second account, as another identity is in use on this capsule.' : '';
  await confirm?.(
    `Create an identity${name ? ` named "${name}"` : ''} for ${url.href} and the pages below it? ` +
      `The capsule will recognise you by it on every visit.${second}`,
    `porchlight identity create ${name ? shellWord(name) : 'NAME'} --url ${shellWord(url.href)}`,
  );
  const scope = name
    ? await identities.use(await identities.createNamed(name, NAMED_LIFETIME_DAYS), url)
    : await identities.createFor(url);
  return {
    scope,
    changed: true,
    message: `The identity is created, and is sent to this URL and those below it.${second}`,
  };
};

const use: IdentityChange = async (core, url, update, confirm) => {
  const identity = await identityNamedIn(
    core,
    update.name || update.fingerprint ? update : await knownOn(core, url, update),
  );
  const current = await core.identities.scopeCovering(url);
  if (current?.fingerprint === identity.fingerprint)
    return { scope: current, changed: false, message: 'That identity is already sent to this URL.' };
  if (current?.path === url.path) throw new PorchlightError('CERTIFICATE_EXISTS');
  await confirm?.(
    `Send the identity ${identity.name ? `"${identity.name}"` : identity.fingerprint} to ${url.href} and the pages ` +
      'below it too? Every capsule that gets it can tell that you are the same visitor.',
    `porchlight identity use ${identity.fingerprint} ${shellWord(url.href)}`,
  );
  const scope = await core.identities.use(identity, url);
  return { scope, changed: true, message: 'The identity is now also sent to this URL and those below it.' };
};

const remove: IdentityChange = async (core, url, update, confirm) => {
  const { identities } = core;
  const fingerprint = update.fingerprint
    ? checkedFingerprint(update.fingerprint)
    : (await identityNamedIn(core, update)).fingerprint;
  const current = await identities.scopeCovering(url);
  if (current?.fingerprint === fingerprint) {
    const uses = (await identities.scopes(null)).filter((scope) => scope.fingerprint === fingerprint);
    const isLost = current.name === null && uses.length === 1;
    const loss = isLost ? ' Its key is destroyed, and any account that goes by it is lost.' : '';
    const command = `porchlight identity remove ${fingerprint} --url ${shellWord(url.href)}`;
    await confirm?.(`Remove the identity from ${scopeUrl(current)}?${loss}`, command);
  }
  const scope = await identities.removeFrom(url, fingerprint);
  if (!scope) return { scope, changed: false, message: 'No identity covers that URL.' };
  const isKept = (await identities.list()).some((each) => each.fingerprint === fingerprint);
  const message = isKept
    ? 'The identity is no longer sent there. It is kept, as it has a name or other uses.'
    : 'The identity is destroyed.';
  return { scope, changed: true, message };
};

/** Where a capsule knows the person by one identity alone, that one needs no naming. */
async function knownOn({ identities }: Core, url: GeminiUrl, update: IdentityUpdate): Promise<IdentityUpdate> {
  const onCapsule = (await identities.scopes(url.host)).filter(({ port }) => port === url.port);
  const [fingerprint, another] = new Set(onCapsule.map((scope) => scope.fingerprint));
  return another ? update : { ...update, fingerprint };
}

async function identityNamedIn({ identities }: Core, { name, fingerprint }: IdentityUpdate): Promise<Identity> {
  const nextStep = 'Take a name or a fingerprint from gemini_client_cert_list.';
  const handle = fingerprint ? checkedFingerprint(fingerprint) : name?.trim();
  if (handle) return identities.find(handle, nextStep);
  throw new PorchlightError('INVALID_REQUEST', "That action needs the identity's name or fingerprint.", { nextStep });
}
