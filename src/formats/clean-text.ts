// Control, format, surrogate, private-use and separator characters. The two joiners stay: scripts and emoji need them.
const UNSAFE_IN_BODY = /[[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}]--[\n\t\u200c\u200d]]{1,4096}/gv;
// Colour and cursor codes go whole. If only the ESC went, "[32m" would stick to the word after it.
const TERMINAL_CODE = /\x1b\[[\d;:?]{0,64}[A-Za-z]/g;
const BEYOND_PLAIN_ASCII = /[^\n\t -~]/;
const SHORT_TEXT_CHARS = 65_536;
const MATCHES_AT_A_TIME = 4096;

/** Remote text with nothing left in it that a terminal would act on. Lines end in LF. */
export function cleanBody(text: string): string {
  return BEYOND_PLAIN_ASCII.test(text) ? replaceEvery(replaceEvery(text, TERMINAL_CODE, ''), UNSAFE_IN_BODY, '') : text;
}

/** A CR alone is no line end, except in a file that has no other kind, as old Macs saved them. */
export function withLineFeeds(text: string): string {
  return text.includes('\r') ? replaceEvery(text, text.includes('\n') ? /\r\n/g : /\r/g, '\n') : text;
}

/** As `replaceAll`, which holds about 40 bytes for every match until it is done. `replacement` has no `$`. */
export function replaceEvery(text: string, pattern: RegExp, replacement: string): string {
  if (text.length <= SHORT_TEXT_CHARS) return text.replaceAll(pattern, replacement);
  const [joined, between]: [string[], string[]] = [[], []];
  let from = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    between.push(text.slice(from, match.index));
    from = pattern.lastIndex;
    if (between.length === MATCHES_AT_A_TIME) joined.push(between.splice(0).join(replacement));
  }
  return from === 0 ? text : [...joined, ...between, text.slice(from)].join(replacement);
}

/** Remote text made safe to place within one line, or one field of a menu. */
export function cleanLine(text: string): string {
  return replaceEvery(cleanBody(text), /[\n\t]/g, ' ');
}

/** The index of the LF that ends the line at `index`, or the end of the text. */
export function lineEndAt(text: string, index: number): number {
  const lineFeed = text.indexOf('\n', index);
  return lineFeed < 0 ? text.length : lineFeed;
}

/** The number of the line at `index`, counted from 1. */
export function lineNumberAt(text: string, index: number): number {
  let number = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < index; at = text.indexOf('\n', at + 1)) number++;
  return number;
}

/** The start of the next line in which a match of a global pattern begins, though never before `from`; or Infinity. */
export function nextMatchingLine(text: string, pattern: RegExp, from: number): number {
  pattern.lastIndex = from;
  const index = pattern.exec(text)?.index;
  if (index === undefined) return Infinity;
  return index > from ? Math.max(from, text.lastIndexOf('\n', index - 1) + 1) : from;
}

/** The lines of a text, which end in LF or CR LF. A final line end does not begin another line. */
export function splitLines(text: string): string[] {
  const lines = replaceEvery(text, /\r\n/g, '\n').split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** As `splitLines`, one at a time. A list of a page's lines can take many times the memory of the page. */
export function* eachLine(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const lineFeed = text.indexOf('\n', start);
    if (lineFeed < 0) return yield text.slice(start);
    yield text.slice(start, lineFeed > start && text[lineFeed - 1] === '\r' ? lineFeed - 1 : lineFeed);
    start = lineFeed + 1;
  }
}

/** At most `limit` UTF-16 units, ending in an ellipsis where something was cut. */
export function shorten(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
