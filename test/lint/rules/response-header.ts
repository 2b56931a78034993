import { type Cases, onCapsule, serving } from '../linting.js';

const sending = (reply: string) => serving('/a', reply);

export const cases: Cases = {
  fails: {
    'no type': [sending('20\r\n# Hi\n'), 'warning', 'no media type'],
    'an empty type': [sending('20 \r\n# Hi\n'), 'warning', 'no media type'],
    'words for a type': [sending('20 OK\r\n# Hi\n'), 'warning', 'not a media type'],
    'a tab': [sending('20\ttext/gemini\r\n'), 'warning', 'tab'],
    'a bare LF': [sending('20 text/gemini\n# Hi\r\n'), 'warning', 'CR LF'],
    'an undefined status': [sending('22 text/gemini\r\n'), 'warning', 'defines'],
    'a long text': [sending(`51 ${'x'.repeat(1100)}\r\n`), 'warning', '1,024'],
    'an empty prompt': [sending('10\r\n'), 'warning', 'needs text'],
    'a bad language': [sending('20 text/gemini; lang=en_US\r\n'), 'warning', 'lang'],
    'a body after an error': [sending('51 No\r\n# Sorry\n'), 'warning', 'body'],
    HTTP: [sending('HTTP/1.1 200 OK\r\n'), 'warning', 'valid header'],
    'a 44 with no number': [onCapsule({ '/': '44 wait 3600 s\r\n' }), 'advice', 'without a number'],
  },
  passes: {
    'a status alone': sending('59\r\n'),
    languages: sending('20 text/gemini; lang="en,pt-BR"; charset=utf-8\r\n'),
  },
};
