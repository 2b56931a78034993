import { randomBytes } from 'node:crypto';
import { PorchlightError } from '../errors/error.js';
import { normaliseFingerprint } from '../formats/certificate.js';
import { type GeminiUrl, geminiUrl } from '../formats/gemini-url.js';
import { isWithin } from '../formats/scope.js';
import { resolvedPath } from '../formats/site.js';
import { DAY_MS } from '../formats/time.js';
import type { Identity, IdentityInfo, IdentityStore, ScopedIdentity } from '../store/state/identity-store.js';
import { identityFromPem } from './identity-pem.js';
import { mintCertificate } from './mint.js';
import type { TrustStore } from './trust-store.js';

const DEFAULT_LIFETIME_DAYS = 365;
/** An identity with a name is an account, which is lost when the certificate expires. */
export const NAMED_LIFETIME_DAYS = 3650;

/** Client certificates, and the parts of capsules to which each is shown. */
export class Identities {
  readonly #trustStore: TrustStore;
  readonly #enabled: boolean;
  readonly #now: () => number;

  constructor(trustStore: TrustStore, enabled: boolean, now: () => number) {
    this.#trustStore = trustStore;
    this.#enabled = enabled;
    this.#now = now;
  }

  /** The identity to send with a request for this URL. */
  async forUrl(url: GeminiUrl): Promise<Identity | null> {
    const scope = this.#enabled ? await this.scopeCovering(url) : null;
    return scope && this.#use((store) => store.identityWith(scope.fingerprint));
  }

  /** The narrowest scope that covers the URL. */
  async scopeCovering(url: GeminiUrl): Promise<ScopedIdentity | null> {
    const covering = (await this.scopes(url.host)).filter((scope) => scope.port === url.port && isInScope(scope, url));
    return covering.sort((a, b) => b.path.length - a.path.length)[0] ?? null;
  }

  scopes(host: string | null): Promise<ScopedIdentity[]> {
    return this.#use((store) => store.listScopes(host));
  }

  list(): Promise<IdentityInfo[]> {
    return this.#use((store) => store.listIdentities());
  }

  /** Mints a nameless identity for this URL and those below it. */
  async createFor(url: GeminiUrl): Promise<ScopedIdentity> {
    if (await this.scopeCovering(url)) throw new PorchlightError('CERTIFICATE_EXISTS');
    // The name is random, so that it tells a server nothing of the software, the time or other capsules.
    return this.use(await this.#mint(randomBytes(8).toString('hex'), null, DEFAULT_LIFETIME_DAYS), url);
  }

  /** Mints an identity that servers will know by this name. */
  async createNamed(name: string, days: number): Promise<Identity> {
    return this.#add(await this.#mint(checkedName(name), name, days));
  }

  importPem(name: string, pem: string): Promise<Identity> {
    return this.#add(identityFromPem(pem, checkedName(name)));
  }

  async use(identity: Identity, { host, port, path }: GeminiUrl): Promise<ScopedIdentity> {
    const added = await this.#use((store) => store.addScope({ host, port, path }, identity));
    if (!added) throw new PorchlightError('CERTIFICATE_EXISTS');
    const { fingerprint, name, notBefore, notAfter } = identity;
    return { host, port, path, fingerprint, name, notBefore, notAfter };
  }

  /** Stops using the identity that covers a URL, and destroys it unless it has a name or other scopes. Null if none does. */
  async removeFrom(url: GeminiUrl, fingerprint: string): Promise<ScopedIdentity | null> {
    const scope = await this.scopeCovering(url);
    if (scope && scope.fingerprint !== fingerprint) throw new PorchlightError('FINGERPRINT_MISMATCH');
    return scope && (await this.#use((store) => store.removeScope(scope, fingerprint))) ? scope : null;
  }

  /** Looks an identity up by its name or fingerprint. */
  async find(
    handle: string,
    nextStep = 'See the names and fingerprints with `porchlight identity list`.',
  ): Promise<Identity> {
    const fingerprint =
      (await this.list()).find(({ name }) => name === handle)?.fingerprint ?? normaliseFingerprint(handle);
    const identity = fingerprint && (await this.#use((store) => store.identityWith(fingerprint)));
    if (identity) return identity;
    throw new PorchlightError('INVALID_REQUEST', 'There is no such identity.', { nextStep });
  }

  async destroy({ fingerprint }: IdentityInfo): Promise<void> {
    await this.#use((store) => store.destroyIdentity(fingerprint));
  }

  async #add(identity: Identity): Promise<Identity> {
    if (await this.#use((store) => store.addIdentity(identity))) return identity;
    const nextStep = 'See them with `porchlight identity list`; choose another name, or remove the old one.';
    throw new PorchlightError('CERTIFICATE_EXISTS', 'That name or that certificate is already stored.', { nextStep });
  }

  async #mint(commonName: string, name: string | null, days: number): Promise<Identity> {
    // Dated back, for servers whose clocks run behind.
    const notBefore = this.#now() - DAY_MS;
    const { cert, key } = await mintCertificate({ commonName, notBefore, notAfter: this.#now() + days * DAY_MS });
    return identityFromPem(cert + key, name);
  }

  #use<Result>(work: (store: IdentityStore) => Promise<Result>): Promise<Result> {
    if (!this.#enabled) return Promise.reject(new PorchlightError('CLIENT_CERTS_DISABLED'));
    return this.#trustStore(({ identities }) => work(identities));
  }
}

/** Whole segments only, and also as a server that unescapes `%2F` would see the path. */
function isInScope(scope: ScopedIdentity, url: GeminiUrl): boolean {
  return isWithin(url.path, scope.path) && isWithin(resolvedPath(url), resolvedPath(geminiUrl(scope, scope.path)));
}

export function checkedName(name: string): string {
  if (/^[^\p{C}\s](?:[^\p{C}]{0,62}[^\p{C}\s])?$/u.test(name)) return name;
  const nextStep = 'Choose a name of 1 to 64 printable characters, with no space at either end.';
  throw new PorchlightError('INVALID_REQUEST', 'That cannot be the name of an identity.', { nextStep });
}
