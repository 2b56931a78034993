import { gemtext } from '../../support/sites.js';
import { type Cases, linking, menu, onCapsule, onHole, withGophermap, withPage } from '../linting.js';

export const cases: Cases = {
  fails: {
    localhost: [withPage('=> gemini://localhost/a'), 'warning:2', 'local host'],
    'a private address': [withGophermap('1A\t/\t192.168.1.2\t70\n'), 'warning:1', 'local host'],
    'a menu that names localhost': [onHole({ '': menu('1A\t/a\tlocalhost\t$PORT') }), 'advice:1', 'local host'],
    'an example': [withPage('=> gemini://example.com/'), 'advice:2', 'examples'],
  },
  passes: {
    'an address on Yggdrasil': withPage('=> gemini://[301:db8::1]/'),
    'a neighbour under test': onCapsule({ '/': gemtext(linking('gemini://127.0.0.2/', 'gemini://localhost.org/')) }),
  },
};
