import { splitLines } from '../../formats/clean-text.js';
import type { GophermapLine } from '../../formats/gophermap.js';
import { hasBareCrs, textOf } from '../document.js';
import { faultOfItem, faultOfTitle } from '../gopher-items.js';
import { type Fault, type Rule, warning } from '../rule.js';

const SPACES = warning(
  'This looks like an item with spaces where its tabs should be, so it is shown as text.',
  'Put a tab between the title and the selector. Some editors turn tabs into spaces.',
);
const UNREACHED = warning(
  'The server stops reading at the lone "." or "*" above this line.',
  'Move that line to the end.',
);
const BARE_CR = warning('Lines end in a bare CR, so the server reads them as one.', 'Save it with LF or CR LF.');
const ITEM_IN_SPACES = /^[0179ghI][A-Z].* (\/\S*|URL:\S+)( +[\w.-]+ +\d+)?$/;

export const gophermap: Rule = {
  name: 'gophermap',
  reason: 'In a gophermap only a tab makes a line an item, and a tab cannot be seen.',
  document(document, _site, report) {
    const { at, gophermap: lines } = document;
    if (!lines) return;
    if (hasBareCrs(document)) return report(BARE_CR, { at });
    for (const line of lines) {
      const fault = faultOf(line);
      if (fault) report(fault, { at, line: line.line }, { evidence: line.content.replaceAll('\t', '⇥') });
    }
    const rest = splitLines(textOf(document)).slice(lines.length);
    const unreached = rest.findIndex((line) => !/^(\.?\s*$|#)/.test(line));
    if (unreached >= 0) report(UNREACHED, { at, line: lines.length + unreached + 1 });
  },
};

function faultOf(line: GophermapLine): Fault | null {
  if (line.kind === 'item') return line.type === '3' ? null : faultOfItem(line);
  if (line.kind !== 'info') return null;
  return line.content.length < 500 && ITEM_IN_SPACES.test(line.content.trimEnd()) ? SPACES : faultOfTitle(line.text);
}
