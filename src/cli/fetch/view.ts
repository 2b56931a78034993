import type { ViewFields } from '../../page/results/content.js';
import { paint } from '../terminal/output.js';

/** One view of a page for a person, with the offsets to go on from. */
export function renderView(result: ViewFields): string {
  const at = (offset: number): string => paint('dim', String(offset).padStart(7));
  if (result.matches)
    return result.matches.map(({ offset, text }) => `${at(offset)}  ${text}`).join('\n') || 'No match.';
  if (result.outline) {
    return (
      result.outline.map(({ offset, level, text }) => `${at(offset)}${'  '.repeat(level)}${text}`).join('\n') ||
      'No headings.'
    );
  }
  if (result.links) {
    return (
      result.links
        .map(({ url, text }, index) => `[${index + 1}] ${paint('cyan', url)}${text ? ` ${text}` : ''}`)
        .join('\n') || 'No links.'
    );
  }
  return result.text ?? '';
}
