import { type Cases, withGophermap } from '../linting.js';

export const cases: Cases = {
  fails: {
    'bare CRs': [withGophermap('Hi\r1Home\t/\r'), 'warning', 'bare CR'],
    'spaces for a tab': [withGophermap('Hi\n0About me   /about.txt\n'), 'warning:2', 'spaces'],
    'spaces before a relative selector': [
      withGophermap('0about me about.txt\n', { 'about.txt': '' }),
      'warning:1',
      'spaces',
      { replacement: '0about me⇥about.txt' },
    ],
    'spaces in all four fields': [
      withGophermap('12024 posts  /log  h.org  70\n'),
      'warning:1',
      'spaces',
      { replacement: '12024 posts⇥/log⇥h.org⇥70' },
    ],
    'spaces before a missing file': [withGophermap('0Notes    notes.txt\n'), 'warning:1', 'spaces'],
    'spaces in an info line': [withGophermap('iHello   fake   (NULL)  0\n'), 'warning:1', 'spaces'],
    'a space after a selector': [withGophermap('0Notes\tn.txt \n', { 'n.txt': '' }), 'warning:1', 'ends in a space'],
    'text that is taken for directives, once': [
      withGophermap('Diary\n# Monday\nI picked\n- quinces\n- pears\n'),
      'warning:2',
      'directive',
      { count: 1 },
    ],
    'a bullet that ends the map': [withGophermap('-----\n* quinces\n1Home\t/\n'), 'warning:2', 'stops at'],
    'a row of dashes': [withGophermap('Hi\n-----\n'), 'advice:2', 'row of signs'],
    'a missing include': [withGophermap('=parts/head\n'), 'warning:1', 'not there'],
    'an include that is a program': [withGophermap('=a.cgi\n', { 'a.cgi': '' }), 'advice:1', 'leaves out'],
    "a faulty item of geomyidae's": [withGophermap('', { 'a.gph': '[1|Log|/log]\n' }), 'warning:1', 'geomyidae'],
    'a tab in text': [withGophermap('Name\tAsh\n'), 'warning:1', 'has a tab'],
    'a bad port': [withGophermap('1A\t/\th.org\tseventy\n'), 'warning:1', 'port'],
    'lines after the listing': [withGophermap('Hi\n*\n\nBye\n'), 'warning:4', 'stops reading'],
  },
  passes: {
    'a map from Windows': withGophermap(
      '\ufeff!Title\r\n# note\r\n1999 was fun, see /log\r\nI keep things in /tmp\r\n -----\r\n1Home\t/\r\n.\r\n',
    ),
    'prose that ends in a name': withGophermap('here is the log\n1st post in log\n10 things in log\nsee  log\n', {
      'log/a': '',
    }),
    'a map for Bucktooth': withGophermap('- quinces\n1Home\t/\t+\t+\n'),
    directives: withGophermap('# Links\n-a b.txt\n=head\n1Home\t/\n*\n', {
      head: 'Hi\n',
    }),
    "a menu of geomyidae's": withGophermap('', { 'a.gph': '- a\n[1] A note\n[1|Home|/|server|port]\n' }),
    'a program': withGophermap('#!/bin/sh\n\techo hi\n'),
  },
};
