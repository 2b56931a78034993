import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { sha256 } from './digest.js';

export interface Certificate {
  readonly x509: X509Certificate;
  /** SHA-256 of the whole certificate, in lower-case hex. */
  readonly fingerprint: string;
  /** SHA-256 of the public key, by which a renewal that keeps its key is known. Empty if the key cannot be read. */
  readonly keyFingerprint: string;
  readonly notBefore: number;
  readonly notAfter: number;
}

/** Reads PEM or DER, and throws if it is neither. */
export function readCertificate(encoded: Buffer | string): Certificate {
  const x509 = new X509Certificate(encoded);
  return {
    x509,
    fingerprint: sha256(x509.raw),
    keyFingerprint: keyFingerprintOf(x509),
    notBefore: Date.parse(x509.validFrom) || 0,
    notAfter: Date.parse(x509.validTo) || 0,
  };
}

/** Whether the certificate names this host. The common name counts where there are no alternative names. */
export function namesHost({ x509 }: Certificate, host: string): boolean {
  if (isIP(host)) return x509.checkIP(host) !== undefined || x509.subject?.split('\n').includes(`CN=${host}`);
  return x509.checkHost(host, { subject: 'default' }) !== undefined;
}

/** Takes a fingerprint in any case, with or without colons and `sha256:`. Null if it is not one. */
export function normaliseFingerprint(text: string): string | null {
  const hex = text
    .trim()
    .toLowerCase()
    .replace(/^sha256:/, '')
    .replaceAll(':', '');
  return /^[\da-f]{64}$/.test(hex) ? hex : null;
}

function keyFingerprintOf(x509: X509Certificate): string {
  try {
    return sha256(x509.publicKey.export({ type: 'spki', format: 'der' }));
  } catch {
    return '';
  }
}
