const TOKEN =
  /<!\[CDATA\[.*?(?:\]\]>|$)|<!--.*?(?:-->|$)|<[?!][^<>]*>|<(\/?)([a-z_][\w:.-]*)((?:\s[^<>]*)?\/?)>|[<&]|\]\]>/gis;
const REFERENCE = /&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|amp|lt|gt|quot|apos);/y;
const ATTRIBUTE = /\s([a-z_][\w:.-]*)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))/gi;
const NEVER_CLOSED_IN_HTML = /^(br|hr|img|meta|input|wbr)$/i;
const MIN_REPAIRS = 30_000;
const CHARS_PER_REPAIR = 14;

/**
 * Rewrites ill-formed XML so that each fault stays within its element. The usual cause is HTML pasted into a feed,
 * and a strict parser would lose all that follows. Line numbers are kept.
 */
export function mendXml(source: string, maxDepth: number): string {
  const open: string[] = [];
  const closeFrom = (index: number): string =>
    index < 0
      ? ''
      : open
          .splice(index)
          .map((name) => `</${name}>`)
          .reverse()
          .join('');

  const mended = withinRepairLimit(source, TOKEN).replace(
    TOKEN,
    (found, slash: string, name: string | undefined, rest: string, at: number) => {
      if (name === undefined) return mendText(found, source, at);
      const lineEnds = rest.replace(/[^\n]+/g, '');
      if (slash) return closeFrom(open.indexOf(name)) + lineEnds;
      const attributes = attributesOf(rest);
      const isEmpty =
        rest.endsWith('/') || NEVER_CLOSED_IN_HTML.test(name) || (name === 'link' && attributes.includes(' href='));
      if (isEmpty || open.length >= maxDepth) return `<${name}${attributes}${lineEnds}/>`;
      // A second <entry> or <p> means that the first was left open.
      const closed = closeFrom(open.indexOf(name));
      open.push(name);
      return `${closed}<${name}${attributes}${lineEnds}>`;
    },
  );
  return mended + closeFrom(0);
}

/**
 * Cuts a text that has more matches of `marks` than any real document of its size. Each is mended one at a time,
 * so a text of nothing else would cost many times as much as a sound one.
 */
export function withinRepairLimit(source: string, marks: RegExp): string {
  marks.lastIndex = 0;
  for (let left = Math.max(MIN_REPAIRS, source.length / CHARS_PER_REPAIR); left > 0; left--)
    if (!marks.test(source)) return source;
  return source.slice(0, marks.lastIndex);
}

function mendText(found: string, source: string, at: number): string {
  if (found === '<') return '&lt;';
  if (found === ']]>') return ']]&gt;';
  if (found === '&') return isReference(source, at) ? found : '&amp;';
  return found.startsWith('<![CDATA[') ? found : found.replace(/[^\n]+/g, '');
}

function attributesOf(tagText: string): string {
  const values = new Map<string, string>();
  for (const [, name = '', doubled, single, bare = ''] of tagText.replace(/\/$/, '').matchAll(ATTRIBUTE)) {
    const value = doubled ?? single ?? bare;
    const escaped = value.replace(/&/g, (found, at: number) => (isReference(value, at) ? found : '&amp;'));
    values.set(name, escaped.replaceAll('"', '&quot;').replaceAll('\n', ' '));
  }
  return [...values].map(([name, value]) => ` ${name}="${value}"`).join('');
}

function isReference(text: string, at: number): boolean {
  REFERENCE.lastIndex = at;
  return REFERENCE.test(text);
}
