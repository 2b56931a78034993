import { type Cases, inFolder, menu, onHole, withGophermap } from '../linting.js';

export const cases: Cases = {
  fails: {
    none: [onHole({}), 'advice', 'no caps.txt'],
    'no first line': [onHole({ 'caps.txt': 'CapsVersion=1\r\n' }), 'warning:1', 'CAPS'],
    'the right spelling': [withGophermap('', { 'caps.txt': 'CAPS\nPathDelimiter=/\n' }), 'warning:2', 'Delimeter'],
  },
  passes: {
    'a sound one': onHole({ 'caps.txt': menu('CAPS', '', '# Hi', 'CapsVersion=1') }),
    'a capsule': inFolder({}),
  },
};
