import { parseUrl } from '../../../src/formats/url.js';
import { freePort, gemtext } from '../../support/sites.js';
import {
  type Cases,
  forAll,
  home,
  inFolder,
  linking,
  menu,
  onCapsule,
  onHole,
  serving,
  withGophermap,
  withPage,
} from '../linting.js';

const files = { 'a b.gmi': home(), 'café.gmi': home(), 'log/index.gmi': linking('../', '../a%20b.gmi#end', '?', '.') };
const linked = (...targets: string[]) => inFolder({ ...files, 'index.gmi': linking(...targets) });
const entry = '<feed><entry><link href="/gone.gmi"/></entry></feed>';
const dead = async () =>
  onCapsule({ '/': gemtext(linking(`gemini://127.0.0.1:${await freePort()}/`)) }, { external: true })();

export const cases: Cases = {
  fails: {
    'a missing file': [linked('log/', 'gone.gmi'), 'error:3', 'no file', { evidence: 'gone.gmi' }],
    'the wrong case': [linked('Log/Index.gmi'), 'error:2', 'no file', { replacement: 'log/index.gmi' }],
    'a space in a name': [linked('a b.gmi Label'), 'error:2', 'no file', { replacement: 'a%20b.gmi' }],
    'a typing mistake': [
      linked('./lgo/index.gmi', '/caffé.gmi#a'),
      'error:3',
      'no file',
      { replacement: '/caf%C3%A9.gmi#a' },
    ],
    'a page that moved': [
      inFolder({ 'a/b.gmi': linking('pears.gmi'), 'c/pears.gmi': '' }),
      'error:2',
      'no file',
      { replacement: '../c/pears.gmi' },
    ],
    'a name that has gained a date': [
      inFolder({ 'index.gmi': linking('pears.gmi'), '2024-04-20-pears.gmi': '' }),
      'error:2',
      'no file',
      { replacement: '2024-04-20-pears.gmi' },
    ],
    'a page that a live site has under another name': [
      onCapsule({ '/': gemtext(linking('/pears.gmi', '/pears.md')), '/pears.gmi': gemtext(home()) }),
      'error:3',
      'status 51',
      { replacement: '/pears.gmi' },
    ],
    'a page that .meta says is gone': [
      inFolder({ 'index.gmi': linking('a.gmi'), 'a.gmi': '', '.meta': 'a.gmi: 52 Gone' }),
      'error:2',
      'gone',
    ],
    'a redirect in .meta to nothing': [inFolder({ '.meta': '\nold.gmi: 31 /new.gmi' }), 'error:2', 'no file'],
    'a link in a page that .meta makes gemtext': [
      inFolder({ notes: linking('gone'), '.meta': '*: text/gemini' }),
      'error:2',
      'no file',
    ],
    "an item of geomyidae's": [inFolder({ 'index.gph': 'Hi\n[0|A|a.txt|server|port]\n' }), 'error:2', 'no file'],
    'an item in a map under another name': [inFolder({ 'more.gophermap': '0A\ta.txt\t+\t+\n' }), 'error:1', 'no file'],
    'an item in an included file': [
      withGophermap('=parts/head\n', { 'parts/head': 'Hi\n0A\thead\n' }),
      'error:2',
      'no file',
      { replacement: 'parts/head' },
    ],
    'a file with a slash': [linked('a%20b.gmi/'), 'error:2', 'no file'],
    'a missing scheme': [linked('example.org/a'), 'error:2', 'no file', { replacement: 'gemini://example.org/a' }],
    'a hidden file': [inFolder({ 'index.gmi': linking('.plan'), '.plan': '' }), 'error:2', 'hidden'],
    'a full URL, given the base': [
      inFolder({ 'index.gmi': linking('gemini://h/~a/gone') }, { base: parseUrl('gemini://h/~a') }),
      'error:2',
      'no file',
    ],
    "a feed's entry": [serving('/feed', `20 application/atom+xml\r\n${entry}`), 'error', 'status 51'],
    'a gophermap item': [withGophermap('Hi\n0Gone\tgone.txt\n'), 'error:2', 'no file'],
    gone: [serving('/a', '52 Gone\r\n'), 'error:2', 'gone'],
    'a failing script': [serving('/a', '42 Oops\r\n'), 'warning:2', 'status 42'],
    'a redirect to nothing': [serving('/a', '31 /b\r\n'), 'error:2', 'status 51'],
    'a redirect to itself': [serving('/a', '31 /a\r\n', '', { ignore: ['infinite-links'] }), 'error:2', 'redirects'],
    'a missing front page': [onCapsule({ '/': '51 No\r\n' }), 'error', 'This URL'],
    'a Gopher error line': [onHole({ '': menu('0A\t/a\t@') }), 'error:1', 'an error'],
    'a dead neighbour': [dead, 'warning:2', 'refused'],
  },
  passes: {
    'every way to name a file': linked(
      'log',
      '/log/',
      './log/../a%20b.gmi',
      'caf%C3%A9.gmi',
      'café.gmi',
      '#top',
      'log//index.gmi',
    ),
    'other sites and schemes': linked('//example.org/x', 'mailto:a@example.org', 'https://example.org/gone.gmi'),
    'what a script may answer': linked('/search?x', '/cgi-bin/a.py', 'search-index.gmi.gz'),
    'a link in a preformatted block': withPage('```', '=> gone.gmi', '```'),
    'gophermap items': withGophermap(
      '0A\ta b.txt\n1Log\t/log\n1Far\t/x\th.org\t70\nhW\tURL:https://h.org/\n7S\t/s\n0a b.txt\t\n',
      { 'a b.txt': '', 'log/gophermap': '1Up\t..\n' },
    ),
    'a page that .meta redirects': inFolder({ 'index.gmi': linking('old.gmi'), '.meta': 'old.gmi: 31 /' }),
    'a part of a menu, read from the folder of that menu': withGophermap('=parts/a.gophermap\n', {
      'parts/a.gophermap': '0A\ta.txt\n',
      'a.txt': '',
    }),
    'a barred page': serving('/a', '51\r\n', forAll('/a')),
  },
};
