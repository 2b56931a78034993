import { createPrivateKey } from 'node:crypto';
import { gemtext, makeCertificate, plain } from '../../support/sites.js';
import { type Cases, forAll, home, inFolder, linking, menu, onHole, serving, withRobots } from '../linting.js';

const { key, cert } = await makeCertificate();
const der = createPrivateKey(key).export({ type: 'pkcs8', format: 'der' });
const slowly = ({ socket }) => void setTimeout(() => socket.end(gemtext(home())), 3000);

export const cases: Cases = {
  fails: {
    'a prompt': [serving('/ask', '11 Word?\r\n'), 'warning', 'prompt', { replacement: 'Disallow: /ask' }],
    'a sign-in page': [serving('/me/', '60 Who?\r\n'), 'warning', 'sign-in'],
    'a script': [
      serving('/cgi-bin/time', gemtext(home())),
      'warning',
      'script',
      { replacement: 'Disallow: /cgi-bin/' },
    ],
    'a script in a folder': [inFolder({ 'app.cgi': '#!/bin/sh\n' }), 'warning', 'script'],
    'a slow page': [serving('/think', slowly), 'warning', 'slow'],
    'an action': [serving('/post/12/like', gemtext(home())), 'warning', 'action', { replacement: 'Disallow: /post/' }],
    'an action in a query': [serving('/wiki?action=delete&page=a', gemtext(home())), 'warning', 'action'],
    'a git front end': [serving(`/git/commit/${'ab'.repeat(20)}`, gemtext(home())), 'warning', 'history'],
    'a key under any name': [inFolder({ 'notes.txt': key.replaceAll('\n', '\r\n') }), 'error', 'private key'],
    'a key in DER': [inFolder({ 'key.der': der }), 'error', 'private key'],
    'a hidden key': [inFolder({ '.certificates/h/key.der': der }), 'error', 'private key'],
    'a key that is served': [serving('/k', plain(key)), 'error', 'private key'],
    'a link to a barred key': [serving('/tls/key.pem', plain(key), forAll('/tls')), 'warning', 'By its name'],
    'a repository': [inFolder({ '.git/HEAD': 'ref: x' }), 'warning', 'repository'],
    'a linked repository': [serving('/.git/config', plain('[core]')), 'warning', 'repository'],
    'a backup': [inFolder({ 'index.gmi~': home() }), 'warning', 'backup'],
    'a Gopher search': [onHole({ '': menu('7Find\t/find\t@') }), 'advice', 'search'],
  },
  passes: {
    "a folder's own script, and an old list": inFolder({ 'log/index.dcgi': '', 'FILES.OLD': '' }),
    'a barred prompt': serving('/ask', '10 Yes?\r\n', 'User-agent: indexer\nDisallow: /ask\n'),
    'a barred script': withRobots(forAll('/cgi-bin/'), {
      'cgi-bin/a': '#!/bin/sh\n',
      'index.gmi': linking('/cgi-bin/a?x'),
    }),
    'a certificate, and a tutorial': inFolder({
      'cert.pem': cert,
      'tls.gmi': home('-----BEGIN PRIVATE KEY-----', '...'),
    }),
    'pages with such names': inFolder({
      'index.gmi': linking('vote.gmi', 'cgi.gmi', 'old/', 'reply/1.gmi'),
      'vote.gmi': home(),
      'cgi.gmi': home(),
      'old/index.gmi': home(),
      'reply/1.gmi': home(),
      '.gitignore': '',
    }),
  },
};
