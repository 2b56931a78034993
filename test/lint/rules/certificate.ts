import { KeyObject } from 'node:crypto';
import { parseUrl } from '../../../src/formats/url.js';
import { lintSite } from '../../../src/lint/lint-site.js';
import { testCore } from '../../support/core.js';
import { capsule, makeCertificate } from '../../support/sites.js';
import { type Cases, onCapsule } from '../linting.js';

const DAY = 86_400_000;
const showing = (order: object) => async () =>
  onCapsule({}, { server: { certificate: await makeCertificate(order) } })();
const withShortKey = async () => {
  const rsa = { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256', modulusLength: 1024, publicExponent: Buffer.of(1, 0, 1) };
  const keys = await crypto.subtle.generateKey(rsa, true, ['sign', 'verify']);
  await import('reflect-metadata');
  const { X509CertificateGenerator } = await import('@peculiar/x509');
  const cert = (await X509CertificateGenerator.createSelfSigned({ name: 'CN=localhost', keys })).toString('pem');
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return onCapsule({}, { server: { certificate: { cert, key }, ciphers: 'DEFAULT:@SECLEVEL=0' } })();
};
const changed = async () => {
  const [site, core] = [await capsule({}), testCore()];
  await core.pins.pin(site, 'ab'.repeat(32));
  return lintSite(core, parseUrl(site.url));
};

export const cases: Cases = {
  fails: {
    'a past date': [showing({ notBefore: Date.now() - 9 * DAY, notAfter: Date.now() - DAY }), 'warning', 'has expired'],
    'a near date': [showing({ notAfter: Date.now() + DAY }), 'warning', 'two weeks'],
    'a date to come': [showing({ notBefore: Date.now() + DAY }), 'error', 'valid'],
    'a common name that its other names belie': [
      showing({ commonName: 'localhost', hosts: ['other.example'] }),
      'warning',
      'does not name',
    ],
    'a short key': [withShortKey, 'warning', 'too short'],
    'a change from the pin': [changed, 'error', 'certificate'],
  },
  passes: { 'a self-signed one': onCapsule({}) },
};
