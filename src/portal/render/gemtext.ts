import { cleanBody, cleanLine } from '../../formats/clean-text.js';
import { FENCE, parseGemtextLine } from '../../formats/gemtext.js';
import type { Block } from '../document.js';
import { targetOf } from './links.js';
import { type SimpleLine, simplify } from './simplify.js';

export function renderGemtext(blocks: readonly Block[]): string {
  return `${simplify(blocks).map(gemtextOf).join('\n')}\n`;
}

function gemtextOf(line: SimpleLine): string {
  switch (line.kind) {
    case 'heading':
      return `${'#'.repeat(line.level)} ${cleanLine(line.text)}`;
    case 'quote':
      return `> ${cleanLine(line.text)}`;
    case 'item':
      return `* ${cleanLine(line.text)}`;
    case 'link': {
      const target = targetOf(line.to, 'gemini');
      return target ? `=> ${target} ${cleanLine(line.label)}` : plain(line.label);
    }
    case 'preformatted': {
      const lines = cleanBody(line.lines.join('\n')).replace(/^(?=```)/gm, ' ');
      return `${FENCE}${cleanLine(line.alt)}\n${lines}\n${FENCE}`;
    }
    default:
      return plain(line.text);
  }
}

/** Gemtext has no escapes, but a line that starts with a space is always text. */
function plain(words: string): string {
  const line = cleanLine(words);
  return parseGemtextLine(line, false).type === 'text' && !line.startsWith('=>') ? line : ` ${line}`;
}
