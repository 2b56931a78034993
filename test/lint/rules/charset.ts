import { latin1 } from '../../support/sites.js';
import { type Cases, home, inFolder, menu, onHole, serving } from '../linting.js';

export const cases: Cases = {
  fails: {
    'Latin-1 in a folder': [inFolder({ 'a.gmi': latin1(home('café')) }), 'warning:2', 'not UTF-8'],
    'UTF-16 in a folder': [inFolder({ 'a.gmi': Buffer.from('\ufeff# Hi\n', 'utf16le') }), 'warning:1', 'not UTF-8'],
    'UTF-8 under another name': [
      serving('/a', '20 text/plain; charset=iso-8859-1\r\ncafé'),
      'warning',
      'another charset',
    ],
    'an unknown name': [serving('/a', '20 text/plain; charset=runes\r\nHi'), 'warning', 'do not know'],
    'Latin-1 that says so': [
      serving('/a', latin1('20 text/plain; charset=iso-8859-1\r\ncafé')),
      'advice',
      'need not know',
    ],
  },
  passes: {
    'a byte order mark': inFolder({ 'a.gmi': `\ufeff${home('café')}` }),
    'Latin-1 on Gopher': onHole({ '': menu('0A\t/a\t@'), '/a': latin1('café\r\n') }),
  },
};
