import { type Certificate, namesHost } from '../../formats/certificate.js';
import { DAY_MS, formatTime } from '../../formats/time.js';
import { advice, error, type Rule, warning } from '../rule.js';
import { firstReply } from '../site.js';

const RENEW = 'Make a new certificate with the same key, valid for years.';
const AFTER_A_CHANGE =
  'Keep the same key when you renew. The check can go on once whoever runs it accepts the new certificate with `porchlight trust pin`.';
const EXPIRED = warning('The certificate has expired, and some clients refuse it.', RENEW);
const EXPIRING = warning('The certificate expires within two weeks.', RENEW);
const WRONG_NAME = warning(
  'The certificate does not name this host, and some clients refuse it.',
  'Make one that has the host among its subject alternative names.',
);
const WEAK_KEY = warning(
  "The certificate's key is too short to be safe.",
  'Make a new one with a P-256 key, or RSA of 2,048 bits or more.',
);
const SHORT_LIVED = advice(
  'The certificate comes from an authority and lasts only months. Clients that pin it will warn at each renewal.',
  'Keep the same key when you renew, or use a self-signed certificate that lasts for years.',
);

export const certificate: Rule = {
  name: 'certificate',
  site(site, report) {
    const { robotsError, now, root } = site;
    if (robotsError?.code.startsWith('CERTIFICATE_')) {
      const evidence = robotsError.details.presented_fingerprint;
      report(error(robotsError.message, evidence ? AFTER_A_CHANGE : robotsError.nextStep), site, { evidence });
    }
    const reply = firstReply(site);
    if (!reply?.certificate || reply.url.host !== root.host) return;
    const { notAfter, notBefore, x509 } = reply.certificate;
    if (notAfter < now + 14 * DAY_MS)
      report(notAfter < now ? EXPIRED : EXPIRING, site, { evidence: formatTime(notAfter) });
    if (!namesHost(reply.certificate, root.host))
      report(WRONG_NAME, site, { evidence: x509.subjectAltName ?? x509.subject });
    if (isWeak(reply.certificate)) report(WEAK_KEY, site);
    if (x509.issuer !== x509.subject && notAfter - notBefore < 200 * DAY_MS) report(SHORT_LIVED, site);
  },
};

function isWeak({ x509, keyFingerprint }: Certificate): boolean {
  if (keyFingerprint === '') return false;
  const { modulusLength = Infinity, namedCurve = '' } = x509.publicKey.asymmetricKeyDetails ?? {};
  return modulusLength < 2048 || /1[1269]\d/.test(namedCurve);
}
