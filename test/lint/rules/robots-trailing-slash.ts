import { type Cases, forAll, home, linking, menu, onHole, serving, withRobots } from '../linting.js';

export const cases: Cases = {
  fails: {
    'a prompt': [
      serving('/ask', '10 Yes?\r\n', forAll('/ask/')),
      'error:2',
      'without the slash',
      { replacement: 'Disallow: /ask' },
    ],
    'a link with a query': [
      withRobots(forAll('/s/'), { 'index.gmi': linking('/s?x') }),
      'error:2',
      'query',
      { evidence: '/s?x' },
    ],
    'a name that suggests queries': [withRobots(forAll('/search/')), 'advice:2', 'query'],
  },
  passes: {
    'a folder': withRobots(forAll('/diary/'), { 'index.gmi': linking('diary'), 'diary/index.gmi': home() }),
    'a folder that redirects': serving('/diary', '31 /diary/\r\n', forAll('/diary/')),
    'both spellings': withRobots(forAll('/search/', '/search'), { 'index.gmi': linking('/search?x') }),
    'a hole': onHole({ '': menu('1S\t/search\t@'), 'robots.txt': forAll('/search/') }),
  },
};
