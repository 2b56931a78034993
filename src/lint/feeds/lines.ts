import { splitLines } from '../../formats/clean-text.js';
import { parseIsoTime } from '../../formats/time.js';
import { parseRfc3339 } from '../dates.js';
import { type LintDocument, sourceOf } from '../document.js';
import { advice, type Report, warning } from '../rule.js';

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

/** A gemlog that can be subscribed to. It is valid gemtext whatever it holds, so only a date that cannot be is a warning. */
export function checkGemlog({ at, links, lines }: LintDocument, report: Report): void {
  const dated = links.filter(({ label }) => label !== null && /^(19|20)\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)/.test(label));
  if (dated.length === 0) return;
  for (const link of dated) {
    const date = link.label?.slice(0, 10) ?? '';
    if (!/^\d{4}-\d\d-\d\d$/.test(date)) report(LOOSE_DATE, link, { evidence: date });
    else if (parseIsoTime(date) === null) report(NO_SUCH_DAY, link, { evidence: date, cause: date });
  }
  if (dated.length > 1 && !lines.some((line) => line.type === 'heading' && line.level === 1)) report(NO_TITLE, { at });
}

export function checkTwtxt(document: LintDocument, report: Report): void {
  splitLines(sourceOf(document)).forEach((content, index) => {
    if (content.trim() === '' || content.startsWith('#')) return;
    const [stamp = '', text] = content.split('\t', 2);
    // Clients take a time with no seconds, and the format's own examples have some.
    const time = parseRfc3339(stamp.replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00'));
    if (time === null || text === undefined)
      report(BAD_POST, { at: document.at, line: index + 1 }, { evidence: content });
  });
}
