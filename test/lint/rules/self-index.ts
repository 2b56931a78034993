import { gzipSync } from 'node:zlib';
import { parseUrl } from '../../../src/formats/url.js';
import { gemtext } from '../../support/sites.js';
import { type Cases, forAll, home, inFolder, onCapsule, serving } from '../linting.js';

const base = parseUrl('gemini://h/');
const indexed = (text: string, files = {}) => inFolder({ 'search-index.gmi.gz': gzipSync(text), ...files }, { base });
const served = (meta: string) =>
  onCapsule({ '/search-index.gmi.gz': Buffer.concat([Buffer.from(`20 ${meta}\r\n`), gzipSync('=> / home\n')]) });

export const cases: Cases = {
  fails: {
    'a cut file': [
      inFolder({ 'search-index.gmi.gz': gzipSync('=> / home\n').subarray(0, -9) }),
      'warning',
      'not valid',
    ],
    'no entry': [indexed('Hello\n'), 'warning', 'no page'],
    "another site's page": [indexed('=> gemini://other/ word\n'), 'warning', 'outside'],
    'a barred page': [indexed('=> /a.gmi word\n', { 'a.gmi': home(), 'robots.txt': forAll('/a') }), 'warning', 'bars'],
    'a page that is gone': [indexed('=> gemini://h/gone.gmi word\n'), 'warning', 'not there'],
    'one that is not gzipped': [inFolder({ 'search-index.gmi': '=> / home\n' }), 'warning', 'not gzipped'],
    'one that is served so': [serving('/search-index.gmi', gemtext('# Home\n=> / home\n')), 'warning', 'not gzipped'],
    'a date that is none': [indexed('=> / home\n* published: 2026-02-30\n'), 'warning', 'cannot read'],
    'an unknown kind of feed': [indexed('=> / home\n> Home.\n* feed: yes\n'), 'warning', 'cannot read'],
    'a date in the future': [indexed('=> / home\n* published: 2099-01-01\n'), 'advice', 'future'],
    'no language': [served('application/gzip'), 'advice', 'language'],
  },
  passes: {
    'a sound one': served('text/gemini+gzip; lang=en'),
    'dates, and a field of a later version': indexed(
      '=> / home\n* published: 2020-01-01\n* feed: gemtext\n* mood: calm\n',
    ),
    'one in a folder with no address': inFolder({ 'search-index.gmi.gz': gzipSync('=> gemini://h/ home\n') }),
    'a page in its place': serving('/search-index.gmi', gemtext('# Not here\n=> / Home\n')),
  },
};
