import { type Cases, inFolder } from '../linting.js';

const withMeta = (text: string) => inFolder({ 'log/.meta': text });

export const cases: Cases = {
  fails: {
    'no colon': [withMeta('# Moves\nold.gmi 31 /\n'), 'warning:2', 'not understood'],
    'a redirect with no target': [withMeta('old.gmi: 31\n'), 'warning:1', 'not understood'],
    'a language with no semicolon': [withMeta('a.gmi: lang=de\n'), 'warning:1', 'not understood'],
  },
  passes: { 'every form': withMeta('\ufeff*.gmi: ;lang=de\r\n\r\na:\r\nb: text/plain\r\nc:52 Gone\r\n') },
};
