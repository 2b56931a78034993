import { type Rule, warning } from '../rule.js';

export const unreadableFile: Rule = {
  name: 'unreadable-file',
  site({ unreadable }, report) {
    for (const { location, error } of unreadable)
      report(warning(`This cannot be read. ${error.message}`, error.nextStep), { at: location });
  },
};
