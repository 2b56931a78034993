import { parseGemtext } from '../../formats/gemtext.js';
import { formatMenuLine } from '../../formats/gopher-menu.js';
import type { Endpoint } from '../../formats/host.js';
import { headingLines, infoLine, infoParagraph, linkLine, MENU_END } from '../../serve/menu.js';
import type { Block, Link } from '../document.js';
import { asksForInput } from '../routes.js';
import { targetOf } from './links.js';
import { type SimpleLine, simplify } from './simplify.js';

export function renderMenu(blocks: readonly Block[], here: Endpoint): string {
  const lines = simplify(blocks).map((line) => menuLinesOf(line, here));
  return lines.join('') + MENU_END;
}

/** One item for each line. Nothing is wrapped, since each item costs a model tokens. */
export function gemtextAsMenu(gemtext: string, here: Endpoint): string {
  const lines = parseGemtext(gemtext).map((line) => {
    if (line.type === 'fence') return '';
    if (line.type !== 'link') return infoLine(line.content);
    const title = line.label ?? line.target;
    return line.target.startsWith('/')
      ? formatMenuLine({ type: '1', title, selector: line.target, ...here })
      : item({ to: line.target, label: title }, here);
  });
  return lines.join('') + MENU_END;
}

function menuLinesOf(line: SimpleLine, here: Endpoint): string {
  switch (line.kind) {
    case 'heading':
      return headingLines(line.text, line.level);
    case 'quote':
      return infoParagraph(line.text, '> ');
    case 'item':
      return infoParagraph(line.text, '* ', '  ');
    case 'link':
      return item(line, here);
    case 'preformatted':
      return line.lines.map(infoLine).join('');
    default:
      return infoParagraph(line.text);
  }
}

function item({ to, label, itemType = '1' }: Link, here: Endpoint): string {
  const target = targetOf(to, 'gopher');
  if (!target) return infoParagraph(label);
  if (typeof to === 'string') return linkLine(label, target, here);
  return formatMenuLine({ type: asksForInput(to) ? '7' : itemType, title: label, selector: target, ...here });
}
