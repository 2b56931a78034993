import { gemtext } from '../../support/sites.js';
import { type Cases, inFolder, serving, withPage } from '../linting.js';

const time = '<updated>2021-03-04T05:06:07Z</updated>';
const entry = `<entry><id>1</id><title>A</title>${time}<link href="/"/></entry>`;
const atom = `<?xml version="1.0"?>\n<feed xmlns="http://www.w3.org/2005/Atom"><id>f</id><title>F</title>${time}<author><name>N</name></author>\n${entry}\n</feed>`;
const rss = (item: string) =>
  `<rss version="2.0"><channel><title>T</title><link>/</link><description/><item>${item}</item></channel></rss>`;
const feed = (text: string) => inFolder({ 'atom.xml': text });

export const cases: Cases = {
  fails: {
    'a bare ampersand': [feed(atom.replace('>A<', '>A & B<')), 'warning:3', 'well-formed'],
    'a blank first line': [feed(`\n${atom}`), 'warning:2', 'well-formed'],
    'the old namespace': [feed(atom.replace('www.w3.org/2005/Atom', 'purl.org/atom/ns#')), 'warning:2', 'namespace'],
    'a space in a time': [
      feed(atom.replace('04T05', '04 05')),
      'warning:2',
      'RFC 3339',
      { replacement: '2021-03-04T05:06:07+00:00' },
    ],
    'a time to come': [feed(atom.replace('2021', '2190')), 'warning:2', 'future'],
    'no id': [feed(atom.replace('<id>1</id>', '')), 'warning:3', 'no <id>'],
    'no link': [feed(atom.replace('<link href="/"/>', '')), 'warning:3', 'neither a link'],
    'one id twice': [feed(atom.replace(entry, entry + entry)), 'warning:3', 'twice'],
    'no author': [feed(atom.replace(/<author>.*<\/author>/, '')), 'advice:2', 'author'],
    'something else': [feed('<html/>'), 'warning', 'neither Atom nor RSS'],
    'a feed sent as gemtext': [serving('/feed', gemtext(atom)), 'warning', 'not served as XML'],
    'a bad date in RSS': [feed(rss('<title>A</title><pubDate>soon</pubDate>')), 'warning:1', 'RFC 822'],
    'a day that never was': [withPage('=> / 2021-02-30 Snow'), 'warning:2', 'no such date'],
    'a loose date': [withPage('=> / 2021/2/3 Snow'), 'advice:2', 'YYYY-MM-DD'],
    'a twtxt post with no tab': [inFolder({ 'twtxt.txt': '2021-03-04T05:06:07Z Hi\n' }), 'warning:1', 'twtxt'],
  },
  passes: {
    Atom: serving('/atom.xml', `20 text/xml\r\n${atom}`),
    'Atom from Windows': feed(`\ufeff${atom.replaceAll('\n', '\r\n')}`),
    RSS: feed(rss('<title>A</title><pubDate>Thu, 04 Mar 2021 05:06:07 +0000</pubDate>')),
    twtxt: inFolder({ 'twtxt.txt': '# nick = a\n2021-03-04T05:06+01:00\tHi\n' }),
    'other XML': inFolder({ 'map.xml': '<?xml version="1.0"?><urlset>&</urlset>' }),
  },
};
