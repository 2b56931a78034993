import { isEverything } from '../robots/access.js';
import { advice, type Rule } from '../rule.js';

const ALL_BARRED = advice(
  'Every robot is barred from everything, so no search engine will list this site.',
  'If you meant only some robots, name them: indexer, archiver, researcher or webproxy.',
);

export const robotsBarsAll: Rule = {
  name: 'robots-bars-all',
  site({ robots }, report) {
    for (const { at, groups } of robots) {
      const rules = groups.flatMap(({ agents, disallows }) => (agents.includes('*') ? disallows : []));
      const rule = rules.find(({ path }) => isEverything(path));
      if (rule) report(ALL_BARRED, { at, line: rule.line });
    }
  },
};
