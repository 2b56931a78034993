import { isOpenToCrawlers } from '../robots/access.js';
import { advice, type Rule, warning } from '../rule.js';

const ENDLESS = warning(
  'This reply did not end within the deadline.',
  'If it is a stream, bar it in robots.txt. If not, have the server close the connection.',
);
const BROKEN = warning('The connection broke before this reply had ended.', "Look in the server's log for the cause.");
const LARGE = advice(
  'This page is larger than many crawlers and clients will read.',
  'Split it into pages of less than 1 MiB.',
);
const MAX_PAGE_BYTES = 2 ** 20;

export const responseSize: Rule = {
  name: 'response-size',
  document({ at, url, page, reply, body }, { robots }, report) {
    const incomplete = 'incomplete' in page ? page.incomplete : reply?.incomplete;
    if (incomplete === 'time' && page.kind !== 'binary' && isOpenToCrawlers(robots, url)) report(ENDLESS, { at });
    if (incomplete === 'disconnect' && 'size' in page) report(BROKEN, { at });
    const isPage = page.kind === 'gemtext' || page.kind === 'menu';
    if (isPage && (incomplete === 'size' || body.length > MAX_PAGE_BYTES)) report(LARGE, { at });
  },
};
