import { chooseCharset, markedCharset } from '../../formats/charset.js';
import { statusClass } from '../../formats/gemini-header.js';
import { originOf } from '../../formats/url.js';
import { MAX_ROBOTS_BYTES } from '../../gate/robots-loader.js';
import { advice, error, type Report, type Rule, warning } from '../rule.js';
import type { Robots } from '../site.js';

const RESAVE = 'Save it as UTF-8 with no byte order mark.';
const UNAVAILABLE = error(
  'robots.txt cannot be read. Careful crawlers stay out altogether, and careless ones read everything.',
  'Answer the request for it with status 20 and the file, or with 51 if there is none.',
);
const WITHHELD = error(
  'The request for robots.txt is met with a prompt or a demand for a certificate, which crawlers take for no rules.',
  'Serve the file to everyone, or answer 51 if there is none.',
);
const REDIRECTED = warning(
  'robots.txt is behind a redirect, which not every crawler follows.',
  'Serve it at its own URL.',
);
const TOO_LONG = error(
  'robots.txt is longer than 500 KiB, and crawlers do not read the rest.',
  'Bar whole folders, not single pages.',
);
const WIDE = error('robots.txt is in UTF-16, in which most crawlers find no rules.', RESAVE);
const LEGACY = warning('robots.txt is not UTF-8, so its paths with accents match nothing for most crawlers.', RESAVE);
const MARKED = advice(
  'robots.txt starts with a byte order mark, which can hide its first line from a crawler.',
  RESAVE,
);

export const robotsTransport: Rule = {
  name: 'robots-transport',
  site({ robots, robotsError, root }, report) {
    if (robotsError?.code === 'ROBOTS_UNAVAILABLE')
      report(UNAVAILABLE, { at: `${originOf(root)}/robots.txt` }, { evidence: robotsError.message });
    for (const file of robots) {
      const status = file.reply?.header?.status;
      if (file.folder === '/' && status && ['input', 'certificate'].includes(statusClass(status)))
        report(WITHHELD, file);
      if (file.groups.length > 0) checkFile(file, report);
    }
  },
};

function checkFile(file: Robots, report: Report): void {
  const { at, body, reply, text } = file;
  if (reply && reply.url.href !== at) report(REDIRECTED, file, { evidence: reply.url.href });
  if (!body) return;
  if (reply?.incomplete === 'size' || body.length > MAX_ROBOTS_BYTES) report(TOO_LONG, file);
  const charset = chooseCharset(body, {});
  if (charset.startsWith('utf-16') || body.includes(0)) report(WIDE, file, { edit: 'rewrite' });
  else if (charset !== 'utf-8' && /^[^#\r\n]*[^\0-\x7f]/m.test(text)) report(LEGACY, file, { edit: 'rewrite' });
  else if (markedCharset(body) && /^\w/.test(text)) report(MARKED, { at, line: 1 });
}
