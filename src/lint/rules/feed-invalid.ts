import { feedByName, xmlFormatOf } from '../../formats/feed.js';
import { essenceOf } from '../../formats/media-type.js';
import { localName, parseXml } from '../../formats/xml.js';
import type { TextPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import type { LintDocument } from '../document.js';
import { checkGemlog, checkTwtxt } from '../feeds/lines.js';
import { checkAtom, checkRss, type ElementReport, firstXmlFault } from '../feeds/xml.js';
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
    const named = feedByName(url.path);
    if (named === 'twtxt') return checkTwtxt(document, report);
    const isMeant = named === 'xml' || /^(atom|rss)\+xml$/.test(page.mediaType.subtype);
    if ((isMeant || xmlFormatOf(page.text)) && !isCut(page)) checkXml(document, page, now, report);
  },
};

function checkXml({ at, reply }: LintDocument, page: TextPage, now: number, report: Report): void {
  const fault = firstXmlFault(page.text);
  const isFeed = xmlFormatOf(page.text) !== null;
  if (fault) report(ILL_FORMED, { at, line: fault.line }, { evidence: fault.message, cause: at });
  else if (!isFeed) report(NOT_A_FEED, { at });
  const essence = essenceOf(page.mediaType);
  if (isFeed && reply?.header && !essence.endsWith('xml')) report(WRONG_TYPE, { at }, { evidence: essence });
  // What follows a fault may have been misread.
  const root = fault ? null : parseXml(page.text);
  if (!root) return;
  const reportAt: ElementReport = (found, { line }, details) => report(found, { at, line }, details);
  if (localName(root) === 'feed') checkAtom(root, now, reportAt);
  if (localName(root) === 'rss') checkRss(root, now, reportAt);
}
