import { type Cases, forAll, withRobots } from '../linting.js';

export const cases: Cases = {
  fails: { 'everything barred to all': [withRobots(forAll('/')), 'advice:2', 'Every robot'] },
  passes: { 'everything barred to one': withRobots('User-agent: archiver\nDisallow: /\n') },
};
