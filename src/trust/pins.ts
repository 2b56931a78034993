import { LRUCache } from 'lru-cache';
import { CERTIFICATE_VERDICTS } from '../errors/codes/trust.js';
import { type ErrorDetails, PorchlightError } from '../errors/error.js';
import { type Certificate, namesHost, readCertificate } from '../formats/certificate.js';
import type { Endpoint } from '../formats/host.js';
import type { Settings } from '../settings/settings.js';
import type { Pin } from '../store/state/pin-store.js';
import type { TrustStore } from './trust-store.js';

export interface Verified {
  readonly certificate: Certificate;
  /** What is odd about a certificate that was accepted all the same. */
  readonly warning: string | null;
}

/** The details of a CERTIFICATE_CHANGED. */
export type CertificateChange = Pick<ErrorDetails, 'same_key' | 'presented_fingerprint'>;

type Excuse = (change: CertificateChange) => boolean;

const CLOCK_SKEW_MS = 300_000;
const LAST_SEEN_STEP_MS = 60_000;

/** Trust on first use, by host and port. A pin changes only when someone says so. */
export class Pins {
  /** Is told when someone has accepted a certificate. */
  onPinned: ((endpoint: Endpoint, fingerprint: string) => Promise<void>) | undefined;
  readonly #trustStore: TrustStore;
  readonly #settings: Settings['gemini'];
  readonly #now: () => number;
  /** Parsing a certificate costs a tenth of a handshake, and a host shows the same one every time. */
  readonly #lastShown = new LRUCache<string, { der: Buffer; certificate: Certificate; isNamed: boolean }>({ max: 256 });

  constructor(trustStore: TrustStore, settings: Settings['gemini'], now: () => number) {
    this.#trustStore = trustStore;
    this.#settings = settings;
    this.#now = now;
  }

  /** Accepts the certificate that a server showed, pinning it at first contact, or throws. */
  async verify(endpoint: Endpoint, der: Buffer, isExcused?: Excuse): Promise<Verified> {
    const { certificate, isNamed } = this.#parse(endpoint.host, der);
    const isExpired = certificate.notAfter < this.#now();
    if (this.#settings.tofuEnabled) await this.#compareWithPin(endpoint, certificate, isExcused);
    else this.#refuseIfExpired(certificate);
    const oddities = [isExpired && 'has expired', !isNamed && 'does not name this host'].filter(Boolean);
    return { certificate, warning: oddities.length > 0 ? `The certificate ${oddities.join(' and ')}.` : null };
  }

  list(host: string | null): Promise<Pin[]> {
    return this.#whenEnabled(({ pins }) => pins.listPins(host));
  }

  /** Trusts this fingerprint from now on. False if it was the pin already. */
  async pin({ host, port }: Endpoint, fingerprint: string): Promise<boolean> {
    const isNew = await this.#whenEnabled(async ({ pins }) => {
      if ((await pins.pinFor({ host, port }))?.fingerprint === fingerprint) return false;
      const now = this.#now();
      const dates = { firstSeen: now, lastSeen: now, expires: null };
      await pins.replacePin({ host, port, fingerprint, keyFingerprint: null, ...dates });
      return true;
    });
    await this.onPinned?.({ host, port }, fingerprint);
    return isNew;
  }

  /** Forgets a pin, if it is the one named. False if there was none. */
  remove(endpoint: Endpoint, fingerprint: string): Promise<boolean> {
    return this.#whenEnabled(async ({ pins }) => {
      if (await pins.removePin(endpoint, fingerprint)) return true;
      if (await pins.pinFor(endpoint)) throw new PorchlightError('FINGERPRINT_MISMATCH');
      return false;
    });
  }

  #whenEnabled: TrustStore = (work) =>
    this.#settings.tofuEnabled ? this.#trustStore(work) : Promise.reject(new PorchlightError('TOFU_DISABLED'));

  #compareWithPin({ host, port }: Endpoint, certificate: Certificate, isExcused?: Excuse): Promise<void> {
    return this.#trustStore(async ({ pins }) => {
      const now = this.#now();
      const { fingerprint, keyFingerprint, notBefore, notAfter } = certificate;
      const seen = { host, port, fingerprint, keyFingerprint, firstSeen: now, lastSeen: now, expires: notAfter };
      let pin = await pins.pinFor(seen);
      if (!pin) {
        if (notBefore > now + CLOCK_SKEW_MS) throw new PorchlightError('CERTIFICATE_NOT_YET_VALID');
        this.#refuseIfExpired(certificate);
        pin = await pins.pinIfFirst(seen);
      }
      const change = pin.fingerprint === fingerprint ? null : changed(pin, certificate, now);
      if (change && !isExcused?.(change.details)) throw change;
      this.#refuseIfExpired(certificate);
      const isStale = now - pin.lastSeen > LAST_SEEN_STEP_MS || pin.expires !== notAfter || pin.keyFingerprint === null;
      if (isStale && !change) await pins.refreshPin(seen);
    });
  }

  #refuseIfExpired({ notAfter }: Certificate): void {
    if (this.#settings.tofuRejectExpired && notAfter < this.#now()) throw new PorchlightError('CERTIFICATE_EXPIRED');
  }

  #parse(host: string, der: Buffer): { certificate: Certificate; isNamed: boolean } {
    const last = this.#lastShown.get(host);
    if (last?.der.equals(der)) return last;
    const certificate = readCertificate(der);
    const shown = { der, certificate, isNamed: namesHost(certificate, host) };
    this.#lastShown.set(host, shown);
    return shown;
  }
}

function changed(pin: Pin, presented: Certificate, now: number): PorchlightError {
  const details = {
    host: pin.host,
    port: pin.port,
    presented_fingerprint: presented.fingerprint,
    pinned_fingerprint: pin.fingerprint,
    same_key: pin.keyFingerprint ? pin.keyFingerprint === presented.keyFingerprint : null,
    pin_expired: pin.expires !== null && pin.expires < now,
  };
  const { message, nextStep } = CERTIFICATE_VERDICTS[verdictOn(details)];
  return new PorchlightError('CERTIFICATE_CHANGED', message, { nextStep, details });
}

function verdictOn({ same_key, pin_expired }: ErrorDetails): keyof typeof CERTIFICATE_VERDICTS {
  if (same_key) return 'sameKey';
  if (pin_expired) return 'expired';
  return same_key === null ? 'unknownKey' : 'newKey';
}
