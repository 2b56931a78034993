import { readFrontMatter } from '../../formats/front-matter.js';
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

const FRONT_MATTER = advice(
  "This is a site generator's front matter, and readers see it as text.",
  'Remove it, and put the title in a heading.',
);
const HTML = advice(
  'This is HTML, which gemtext shows as text.',
  'Remove the tags, or put them in a preformatted block.',
);

/** Front matter is looked for no further down. */
const TOP_LINES = 100;

const TAGS =
  'a|b|i|u|p|br|hr|em|strong|code|pre|div|span|img|iframe|script|style|figure|figcaption|table|tr|td|th|ul|ol|li|h[1-6]|blockquote|center|font|sub|sup|small|details|summary|video|audio|object|embed';
/** A bare tag within a sentence is more often talk about HTML, or a placeholder. */
const HTML_IN_USE = new RegExp(
  `^\\s*(</?(${TAGS})>|<!--)|</(${TAGS})>|<(${TAGS}) [\\w-]{1,20}=["']|<br ?/?>$|<br ?/>`,
  'i',
);

export const gemtextMarkup: Rule = {
  name: 'gemtext-markup',
  document(document, _site, report) {
    const { at, lines } = document;
    if (lines.length > 0 && hasBareCrs(document)) report(BARE_CR, { at });
    const matter =
      /^(---|\+\+\+|$)/.test(lines[0]?.content ?? '#') &&
      readFrontMatter(lines.slice(0, TOP_LINES).map(({ content }) => content));
    if (matter) {
      const replacement = matter.title ? `# ${matter.title}` : undefined;
      const explains = matter.title ? [{ rule: 'gemtext-title', at }] : [];
      report(FRONT_MATTER, { at, line: 1 }, { replacement, explains });
    }
    lines.forEach((line, index) => {
      const fault = matter && index < matter.lineCount ? null : faultOf(line);
      if (fault === TIGHT_BULLET && isFootnote(lines, index)) return;
      if (fault) report(fault, { at, line: index + 1 }, { evidence: line.content });
    });
  },
};

/** A sentence with a * before it, and no list round it. */
function isFootnote(lines: readonly GemtextLine[], index: number): boolean {
  const isInList = [index - 1, index + 1].some((at) => lines[at]?.content.startsWith('*'));
  return !isInList && (lines[index]?.content.split(' ', 4).length ?? 0) > 3;
}

function faultOf({ type, content }: GemtextLine): Fault | null {
  if (type === 'preformatted' || type === 'fence') return null;
  if (content.includes('<') && HTML_IN_USE.test(content.replace(/`[^`]*`/g, '`'))) return HTML;
  if (type === 'heading') return /^#{4,6} *[^#\s]/.test(content) ? DEEP_HEADING : null;
  if (type !== 'text' && type !== 'list') return null;
  if (content.includes('](') && /\]\((\w{1,10}:|\.{0,2}\/|[\w-]{1,80}\.(gmi|md|html)\))/.test(content))
    return MARKDOWN_LINK;
  if (content[0] === '*') return /^\*\p{L}[^*]*$/u.test(content) ? TIGHT_BULLET : null;
  return (content[0] === ' ' || content[0] === '\t') && /^\s+=>\s*\S/.test(content) ? INDENTED_LINK : null;
}
