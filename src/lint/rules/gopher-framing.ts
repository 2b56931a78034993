import { menuLines } from '../../formats/gopher-menu.js';
import { isCut } from '../../page/reply.js';
import { looksLikeMenu } from '../gopher-items.js';
import { type Rule, warning } from '../rule.js';

const BARE_LF = warning(
  'The lines of this menu end in a bare LF, and strict clients read it as one line.',
  'End each line in CR LF.',
);
const NO_DOT = warning(
  'This menu has no closing dot, so clients cannot tell that it is whole.',
  'End it with a line that holds only a dot.',
);
const EARLY_DOT = warning(
  'A line that holds only a dot comes before the end, and clients stop reading there.',
  'Double the dot at the start of such a line, or put a space before it.',
);

export const gopherFraming: Rule = {
  name: 'gopher-framing',
  reason: 'Gopher sends no length: lines end in CR LF, and a lone dot ends the reply.',
  document({ at, url, page, body }, _site, report) {
    if (url.scheme !== 'gopher' || (page.kind !== 'menu' && page.kind !== 'text')) return;
    const { lines, terminated } = menuLines(body);
    const all = body.toString('latin1').split('\n');
    if (terminated && all.slice(lines.length + 1).some((line) => line.trim() !== '' && line.trim() !== '.'))
      report(EARLY_DOT, { at, line: lines.length + 1 });
    if (page.kind !== 'menu' || !body.includes('\t') || !looksLikeMenu(body)) return;
    const bare = all.slice(0, -1).findIndex((line) => !line.endsWith('\r'));
    if (bare >= 0) report(BARE_LF, { at, line: bare + 1 });
    if (!terminated && !isCut(page)) report(NO_DOT, { at });
  },
};
