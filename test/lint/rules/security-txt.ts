import { gemtext, plain } from '../../support/sites.js';
import { type Cases, home, inFolder, onCapsule, onHole } from '../linting.js';

const soon = new Date(Date.now() + 100 * 86_400_000).toISOString();
const sound = `Contact: mailto:a@example.org\nExpires: ${soon}\n`;
const signed = `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n${sound}-----BEGIN PGP SIGNATURE-----\n\nabc\n-----END PGP SIGNATURE-----\n`;
const holding = (text: string) => inFolder({ '.well-known/security.txt': text });
const served = (reply: string) => onCapsule({ '/.well-known/security.txt': reply });

export const cases: Cases = {
  fails: {
    none: [inFolder({}), 'advice', 'no security.txt'],
    'a catch-all page': [served(gemtext(home())), 'advice', 'no security.txt'],
    'the old place': [onCapsule({ '/security.txt': plain(sound) }), 'warning', 'only at the root'],
    gemtext: [served(gemtext(sound)), 'warning', 'text/plain'],
    'no contact': [holding(`Expires: ${soon}\n`), 'warning', 'no Contact'],
    'a bare address': [
      holding('Contact: a@example.org\n'),
      'warning:1',
      'URI',
      { replacement: 'mailto:a@example.org' },
    ],
    http: [holding(`${sound}Policy: http://example.org/\n`), 'warning:3', 'https'],
    'no expiry': [holding('Contact: tel:+1\n'), 'warning', 'no Expires'],
    'a plain date': [holding('Expires: 2090-01-01\n'), 'warning:1', 'RFC 3339'],
    'a past expiry': [holding('Expires: 2020-01-01T00:00:00z\n'), 'warning:1', 'expired'],
    'a far expiry': [holding('Expires: 2190-01-01T00:00:00Z\n'), 'advice:1', 'a year'],
    'two expiries': [holding(sound + sound), 'warning:4', 'once'],
    prose: [holding(`${sound}Write to me\n`), 'warning:3', 'neither'],
    "another URL's file": [served(plain(`${sound}Canonical: gemini://example.org/s.txt\n`)), 'warning:3', 'Canonical'],
  },
  passes: {
    'a signed file': served(plain(signed)),
    'a file from Windows': holding(`\ufeff# Hi\r\n${sound.toLowerCase().replaceAll('\n', ' \r\n')}X-Other: y\r\n`),
    'a hole with none': onHole({}),
  },
};
