// Offsets count code points, as gopher-mcp's did, while strings are indexed in UTF-16 units.

const SURROGATE = /[\ud800-\udbff]/;

export function countCodePoints(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let index = 0; index < text.length; index += widthAt(text, index)) count++;
  return count;
}

/** The index that lies `count` code points after index `from`, or the end of the text. */
export function advance(text: string, from: number, count: number): number {
  if (!SURROGATE.test(text.slice(from, from + count))) return Math.min(text.length, from + count);
  let index = from;
  for (let left = count; left > 0 && index < text.length; left--) index += widthAt(text, index);
  return index;
}

function widthAt(text: string, index: number): number {
  return (text.charCodeAt(index) & 0xfc00) === 0xd800 ? 2 : 1;
}
