import { followLink } from '../../formats/resolve-link.js';
import { tryParseUrl } from '../../formats/url.js';
import type { LintLink } from '../document.js';
import { type Rule, warning } from '../rule.js';
import { ownTargets } from '../site.js';

const NO_REDIRECT = warning(
  "The server gives this folder's page without redirecting to the slash, so its relative links lead to the folder above.",
  'Have the server answer "31" with the slash added, and link to the folder with its slash.',
);

export const directorySlash: Rule = {
  name: 'directory-slash',
  site(site, report) {
    if (site.folder || site.scheme === 'gopher') return;
    const relative = ownTargets(site).flatMap(({ links, destination }) =>
      links.filter(isRelativeOnBareName).map((link) => ({ link, isBroken: destination.kind === 'refused' })),
    );
    // If one of its relative links works, the page is a file with no extension, and no folder.
    const files = new Set(relative.filter(({ isBroken }) => !isBroken).map(({ link }) => link.at));
    for (const { link } of relative.filter(({ link }) => !files.has(link.at))) {
      const folder = tryParseUrl(`${link.at}/`);
      const replacement = folder ? followLink(folder, link.reference)?.href : undefined;
      const explains = [{ ...link, rule: 'broken-link' }];
      report(NO_REDIRECT, link, { evidence: link.reference, replacement, cause: link.at, explains });
    }
  },
};

function isRelativeOnBareName({ at, reference }: LintLink): boolean {
  return /\/[^/.?]+$/.test(at) && /^(\.\/)?\w[^:]*$/.test(reference);
}
