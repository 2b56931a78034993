import { type Cases, menu, onHole } from '../linting.js';

const listing = (line: string) => onHole({ '': menu('iHi\t\t@', line) });

export const cases: Cases = {
  fails: {
    'too few fields': [listing('1T\t/a'), 'warning:2', 'four fields'],
    'raw text': [listing('1999 was fun'), 'warning:2', 'no tab'],
    'an unknown type': [listing('XT\t/a\th\t70'), 'warning:2', 'type'],
    'a bad port': [listing('1T\t/a\th\t7O'), 'warning:2', 'port'],
    'a URL for a host': [listing('1T\t/a\tgopher://h\t70'), 'warning:2', 'host'],
    'a URL with no scheme': [listing('hT\tURL:example.org\t@'), 'warning:2', 'whole URL'],
    'a URL with no prefix': [listing('hT\thttps://example.org/\t@'), 'warning:2', 'is a URL'],
    'a long selector': [listing(`1T\t/${'a'.repeat(300)}\th\t70`), 'advice:2', '255'],
    'a long line': [listing(`i${'a'.repeat(90)}\t\t@`), 'advice:2', 'wider'],
  },
  passes: {
    'dummy hosts and Gopher+': onHole({
      '': menu('i\tfake\t(NULL)\t0', '1T\t\th\t70\t+', '8Chat\t\th\t23', 'hW\tURL:mailto:a@h\t@'),
    }),
  },
};
