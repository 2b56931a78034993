import { type Cases, withGophermap } from '../linting.js';

export const cases: Cases = {
  fails: {
    'bare CRs': [withGophermap('Hi\r1Home\t/\r'), 'warning', 'bare CR'],
    'spaces for a tab': [withGophermap('Hi\n0About me   /about.txt\n'), 'warning:2', 'spaces'],
    'a tab in text': [withGophermap('Name\tAsh\n'), 'warning:1', 'has a tab'],
    'a bad port': [withGophermap('1A\t/\th.org\tseventy\n'), 'warning:1', 'port'],
    'lines after the listing': [withGophermap('Hi\n*\n\nBye\n'), 'warning:4', 'stops reading'],
  },
  passes: {
    'a map from Windows': withGophermap(
      '\ufeff!Title\r\n# note\r\n1999 was fun, see /log\r\nI keep things in /tmp\r\n-----\r\n1Home\t/\r\n.\r\n',
    ),
    'a program': withGophermap('#!/bin/sh\n\techo hi\n'),
  },
};
