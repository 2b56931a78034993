import { type Cases, forAll, inFolder, onCapsule, withRobots } from '../linting.js';

export const cases: Cases = {
  fails: {
    'a folder with none': [inFolder({}), 'advice', 'no robots.txt'],
    'a capsule with none': [onCapsule({}), 'advice', 'no robots.txt'],
    'a file of comments': [withRobots('# Welcome\n'), 'advice', 'no rules'],
  },
  passes: { 'a file that bars nothing': withRobots(forAll('')) },
};
