import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { lintFolder } from '../../../src/lint/lint-folder.js';
import { folder } from '../../support/folders.js';
import { type Cases, inFolder } from '../linting.js';

const dangling = async () => {
  const root = folder();
  symlinkSync(join(root, 'nowhere'), join(root, 'log'), 'junction');
  return lintFolder(root);
};

export const cases: Cases = {
  fails: { 'a link to nowhere': [dangling, 'warning', 'no such file'] },
  passes: { 'an empty file': inFolder({ 'a.gmi': '' }) },
};
