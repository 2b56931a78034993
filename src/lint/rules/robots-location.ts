import { parseRobots } from '../../formats/robots.js';
import { userFolderOf } from '../../formats/site.js';
import { sourceOf } from '../document.js';
import { error, type Rule, warning } from '../rule.js';

const MISNAMED = error(
  'Crawlers ask only for "robots.txt", so they never find these rules.',
  'Rename the file, in lower case.',
);
const TOO_DEEP = warning(
  'Crawlers read robots.txt only at the root, so these rules bind nobody.',
  'Move them there, with full paths.',
);
const IN_USER_FOLDER = warning(
  "Porchlight obeys a robots.txt in a user's folder, but most crawlers read only the one at the root.",
  "Ask the host's operator to add these rules there.",
);
const SLASH_ONLY = warning(
  'robots.txt is served only with a slash in front, and Veronica asks for it without.',
  'Answer the selector "robots.txt" too.',
);

export const robotsLocation: Rule = {
  name: 'robots-location',
  document(document, { root, folder }, report) {
    const { path } = document.url;
    if (!folder || !/\/robots?\.(txt|txt\.txt|gmi)$/i.test(path)) return;
    // A page about robots.txt has its examples in preformatted blocks, and a heading.
    if (document.lines.some(({ type }) => type === 'fence')) return;
    if (!parseRobots(sourceOf(document)).some(({ agents, disallows }) => agents.length > 0 && disallows.length > 0))
      return;
    const parent = path.slice(0, path.lastIndexOf('/') + 1);
    const isNamedRight = path.endsWith('/robots.txt');
    if (isNamedRight && parent !== '/' && parent !== userFolderOf(document.url)) report(TOO_DEEP, document);
    if (!isNamedRight && parent === root.path && !folder.entries.some((entry) => entry.path === 'robots.txt'))
      report(MISNAMED, document);
  },
  site({ robots }, report) {
    for (const file of robots.filter(({ groups }) => groups.length > 0)) {
      if (file.folder !== '/') report(IN_USER_FOLDER, file);
      else if (file.reply?.url.scheme === 'gopher' && file.reply.url.path !== 'robots.txt') report(SLASH_ONLY, file);
    }
  },
};
