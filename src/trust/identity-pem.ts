import { createPrivateKey, type KeyObject } from 'node:crypto';
import { PorchlightError } from '../errors/error.js';
import { type Certificate, readCertificate } from '../formats/certificate.js';
import type { Identity } from '../store/state/identity-store.js';

const MAX_PEM_CHARS = 262_144;

/** Reads a certificate and its private key from PEM text that holds both, in either order and among other text. */
export function identityFromPem(pem: string, name: string | null): Identity {
  if (pem.length > MAX_PEM_CHARS)
    throw invalid('That is too large to be an identity.', 'Give its .crt and .key files.');
  const blocks = pem.match(/-----BEGIN [A-Z\d ]+-----(?:(?!-----).)*-----END [A-Z\d ]+-----/gs) ?? [];
  const tidy = blocks.map(
    (block) =>
      `${block
        .split(/[\r\n]+/)
        .map((line) => line.trim())
        .join('\n')}\n`,
  );
  const key = privateKeyIn(tidy);
  const certificate = certificatesIn(tidy).find(({ x509 }) => x509.checkPrivateKey(key));
  if (!certificate)
    throw invalid('The private key does not belong to the certificate.', 'Give the pair that was made together.');
  const { x509, fingerprint, notBefore, notAfter } = certificate;
  const pair = { cert: x509.toString(), key: String(key.export({ type: 'pkcs8', format: 'pem' })) };
  return { fingerprint, name, notBefore, notAfter, ...pair };
}

function privateKeyIn(blocks: readonly string[]): KeyObject {
  const block = blocks.find((each) => each.includes('PRIVATE KEY-----'));
  if (!block) throw invalid('There is no private key in PEM form.', 'Give the .key file as well as the .crt file.');
  if (/ENCRYPTED PRIVATE KEY|4,ENCRYPTED/.test(block)) {
    throw invalid('The private key has a passphrase.', 'Remove it first: openssl pkey -in OLD.key -out NEW.key');
  }
  try {
    return createPrivateKey(block);
  } catch {
    throw invalid('The private key is damaged.', 'Export it again.');
  }
}

function certificatesIn(blocks: readonly string[]): Certificate[] {
  const found = blocks.filter((each) => each.startsWith('-----BEGIN CERTIFICATE-----'));
  if (found.length === 0)
    throw invalid('There is no certificate in PEM form.', 'Give the .crt file as well as the .key file.');
  try {
    return found.map(readCertificate);
  } catch {
    throw invalid('The certificate is damaged.', 'Export it again.');
  }
}

function invalid(message: string, nextStep: string): PorchlightError {
  return new PorchlightError('INVALID_REQUEST', message, { nextStep });
}
