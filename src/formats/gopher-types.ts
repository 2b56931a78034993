export type ItemKind = 'menu' | 'text' | 'binary' | 'interactive';

/** How the reply to an item of this type is read. A type that nobody defined is read as text. */
export function itemKind(type: string): ItemKind {
  if ('17'.includes(type)) return 'menu';
  if ('28T'.includes(type)) return 'interactive';
  return '4569gIds;pP:M<'.includes(type) ? 'binary' : 'text';
}

const NAMES: Readonly<Record<string, string>> = {
  0: 'text',
  1: 'menu',
  2: 'CSO',
  3: 'error',
  4: 'BinHex',
  5: 'DOS binary',
  6: 'uuencoded',
  7: 'search',
  8: 'telnet',
  9: 'binary',
  '+': 'mirror',
  ':': 'bitmap',
  ';': 'video',
  '<': 'sound',
  c: 'calendar',
  d: 'document',
  g: 'GIF',
  h: 'HTML',
  i: 'info',
  I: 'image',
  M: 'MIME',
  p: 'PNG',
  P: 'PDF',
  s: 'sound',
  T: 'tn3270',
};

/** A word for a person, or null for an unknown type. */
export function itemTypeName(type: string): string | null {
  return NAMES[type] ?? null;
}
