import { splitLines } from '../../formats/clean-text.js';
import { feedByName, xmlFormatOf } from '../../formats/feed.js';
import { essenceOf } from '../../formats/media-type.js';
import { parseIsoTime, parseRfc3339 } from '../../formats/time.js';
import { localName, parseXml } from '../../formats/xml.js';
import type { TextPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { type LintDocument, sourceOf } from '../document.js';
import { advice, type Report, type Rule, warning } from '../rule.js';
import { checkAtom, checkRss, type ElementReport, firstXmlFault } from '../xml-feed.js';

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
const NO_SUCH_DAY = warning(
  'There is no such date, so feed readers skip this entry.',
  'Write a real date, as YYYY-MM-DD.',
);
const LOOSE_DATE = advice(
  'Feed readers take a link for an entry only if its label starts with YYYY-MM-DD.',
  'Write the date so.',
);
const NO_TITLE = advice('This page has dated links, but no "#" heading to give the feed its title.', 'Add one.');
const BAD_POST = warning(
  'A twtxt post is an RFC 3339 time, a tab and the text.',
  'Write the line so, or start it with #.',
);

export const feedInvalid: Rule = {
  name: 'feed-invalid',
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

/** A gemlog that can be subscribed to. It is valid gemtext whatever it holds, so only a date that cannot be is a warning. */
function checkGemlog({ at, links, lines }: LintDocument, report: Report): void {
  const dated = links.filter(({ label }) => label !== null && /^(19|20)\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)/.test(label));
  if (dated.length === 0) return;
  for (const link of dated) {
    const date = link.label?.slice(0, 10) ?? '';
    if (!/^\d{4}-\d\d-\d\d$/.test(date)) report(LOOSE_DATE, link, { evidence: date });
    else if (parseIsoTime(date) === null) report(NO_SUCH_DAY, link, { evidence: date, cause: date });
  }
  if (dated.length > 1 && !lines.some((line) => line.type === 'heading' && line.level === 1)) report(NO_TITLE, { at });
}

function checkTwtxt(document: LintDocument, report: Report): void {
  splitLines(sourceOf(document)).forEach((content, index) => {
    if (content.trim() === '' || content.startsWith('#')) return;
    const [stamp = '', text] = content.split('\t', 2);
    // Clients take a time with no seconds, and the format's own examples have some.
    const time = parseRfc3339(stamp.replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00'));
    if (time === null || text === undefined)
      report(BAD_POST, { at: document.at, line: index + 1 }, { evidence: content });
  });
}
