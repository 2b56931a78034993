import { lineEndAt, lineNumberAt } from '../../formats/clean-text.js';
import { closingDotIn } from '../../formats/gopher-menu.js';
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
  document({ at, url, page, body }, _site, report) {
    if (url.scheme !== 'gopher' || (page.kind !== 'menu' && page.kind !== 'text')) return;
    const bytes = body.toString('latin1');
    const dotAt = closingDotIn(bytes);
    // Blank lines and further lone dots are no text that a reader would miss.
    if (dotAt >= 0 && /[^\s.]|\.[^\S\n]*\./.test(bytes.slice(lineEndAt(bytes, dotAt))))
      report(EARLY_DOT, { at, line: lineNumberAt(bytes, dotAt) });
    if (page.kind !== 'menu' || !body.includes('\t') || !looksLikeMenu(body)) return;
    const bareAt = bytes.search(/(?<!\r)\n/);
    if (bareAt >= 0) report(BARE_LF, { at, line: lineNumberAt(bytes, bareAt) });
    if (dotAt < 0 && !isCut(page)) report(NO_DOT, { at });
  },
};
