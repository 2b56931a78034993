import type { GemtextLine } from '../../formats/gemtext.js';
import { hasBareCrs } from '../document.js';
import { advice, type Fault, type Rule } from '../rule.js';

const DEEP_HEADING = advice('Gemtext has three levels of heading, so the other # signs are shown.', 'Use ### at most.');
const MARKDOWN_LINK = advice(
  'This looks like a Markdown link, which gemtext shows as text.',
  'Give it a line of its own: "=> URL label".',
);
const TIGHT_BULLET = advice('A list item needs a space after its *.', 'Add the space.');
const INDENTED_LINK = advice(
  'A link line must start in the first column, so this one is shown as text.',
  'Remove the space before =>.',
);
const BARE_CR = advice(
  'Lines end in a bare CR, so the page is one line and its links are lost.',
  'Save it with LF or CR LF.',
);

export const gemtextMarkup: Rule = {
  name: 'gemtext-markup',
  reason: 'Habits from Markdown are valid gemtext, but do not do what was meant.',
  document(document, _site, report) {
    const { at, lines } = document;
    if (lines.length > 0 && hasBareCrs(document)) report(BARE_CR, { at });
    lines.forEach((line, index) => {
      const fault = faultOf(line);
      if (fault) report(fault, { at, line: index + 1 }, { evidence: line.content });
    });
  },
};

function faultOf({ type, content }: GemtextLine): Fault | null {
  if (type === 'heading') return /^#{4,6} *[^#\s]/.test(content) ? DEEP_HEADING : null;
  if (type !== 'text' && type !== 'list') return null;
  if (content.includes('](') && /\]\((\w{1,10}:|\.{0,2}\/|[\w-]{1,80}\.(gmi|md|html)\))/.test(content))
    return MARKDOWN_LINK;
  if (content[0] === '*') return /^\*\p{L}[^*]*$/u.test(content) ? TIGHT_BULLET : null;
  return (content[0] === ' ' || content[0] === '\t') && /^\s+=>\s*\S/.test(content) ? INDENTED_LINK : null;
}
