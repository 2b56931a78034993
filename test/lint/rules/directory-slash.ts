import { gemtext } from '../../support/sites.js';
import { type Cases, linking, serving } from '../linting.js';

export const cases: Cases = {
  fails: {
    'an index with no redirect': [serving('/d', gemtext(linking('b.gmi'))), 'error:2', 'without redirecting'],
  },
  passes: { 'a page with no extension': serving('/d', gemtext(linking('./', '/gone'))) },
};
