import { followLink } from '../../formats/resolve-link.js';
import { tryParseUrl } from '../../formats/url.js';
import { type Rule, warning } from '../rule.js';
import { ownTargets } from '../site.js';

const NO_REDIRECT = warning(
  "The server gives this folder's page without redirecting to the slash, so its relative links lead to the folder above.",
  'Have the server answer "31" with the slash added, and link to the folder with its slash.',
);

export const directorySlash: Rule = {
  name: 'directory-slash',
  reason: 'On "/log", the link "a.gmi" means "/a.gmi". Only on "/log/" does it mean "/log/a.gmi".',
  site(site, report) {
    if (site.folder || site.scheme === 'gopher') return;
    for (const { links, destination } of ownTargets(site)) {
      if (destination.kind !== 'refused') continue;
      for (const link of links) {
        if (!/\/[^/.?]+$/.test(link.at) || !/^(\.\/)?\w[^:]*$/.test(link.reference)) continue;
        const folder = tryParseUrl(`${link.at}/`);
        const meant = folder ? followLink(folder, link.reference)?.href : undefined;
        report(NO_REDIRECT, link, { evidence: link.reference, replacement: meant, cause: link.at });
      }
    }
  },
};
