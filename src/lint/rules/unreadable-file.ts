import { type Rule, warning } from '../rule.js';

export const unreadableFile: Rule = {
  name: 'unreadable-file',
  reason: 'What the linter cannot read, a server may not be able to either.',
  site({ unreadable }, report) {
    for (const { location, error } of unreadable)
      report(warning(`This cannot be read. ${error.message}`, error.nextStep), { at: location });
  },
};
