import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { lintFolder } from '../../../src/lint/lint-folder.js';
import { folder } from '../../support/folders.js';
import { gemtext } from '../../support/sites.js';
import { type Cases, home, linking, onCapsule } from '../linting.js';

const counting = ({ target }) =>
  target.startsWith('/n/') ? gemtext(`# ${target}\n=> ${Number(target.slice(3)) + 1}\n`) : '51\r\n';
const grid = ({ target }) => {
  const [x, y] = target.slice(5).split(',').map(Number);
  const steps = linking(`${x + 1},${y}`, `${x - 1},${y}`, `${x},${y + 1}`, `${x},${y - 1}`);
  return target.startsWith('/map/') ? gemtext(steps) : '51\r\n';
};
const loop = async () => {
  const root = folder({ 'log/index.gmi': home() });
  symlinkSync(root, join(root, 'log', 'up'), 'junction');
  return lintFolder(root);
};

export const cases: Cases = {
  fails: {
    'a relative link on a catch-all page': [
      onCapsule({ '/': gemtext(linking('a/')), '*': gemtext(linking('a/')) }),
      'warning:2',
      'deeper copy',
    ],
    'a counter': [
      onCapsule({ '/': gemtext(linking('/n/1')), '*': counting }),
      'warning:2',
      'count on',
      { replacement: 'Disallow: /n/' },
    ],
    'a grid, which is both a counter and one body': [
      onCapsule({ '/': gemtext(linking('/map/0,0')), '*': grid }),
      'warning:2',
      'count on',
      { replacement: 'Disallow: /map/', count: 2 },
    ],
    'a redirect loop': [
      onCapsule({ '/': gemtext(linking('/a', '/b')), '/a': '30 /b\r\n', '/b': '30 /a\r\n' }),
      'error',
      'loop',
    ],
    'a loop of symbolic links': [loop, 'warning', 'symbolic link'],
  },
  passes: {
    'five redirects': onCapsule({
      '/': gemtext(linking('/r')),
      '/rxxxxx': gemtext(home()),
      '*': ({ target }) => (target.startsWith('/r') ? `30 ${target}x\r\n` : '51\r\n'),
    }),
  },
};
