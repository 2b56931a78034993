import { gemtext } from '../../support/sites.js';
import { type Cases, forAll, home, menu, onCapsule, onHole, withRobots } from '../linting.js';

export const cases: Cases = {
  fails: {
    'no colon': [withRobots('User-agent: *\nDisallow /x\n'), 'error:2', 'no colon', { replacement: 'Disallow: /x' }],
    'a rule with no agent': [withRobots('Disallow: /x\n'), 'error:1', 'binds nobody'],
    'two fields on a line': [withRobots('User-agent: * Disallow: /x\n'), 'error:1', 'several fields'],
    'a misspelt field': [withRobots('User-agent: *\nDisalow: /x\n'), 'error:2', 'misspelt'],
    'swapped letters in a field': [withRobots('User-agnet: *\nDisallow: /x\n'), 'error:1', 'misspelt'],
    'a misspelt agent': [
      withRobots('User-agent: web-proxy\nDisallow: /\n'),
      'error:1',
      'agent',
      { replacement: 'User-agent: webproxy' },
    ],
    'two agents on a line': [withRobots('User-agent: indexer archiver\nDisallow: /\n'), 'error:1', 'one bare name'],
    'two paths on a line': [withRobots(forAll('/a, /b')), 'error:2', 'one path'],
    'no first slash': [withRobots(forAll('diary')), 'error:2', 'slash', { replacement: 'Disallow: /diary' }],
    'a whole URL': [
      withRobots(forAll('gemini://h/diary')),
      'error:2',
      'bare path',
      { replacement: 'Disallow: /diary' },
    ],
    'a space': [withRobots(forAll('/my diary')), 'error:2', 'spaces', { replacement: 'Disallow: /my%20diary' }],
    'a wildcard': [withRobots(forAll('/*/diff')), 'error:2', '* and $'],
    'a last star': [withRobots(forAll('/x*')), 'warning:2', 'prefix already'],
    'bare CRs': [withRobots('User-agent: *\rDisallow: /x\r'), 'error', 'bare CR'],
    'a blank line in a group': [withRobots('User-agent: *\n\nDisallow: /x\n'), 'warning:2', 'blank line'],
    'an agent with no rule': [withRobots('User-agent: indexer\n'), 'warning:1', 'no rule'],
    'an Allow that is relied on': [withRobots(`${forAll('/')}Allow: /log\n`), 'warning:3', 'Allow'],
    'Crawl-delay': [withRobots(`${forAll('/x')}Crawl-delay: 5\n`), 'advice:3', 'skip'],
    prose: [withRobots(`${forAll('/x')}Please be kind\n`), 'warning:3', 'skip'],
  },
  passes: {
    'comments, lower case and CR LF': withRobots(
      '# Hi\r\nuser-agent: a # one\r\nUSER-AGENT: b\r\n# so\r\ndisallow:/x \r\n\r\nUser-agent: *\r\nDisallow:\r\n\r\n',
    ),
    'robots of the web': withRobots('User-agent: GPTBot\nUser-agent: Kangaroo Bot\nUser-agent: tlgs\nDisallow: /\n'),
    'a framed file with a bare selector': onHole({ 'robots.txt': menu('User-agent: *', 'Disallow: my diary') }),
    'a catch-all page': onCapsule({ '/robots.txt': gemtext(home('Nothing here')) }),
  },
};
