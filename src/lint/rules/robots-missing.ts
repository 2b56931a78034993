import { advice, type Rule } from '../rule.js';

const FIX = 'If any part should be left alone, publish one at the root, as text/plain.';
const MISSING = advice('There is no robots.txt, so every robot may read everything.', FIX);
const NO_RULES = advice('robots.txt holds no rules, so every robot may read everything.', FIX);

export const robotsMissing: Rule = {
  name: 'robots-missing',
  site({ robots: [file], root, at, robotsError }, report) {
    if (robotsError) return;
    if (!file) return root.path === '/' ? report(MISSING, { at }) : undefined;
    if (file.folder === '/' && file.groups.length === 0) report(file.body ? NO_RULES : MISSING, file);
  },
};
