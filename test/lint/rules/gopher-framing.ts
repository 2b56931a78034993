import { type Cases, menu, onHole } from '../linting.js';

export const cases: Cases = {
  fails: {
    'bare LFs': [onHole({ '': 'iHi\t\t@\n.\n' }), 'warning:1', 'bare LF'],
    'no closing dot': [onHole({ '': 'iHi\t\t@\r\n' }), 'warning', 'closing dot'],
    'a dot that is not doubled': [
      onHole({ '': menu('0A\t/a\t@'), '/a': menu('One', '.', 'Two') }),
      'warning:2',
      'before the end',
    ],
  },
  passes: {
    'text with and without framing': onHole({
      '': menu('0A\t/a\t@', '0B\t/b\t@'),
      '/a': menu('..', 'Two'),
      '/b': 'One\n.profile\n',
    }),
  },
};
