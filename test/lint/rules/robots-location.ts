import { gemtext, plain } from '../../support/sites.js';
import { type Cases, forAll, home, inFolder, linking, onCapsule, onHole } from '../linting.js';

export const cases: Cases = {
  fails: {
    'a misnamed file': [inFolder({ 'robot.txt': forAll('/x') }), 'error', 'only for "robots.txt"'],
    'a file in a subfolder': [inFolder({ 'log/robots.txt': forAll('/x') }), 'warning', 'only at the root'],
    "a user's file": [
      onCapsule({ '/': gemtext(linking('/~ash/')), '/~ash/robots.txt': plain(forAll('/x')) }),
      'warning',
      "user's folder",
    ],
    'a hole that wants the slash': [onHole({ '/robots.txt': forAll('/x') }), 'warning', 'Veronica'],
  },
  passes: {
    'a page about robots': inFolder({ 'robots.gmi': home('```', forAll('/x'), '```') }),
    'a hole that needs no slash': onHole({ 'robots.txt': forAll('/x') }),
  },
};
