import assert from 'node:assert';
import { createPrivateKey, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import tls from 'node:tls';
import { PorchlightError } from '../errors/error.js';
import { fileError, systemCode } from '../errors/system.js';
import { namesHost, readCertificate } from '../formats/certificate.js';
import { decodeText } from '../formats/charset.js';
import { DAY_MS } from '../formats/time.js';
import type { Core } from '../gate/core.js';
import { mintCertificate } from '../trust/mint.js';
import type { KeyPair } from '../wire/tls-client.js';

export interface CertificateFiles {
  /** A PEM or DER file. With neither this nor `key`, the server makes its own. One PEM file may hold both. */
  readonly cert?: string;
  readonly key?: string;
}

export interface ServerCertificate {
  readonly keyPair: KeyPair;
  readonly fingerprint: string;
}

type CertificateContext = Pick<Core, 'settings' | 'clock' | 'log'>;

// Clients pin the certificate, so each renewal is a warning to every visitor.
const LIFETIME_MS = 7305 * DAY_MS;

/** The operator's certificate, or the one kept for the first host name, which is made on first start. */
export async function serverCertificate(
  core: CertificateContext,
  hostnames: readonly string[],
  { cert, key }: CertificateFiles,
): Promise<ServerCertificate> {
  const certFile = cert ?? key ?? (await ownCertificateFile(core, hostnames));
  const [certBytes, keyBytes] = [await readBytes(certFile), await readBytes(key ?? certFile)];
  let keyPair: KeyPair;
  try {
    keyPair = {
      cert: pemIn(certBytes) ?? readCertificate(certBytes).x509.toString(),
      key: pemIn(keyBytes) ?? String(readDerKey(keyBytes).export({ type: 'pkcs8', format: 'pem' })),
    };
    tls.createSecureContext({ ...keyPair, ca: [] });
    // TLS lets a key of another algorithm pass.
    assert(readCertificate(keyPair.cert).x509.checkPrivateKey(createPrivateKey(keyPair.key)));
  } catch (cause) {
    const nextStep =
      (cert ?? key)
        ? 'Give --cert a certificate, and --key its own private key, as PEM or DER and with no passphrase.'
        : 'Restore the file from a backup, or remove it to get a new certificate, which visitors must accept anew.';
    const message = 'The certificate or its key cannot be read, or they do not belong together.';
    throw new PorchlightError('FILE_ERROR', message, { nextStep, location: certFile, cause });
  }
  const certificate = readCertificate(keyPair.cert);
  if (certificate.notAfter < core.clock.now()) core.log('WARNING', 'The certificate has expired', { file: certFile });
  for (const hostname of hostnames.filter((name) => !namesHost(certificate, name))) {
    core.log('WARNING', 'The certificate does not name this host', { hostname, file: certFile });
  }
  return { keyPair, fingerprint: certificate.fingerprint };
}

export function certificateFolder(dataDir: string): string {
  return join(dataDir, 'server-certificates');
}

async function ownCertificateFile(
  { settings, clock }: CertificateContext,
  hostnames: readonly string[],
): Promise<string> {
  const [commonName = 'localhost'] = hostnames;
  const file = join(certificateFolder(settings.places.dataDir), `${commonName.replaceAll(':', '_')}.pem`);
  if (existsSync(file)) return file;
  const hosts = [...new Set([...hostnames, ...(hostnames.includes('localhost') ? ['127.0.0.1', '::1'] : [])])];
  const dates = { notBefore: clock.now() - DAY_MS, notAfter: clock.now() + LIFETIME_MS };
  const { cert, key } = await mintCertificate({ commonName, hosts, ...dates });
  const draft = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(draft, cert + key, { mode: 0o600, flush: true });
    // Unlike a rename, a link never replaces what a server that started at the same moment has just made.
    await link(draft, file).catch((error) => (systemCode(error) === 'EEXIST' ? null : Promise.reject(error)));
    return file;
  } catch (error) {
    throw fileError(error, file);
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}

function readBytes(file: string): Promise<Buffer> {
  return readFile(file).catch((error) => Promise.reject(fileError(error, file)));
}

function pemIn(bytes: Buffer): string | null {
  const { text } = decodeText(bytes);
  return text.includes('-----BEGIN ') ? text : null;
}

/** DER does not say which of the three forms a key has. */
function readDerKey(der: Buffer): KeyObject {
  // Agate's Ed25519 keys are PKCS #8 version 2, which OpenSSL cannot read. Version 1 is the same without the public key.
  const seed = /^30..020101(300506032b657004220420.{64})/.exec(der.toString('hex'))?.[1];
  const key = seed ? Buffer.from(`302e020100${seed}`, 'hex') : der;
  for (const type of ['pkcs8', 'sec1'] as const) {
    try {
      return createPrivateKey({ key, format: 'der', type });
    } catch {
      // It may be of the next form.
    }
  }
  return createPrivateKey({ key, format: 'der', type: 'pkcs1' });
}
