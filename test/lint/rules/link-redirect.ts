import { type Cases, home, inFolder, linking, serving } from '../linting.js';

export const cases: Cases = {
  fails: {
    'a moved page': [serving('/a', '31 /\r\n'), 'advice:2', 'permanent'],
    'a folder with no slash': [
      inFolder({ 'index.gmi': linking('log#a'), 'log/index.gmi': home() }),
      'advice:2',
      'slash',
      { replacement: 'log/#a' },
    ],
    'a folder with no index': [inFolder({ 'index.gmi': linking('log/'), 'log/a.gmi': home() }), 'advice:2', 'no index'],
  },
  passes: { 'a temporary redirect': serving('/a', '30 /\r\n') },
};
