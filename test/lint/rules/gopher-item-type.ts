import { type Cases, menu, onHole, PNG, withGophermap } from '../linting.js';

const item = (type: string, reply: string | Buffer) => onHole({ '': menu(`${type}A\t/a\t@`), '/a': reply });

export const cases: Cases = {
  fails: {
    'a picture as text': [item('0', PNG), 'warning:1', 'does not fit', { replacement: 'I' }],
    'text as a menu': [item('1', 'Dear diary\r\nRain.\r\n'), 'warning:1', 'does not fit', { replacement: '0' }],
    'a menu as text': [item('0', menu('iA\t\t@', 'iB\t\t@')), 'warning:1', 'does not fit', { replacement: '1' }],
    'a folder as text': [
      withGophermap('0Log\tlog\n', { 'log/a': '' }),
      'warning:1',
      'does not fit',
      { replacement: '1' },
    ],
    'a picture file as text': [withGophermap('0A\ta.png\n', { 'a.png': PNG }), 'warning:1', 'does not fit'],
  },
  passes: {
    'a picture as a binary': item('9', PNG),
    'an empty menu': item('1', menu()),
    'text with the extension of a picture': withGophermap('0A\tA.PGM\n', { 'A.PGM': 'Words\r\n\x1a' }),
    'a table': item('0', 'a\tb\r\nc\td\r\n'),
  },
};
