import { type LintLink, mendLink, withoutUnknownHost } from '../document.js';
import { advice, type Report, type Rule } from '../rule.js';
import type { Target } from '../site.js';

const MOVED = advice(
  'This link leads to a permanent redirect.',
  'Link to the new URL, and save each reader a request.',
);
const NO_SLASH = advice('This link to a folder lacks its last slash, which costs a redirect.', 'Add the slash.');
const NO_INDEX = advice(
  'This link leads to a folder that has no index file, and not every server lists a folder.',
  'Add an index.gmi, or turn listings on.',
);

export const linkRedirect: Rule = {
  name: 'link-redirect',
  site({ targets }, report) {
    for (const target of targets.values())
      for (const link of target.links) if (!link.type) checkLink(link, target, report);
  },
};

function checkLink(link: LintLink, { url, destination }: Target, report: Report): void {
  const isFolder = destination.kind === 'folder';
  const movedTo = destination.kind === 'redirect' && destination.permanent ? destination.to : null;
  if (!isFolder && !movedTo) return;
  const evidence = link.reference;
  const lacksSlash = isFolder ? !url.path.endsWith('/') : movedTo === `${url.href}/`;
  const withSlash = evidence.replace(/(?=[?#])|$/, '/');
  if (lacksSlash) report(NO_SLASH, link, { evidence, replacement: withSlash, mend: mendLink(link, withSlash) });
  else if (movedTo) report(MOVED, link, { evidence, replacement: withoutUnknownHost(movedTo), cause: url.href });
  if (isFolder && !destination.hasIndex) report(NO_INDEX, link, { evidence });
}
