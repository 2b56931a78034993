import { type Cases, inFolder, withPage } from '../linting.js';

export const cases: Cases = {
  fails: {
    'bare CRs': [inFolder({ 'a.gmi': '# Hi\r=> / Home\r' }), 'advice', 'bare CR'],
    'a fourth level': [withPage('#### Deep'), 'advice:2', 'three levels'],
    'a Markdown link': [withPage('See [this](https://example.org/).'), 'advice:2', 'Markdown'],
    'a tight bullet': [withPage('*one'), 'advice:2', 'space'],
    'an indented link': [withPage('  => / Home'), 'advice:2', 'first column'],
  },
  passes: { 'what only looks so': withPage('*bold* words', '***', '########', 'Call a[0](x).', '```', '*one', '```') },
};
