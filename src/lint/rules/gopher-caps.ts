import { splitLines } from '../../formats/clean-text.js';
import { sourceOf } from '../document.js';
import { advice, type Rule, warning } from '../rule.js';

const MISSING = advice('There is no caps.txt.', 'Publish one, to tell clients your charset and how to go up a folder.');
const NO_MARK = warning('caps.txt does not start with "CAPS", so clients ignore it.', 'Make that its first line.');
const BAD_LINE = warning(
  'This line of caps.txt is neither "Key=Value" nor a comment.',
  'Correct it, or start it with #.',
);
const SPELLING = warning('Clients know this key only by its traditional spelling, "Delimeter".', 'Spell it so.');

export const gopherCaps: Rule = {
  name: 'gopher-caps',
  site({ wellKnown, scheme, at, folder }, report) {
    if (!wellKnown.has('caps.txt')) return;
    const file = wellKnown.get('caps.txt');
    const text = file ? sourceOf(file) : '';
    // Several servers make up their own, so a folder needs none.
    if (!file || !/^(CAPS\s*$|\w+=)/m.test(text))
      return scheme === 'gopher' && !folder ? report(MISSING, { at }) : undefined;
    if (!text.startsWith('CAPS')) report(NO_MARK, { at: file.at, line: 1 });
    splitLines(text).forEach((content, index) => {
      const fault = /^\w*Delimiter=/.test(content) ? SPELLING : !/^\s*(CAPS\s*$|#|\w+ ?=|$)/.test(content) && BAD_LINE;
      if (fault) report(fault, { at: file.at, line: index + 1 }, { evidence: content });
    });
  },
};
