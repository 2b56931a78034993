import { scriptPrefix } from '../../formats/action-link.js';
import { feedByName } from '../../formats/feed.js';
import { UNPACKED_INDEX_NAME } from '../../formats/self-index.js';
import { isOpenToCrawlers } from '../robots/access.js';
import { advice, type Rule } from '../rule.js';

const PAGE = advice('No page links to this one.', 'Link to it, or remove it if it was not meant to be published.');
const FEED = advice(
  'No page links to this feed, so readers will not find it.',
  'Link to it from the page that it follows.',
);

export const orphanPage: Rule = {
  name: 'orphan-page',
  site({ folder, robots }, report) {
    if (!folder) return;
    for (const { kind, path, location } of folder.entries) {
      const fault = path.endsWith('.gmi') ? PAGE : feedByName(path) === 'xml' && FEED;
      if (kind !== 'file' || !fault || folder.isLinked(path)) continue;
      if (path === UNPACKED_INDEX_NAME) continue;
      const url = folder.urlOf(path);
      if (url && !scriptPrefix(url) && isOpenToCrawlers(robots, url)) report(fault, { at: location });
    }
  },
};
