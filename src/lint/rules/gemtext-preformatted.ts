import { advice, type Rule } from '../rule.js';

const UNCLOSED = advice(
  'This preformatted block is never closed, so no link below it works.',
  'Close it with a line of three backticks.',
);
const NO_ALT = advice(
  'This looks like a drawing, and has no alt text.',
  'Say what it shows, after the opening backticks.',
);

export const gemtextPreformatted: Rule = {
  name: 'gemtext-preformatted',
  document({ at, lines }, _site, report) {
    let opened = -1;
    lines.forEach((line, index) => {
      if (line.type !== 'fence') return;
      const opening = lines[opened];
      if (opening?.type === 'fence' && opening.alt === '' && isDrawing(lines.slice(opened + 1, index)))
        report(NO_ALT, { at, line: opened + 1 });
      opened = line.opens ? index : -1;
    });
    if (opened >= 0) report(UNCLOSED, { at, line: opened + 1 });
  },
};

function isDrawing(block: readonly { readonly content: string }[]): boolean {
  const signs = block.map(({ content }) => content.replace(/\s/g, '')).join('');
  return block.length > 1 && signs.replace(/[^\p{L}\p{N}]/gu, '').length < signs.length / 4;
}
