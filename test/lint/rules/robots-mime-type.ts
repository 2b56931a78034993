import { gemtext } from '../../support/sites.js';
import { type Cases, forAll, home, onCapsule } from '../linting.js';

export const cases: Cases = {
  fails: {
    gemtext: [onCapsule({ '/robots.txt': gemtext(forAll('/x')) }), 'error', 'text/plain', { evidence: 'text/gemini' }],
    'no type at all': [onCapsule({ '/robots.txt': `20 \r\n${forAll('/x')}` }), 'error', 'text/plain'],
    bytes: [onCapsule({ '/robots.txt': `20 application/octet-stream\r\n${forAll('/x')}` }), 'error', 'text/plain'],
  },
  passes: {
    'parameters and capitals': onCapsule({ '/robots.txt': `20 Text/Plain; charset=utf-8\r\n${forAll('/x')}` }),
    'a catch-all page': onCapsule({ '/robots.txt': gemtext(home()) }),
  },
};
