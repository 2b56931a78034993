import { advice, type Rule } from '../rule.js';

const WRAPPED = advice(
  'This paragraph is broken into lines, which come out ragged on a narrow screen.',
  'Write each paragraph as one long line.',
);
/** Verse has short lines that end where a thought does. Wrapped prose fills each line and stops anywhere. */
const [NARROWEST, WIDEST, LINES_IN_A_ROW] = [55, 82, 3];

export const gemtextWrapping: Rule = {
  name: 'gemtext-wrapping',
  document({ at, lines }, _site, report) {
    let run = 0;
    const last = lines.findIndex(({ type, content }, index) => {
      const isFull = type === 'text' && content.length >= NARROWEST && content.length <= WIDEST;
      const runsOn = isFull && /[\p{L},]$/u.test(content.slice(-2)) && /^\p{Ll}/u.test(lines[index + 1]?.content ?? '');
      run = runsOn ? run + 1 : 0;
      return run === LINES_IN_A_ROW;
    });
    if (last >= 0) report(WRAPPED, { at, line: last + 2 - LINES_IN_A_ROW });
  },
};
