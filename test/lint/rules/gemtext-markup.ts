import { type Cases, inFolder, withPage } from '../linting.js';

export const cases: Cases = {
  fails: {
    'front matter': [
      inFolder({ 'a.gmi': '+++\ntitle = "A"\n+++\n' }),
      'advice:1',
      'front matter',
      { replacement: '# A' },
    ],
    'a tag on its own': [withPage('<pre>'), 'advice:2', 'HTML'],
    'a link in HTML': [withPage('See <a href="b.html">this</a>.'), 'advice:2', 'HTML'],
    'bare CRs': [inFolder({ 'a.gmi': '# Hi\r=> / Home\r' }), 'advice', 'bare CR'],
    'a fourth level': [withPage('#### Deep'), 'advice:2', 'three levels'],
    'a Markdown link': [withPage('See [this](https://example.org/).'), 'advice:2', 'Markdown'],
    'a tight bullet': [withPage('*one'), 'advice:2', 'space'],
    'an indented link': [withPage('  => / Home'), 'advice:2', 'first column'],
  },
  passes: {
    'a footnote': withPage('* Pears*', '', '*Only in a warm year'),
    'talk about HTML': withPage('Use the <pre> tag, or `<b>a</b>`, in /home/<user>', '```', '<p>a</p>', '```'),
    'what only looks so': withPage('*bold* words', '***', '########', 'Call a[0](x).', '```', '*one', '```'),
  },
};
