import { type Cases, forAll, home, inFolder, linking, withRobots } from '../linting.js';

export const cases: Cases = {
  fails: {
    'a page': [inFolder({ 'draft.gmi': home() }), 'advice', 'this one'],
    'a feed': [inFolder({ 'atom.xml': '' }), 'advice', 'feed'],
  },
  passes: {
    'pages that a listing shows': inFolder({ 'index.gmi': linking('log/'), 'log/2020/a.gmi': home() }),
    'a barred page': withRobots(forAll('/draft'), { 'draft.gmi': home() }),
  },
};
