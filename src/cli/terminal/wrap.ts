import wrapAnsi from 'wrap-ansi';

const MAX_COLUMNS = 100;
/** The wrapping library takes quadratic time on a very long line, which the terminal can wrap by itself. */
const MAX_WRAPPED_CHARS = 10_000;

/** Wraps on a terminal only. `first` goes before the first line, and `rest` before each of the others. */
export function wrapped(text: string, first = '', rest = ''): string {
  const width = Math.min(process.stdout.columns || 80, MAX_COLUMNS) - first.length;
  if (!process.stdout.isTTY || text.length * 2 <= width || text.length > MAX_WRAPPED_CHARS) return first + text;
  const indent = text.slice(0, Math.min(text.length - text.trimStart().length, width >> 1));
  return first + indent + wrapAnsi(text, width - indent.length, { hard: true }).replaceAll('\n', `\n${rest}${indent}`);
}
