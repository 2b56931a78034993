import { decodeHTMLStrict } from 'entities/decode';
import { Tokenizer } from 'htmlparser2';

export interface XmlElement {
  /** With its prefix, if it has one: `dc:date`. */
  readonly name: string;
  readonly attributes: Record<string, string>;
  readonly children: XmlElement[];
  readonly line: number;
  /** Its own text, and that of the elements within it where it holds markup such as XHTML. */
  text: string;
}

const MAX_DEPTH = 32;
/** Far more than a real feed has. Reading stops there. */
const MAX_UNCLOSED_ENTRIES = 15_000;
const NEVER_CLOSED_IN_HTML = /^(br|hr|img|meta|input|wbr)$/i;
/** CDATA, a comment, or a `<` that begins no whole tag, as in "I <3 it" or where a quote is left open. */
const SECTION_OR_STRAY_BRACKET =
  /<!\[CDATA\[.*?(?:\]\]>|$)|<!--.*?(?:-->|$)|<(?!![^<>]*>|\?[^<>]*\?>|\/?[a-z_\xc0-\uffff][^<>=]*(?:=\s*(?:"[^<"]*"|'[^<']*'|(?!["'\s]))[^<>=]*){0,64}>)/gis;

/**
 * The root element of XML that may be ill-formed. The usual cause is HTML pasted into a feed, so each fault stays within
 * its element, and HTML's entities are known. No entity of a DTD is expanded.
 */
export function parseXml(written: string): XmlElement | null {
  // The tokenizer would take all up to the next bracket or quote for a tag, and with it the end of the element.
  const source = written.replace(SECTION_OR_STRAY_BRACKET, (found) => (found === '<' ? '&lt;' : found));
  const top: XmlElement = { name: '', attributes: {}, children: [], line: 1, text: '' };
  const open = [top];
  let [element, attribute, counted, unclosed] = [top, '', 0, 0];

  function startTag(start: number, end: number): void {
    let { line } = element;
    for (; counted < start; counted++) if (source[counted] === '\n') line++;
    element = { name: source.slice(start, end), attributes: {}, children: [], line, text: '' };
  }
  function addElement(isEmpty: boolean): void {
    const { name, attributes } = element;
    // An entry within an entry means that the first was left open.
    if ((name === 'entry' || name === 'item') && close(name) && ++unclosed > MAX_UNCLOSED_ENTRIES) tokenizer.pause();
    open.at(-1)?.children.push(element);
    const holdsNothing = isEmpty || NEVER_CLOSED_IN_HTML.test(name) || (name === 'link' && 'href' in attributes);
    if (!holdsNothing && open.length <= MAX_DEPTH) open.push(element);
  }
  function close(name: string): boolean {
    const depth = open.findLastIndex((each) => each.name === name);
    return depth > 0 && open.splice(depth).length > 0;
  }
  function addText(text: string): void {
    const holder = open.find(({ attributes }) => attributes.type === 'xhtml') ?? open.at(-1) ?? top;
    holder.text += text;
  }
  const ignore = (): void => {};

  // htmlparser2's Parser is not used, because its stack of open elements has no limit and takes quadratic time.
  const tokenizer = new Tokenizer(
    { xmlMode: true, decodeEntities: false },
    {
      onopentagname: startTag,
      onattribname(start, end) {
        attribute = source.slice(start, end);
      },
      onattribdata(start, end) {
        element.attributes[attribute] = decodeHTMLStrict(source.slice(start, end));
      },
      onopentagend: () => addElement(false),
      onselfclosingtag: () => addElement(true),
      onclosetag: (start, end) => close(source.slice(start, end)),
      ontext: (start, end) => addText(decodeHTMLStrict(source.slice(start, end))),
      oncdata: (start, end, closingLength) => addText(source.slice(start, end - closingLength)),
      onattribend: ignore,
      onattribentity: ignore,
      ontextentity: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );
  tokenizer.write(source);
  tokenizer.end();
  return top.children[0] ?? null;
}

export function childrenNamed(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child) => localName(child) === name);
}

export function localName({ name }: XmlElement): string {
  return name.slice(name.indexOf(':') + 1);
}
