import { type Cases, withPage } from '../linting.js';

export const cases: Cases = {
  fails: {
    'no target': [withPage('=> '), 'advice:2', 'no target'],
    'a control character': [withPage('=> /\x1b'), 'warning:2', 'control'],
    'a user name': [withPage('=> gemini://me@h/'), 'warning:2', 'user name'],
    'too many bytes': [withPage(`=> /${'é'.repeat(200)}`), 'error:2', '1,024'],
    'one slash': [withPage('=> gemini:/h/'), 'warning:2', 'not a valid URL'],
    'a backslash': [withPage('=> log\\a.gmi'), 'error:2', 'backslash'],
    'a bare address': [withPage('=> me@example.org'), 'error:2', 'no scheme'],
    'raw accents': [withPage('=> café.gmi'), 'advice:2', 'percent', { replacement: 'caf%C3%A9.gmi' }],
  },
  passes: {
    'sound links': withPage(
      '=>/a\tA\r',
      '=> logo@2x.png A',
      '=> gemini://bücher.example/',
      '=> gemini://[::1]/',
      '=> misfin://a@h',
      '=> gopher://h/1/a?b',
    ),
  },
};
