import { essenceOf } from '../../formats/media-type.js';
import { startsLikeXml } from '../../formats/sniff.js';
import { localName, parseXml } from '../../formats/xml.js';
import type { TextPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import type { LintDocument } from '../document.js';
import { checkGemlog, checkTwtxt } from '../feeds/lines.js';
import { checkAtom, checkRss, type ElementReport } from '../feeds/xml.js';
import { type Report, type Rule, warning } from '../rule.js';

const ILL_FORMED = warning(
  'The feed is not well-formed XML, so most readers refuse all of it.',
  'Close every element, and write & and < in text as &amp; and &lt;.',
);
const NOT_A_FEED = warning(
  'This is named or served as a feed, but is neither Atom nor RSS.',
  'Make its root <feed> or <rss>.',
);
const WRONG_TYPE = warning(
  'The feed is not served as XML, so readers may show it as text.',
  'Have the server send application/atom+xml or application/rss+xml.',
);

export const feedInvalid: Rule = {
  name: 'feed-invalid',
  reason: 'A feed reader that cannot parse a feed goes quiet, and its owner never hears of it.',
  document(document, { now }, report) {
    const { page, url, lines } = document;
    if (page.kind !== 'gemtext' && page.kind !== 'text') return;
    if (lines.length > 0) return checkGemlog(document, report);
    if (/(^|\/)twtxt\.txt$/.test(url.path)) return checkTwtxt(document, report);
    const isMeant =
      /^(atom|rss)\+xml$/.test(page.mediaType.subtype) || /(^|\/)(atom|rss|feed)\.xml$|\.(atom|rss)$/i.test(url.path);
    if ((isMeant || startsLikeXml(page.text)) && !isCut(page)) checkXml(document, page, isMeant, now, report);
  },
};

function checkXml({ at, reply }: LintDocument, page: TextPage, isMeant: boolean, now: number, report: Report): void {
  const {
    root,
    faults: [fault],
  } = parseXml(page.text);
  const format = root && localName(root);
  const isFeed = format === 'feed' || format === 'rss' || format === 'RDF';
  if (!isFeed && !isMeant) return;
  if (fault) report(ILL_FORMED, { at, line: fault.line }, { evidence: fault.message, cause: at });
  else if (!isFeed) report(NOT_A_FEED, { at });
  const essence = essenceOf(page.mediaType);
  if (isFeed && reply?.header && !essence.endsWith('xml')) report(WRONG_TYPE, { at }, { evidence: essence });
  // What follows a fault may have been misread.
  if (!root || fault) return;
  const reportAt: ElementReport = (found, { line }, details) => report(found, { at, line }, details);
  if (format === 'feed') checkAtom(root, now, reportAt);
  if (format === 'rss') checkRss(root, now, reportAt);
}
