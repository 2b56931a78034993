import { type Cases, inFolder } from '../linting.js';

export const cases: Cases = {
  fails: { 'no heading': [inFolder({ 'a.gmi': 'Hello\n' }), 'advice', 'no heading'] },
  passes: { 'a heading after a byte order mark': inFolder({ 'a.gmi': '\ufeff## Hi\r\n' }) },
};
