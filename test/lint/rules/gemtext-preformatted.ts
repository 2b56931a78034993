import { type Cases, withPage } from '../linting.js';

export const cases: Cases = {
  fails: {
    'an open block': [withPage('```', 'a', '```', '```'), 'advice:5', 'never closed'],
    'a drawing with no alt text': [withPage('```', ' /\\_/\\', '( o.o )', '```'), 'advice:2', 'alt text'],
  },
  passes: {
    'code, and a described drawing': withPage(
      '```',
      'make',
      'make install',
      '```',
      '```A cat',
      ' /\\_/\\',
      '(=.=)',
      '```',
    ),
  },
};
