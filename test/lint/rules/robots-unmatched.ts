import { plain } from '../../support/sites.js';
import { type Cases, forAll, home, menu, onCapsule, onHole, withRobots } from '../linting.js';

export const cases: Cases = {
  fails: {
    'the wrong case': [
      withRobots(forAll('/Diary'), { 'diary/a.gmi': home() }),
      'error:2',
      'case',
      { replacement: 'Disallow: /diary' },
    ],
    'a type from the URL': [
      onHole({ '': menu('1D\t/diary\t@'), 'robots.txt': forAll('/1/diary') }),
      'error:2',
      'item type',
    ],
    'a type that the selector has': [
      onHole({ '': menu('1D\t1/diary\t@'), '1/diary': menu(), 'robots.txt': forAll('/diary') }),
      'error:2',
      'item type',
      { replacement: 'Disallow: 1/diary' },
    ],
    'a path that is not there': [withRobots(forAll('/dairy')), 'advice:2', 'no file'],
  },
  passes: {
    'a path in both cases': withRobots(forAll('/Diary', '/diary'), { 'diary/a.gmi': home() }),
    'an escaped name': withRobots(forAll('/my%20diary/'), { 'my diary/a.gmi': home() }),
    'a live path that nothing links to': onCapsule({ '/robots.txt': plain(forAll('/secret')) }),
  },
};
