import { type LintDocument, sourceOf } from '../document.js';
import { type Rule, warning } from '../rule.js';
import type { Site } from '../site.js';

const CATCH_ALL = warning(
  'The server sends a page where the file does not exist. Broken links go unseen, and relative links can grow for ever.',
  'Answer such requests with status 51.',
);

export const missingPage: Rule = {
  name: 'missing-page',
  site(site, report) {
    const page = catchAllPage(site);
    if (page) report(CATCH_ALL, page);
  },
};

/** The page that the server sent when it was asked for a security.txt that it does not have. */
export function catchAllPage({ wellKnown }: Site): LintDocument | null {
  const answer = wellKnown.get('security.txt');
  return answer?.reply && answer.page.kind === 'gemtext' && !/^contact:/im.test(sourceOf(answer)) ? answer : null;
}
