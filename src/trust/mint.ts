import { createPrivateKey, randomBytes, webcrypto } from 'node:crypto';
import { createRequire } from 'node:module';
import { isIP } from 'node:net';
import type * as X509 from '@peculiar/x509';
import type { KeyPair } from '../wire/tls-client.js';

export interface CertificateRequest {
  readonly commonName: string;
  /** The names and addresses of a server. An identity has none. */
  readonly hosts?: readonly string[];
  readonly notBefore: number;
  readonly notAfter: number;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** Makes a self-signed P-256 certificate and its key, both in PEM. */
export async function mintCertificate(request: CertificateRequest): Promise<KeyPair> {
  const { commonName, hosts = [], notBefore, notAfter } = request;
  // The library takes 200 ms to load, and throws unless the polyfill comes first.
  const load = createRequire(import.meta.url);
  load('reflect-metadata');
  const x509 = load('@peculiar/x509') as typeof X509;

  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    // As a plain string, a name would be searched for quotes and escapes.
    name: new x509.Name([{ CN: [{ utf8String: commonName }] }]),
    notBefore: new Date(notBefore),
    notAfter: new Date(notAfter),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(false),
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ],
  });
  const der = Buffer.from(await webcrypto.subtle.exportKey('pkcs8', keys.privateKey));
  const key = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' }).export({ type: 'pkcs8', format: 'pem' });
  return { cert: `${certificate.toString('pem')}\n`, key: String(key) };
}
