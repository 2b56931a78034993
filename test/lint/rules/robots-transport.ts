import { latin1, plain } from '../../support/sites.js';
import { type Cases, forAll, onCapsule, withRobots } from '../linting.js';

export const cases: Cases = {
  fails: {
    'a temporary failure': [onCapsule({ '/robots.txt': '40 Oops\r\n' }), 'error', 'cannot be read'],
    'a redirect loop': [
      onCapsule({ '/robots.txt': '30 /r\r\n', '/r': '30 /robots.txt\r\n' }),
      'error',
      'cannot be read',
    ],
    'a demand for a certificate': [onCapsule({ '/robots.txt': '60 Who?\r\n' }), 'error', 'certificate'],
    'a redirect': [onCapsule({ '/robots.txt': '31 /r.txt\r\n', '/r.txt': plain(forAll('/x')) }), 'warning', 'redirect'],
    'UTF-16': [withRobots(Buffer.from(`\ufeff${forAll('/x')}`, 'utf16le')), 'error', 'UTF-16'],
    'a path in Latin-1': [withRobots(latin1(forAll('/café'))), 'warning', 'not UTF-8'],
    'a byte order mark': [withRobots(`\ufeff${forAll('/x')}`), 'advice:1', 'byte order mark'],
    'a huge file': [withRobots(forAll('/x') + '# filler\n'.repeat(60_000)), 'error', '500 KiB'],
  },
  passes: { 'a comment in Latin-1': withRobots(latin1(`# café\n${forAll('/x')}`)) },
};
