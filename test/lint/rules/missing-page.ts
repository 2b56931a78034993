import { gemtext } from '../../support/sites.js';
import { type Cases, home, onCapsule } from '../linting.js';

export const cases: Cases = {
  fails: { 'a server that answers anything': [onCapsule({ '*': gemtext(home()) }), 'warning', 'does not exist'] },
  passes: { 'one that says not found': onCapsule({}) },
};
