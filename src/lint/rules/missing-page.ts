import { sourceOf } from '../document.js';
import { type Rule, warning } from '../rule.js';

const CATCH_ALL = warning(
  'The server sends a page where the file does not exist. Broken links go unseen, and relative links can grow for ever.',
  'Answer such requests with status 51.',
);

export const missingPage: Rule = {
  name: 'missing-page',
  reason: 'Crawlers and link checkers know a missing page only by its status.',
  site({ wellKnown }, report) {
    const answer = wellKnown.get('security.txt');
    if (answer?.reply && answer.page.kind === 'gemtext' && !/^contact:/im.test(sourceOf(answer)))
      report(CATCH_ALL, answer);
  },
};
