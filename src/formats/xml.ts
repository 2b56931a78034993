import { SaxesParser } from 'saxes';
import { mendXml, withinRepairLimit } from './xml-mend.js';

export interface XmlElement {
  /** With its prefix, if it has one: `dc:date`. */
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly children: XmlElement[];
  readonly line: number;
  /** Its own text, and that of the elements within it where it holds markup such as XHTML. */
  text: string;
}

export interface XmlFault {
  readonly line: number;
  /** The parser's words. They may quote the document. */
  readonly message: string;
}

export interface XmlDocument {
  readonly root: XmlElement | null;
  readonly faults: readonly XmlFault[];
}

const MAX_DEPTH = 32;
const MAX_FAULTS = 500;
const CDATA_OR_STRAY_AMPERSAND =
  /<!\[CDATA\[.*?(?:\]\]>|$)|<!--.*?(?:-->|$)|&(?!#\d{1,7};|#x[\da-fA-F]{1,6};|\w{1,32};)/gs;

class TooBroken extends Error {}

/** Reads as much as it can of XML that may be ill-formed, and lists the faults. No entity of a DTD is expanded. */
export function parseXml(source: string): XmlDocument {
  const faults: XmlFault[] = [];
  const root = readStrictly(escapeStrayAmpersands(source, faults), faults);
  return { root: faults.length === 0 ? root : readStrictly(mendXml(source, MAX_DEPTH), []), faults };
}

function readStrictly(source: string, faults: XmlFault[]): XmlElement | null {
  const top: XmlElement = { name: '', attributes: {}, children: [], line: 0, text: '' };
  const open = [top];
  const parser = new SaxesParser();
  const addText = (text: string): void => {
    const holder = open.find(({ attributes }) => attributes.type === 'xhtml') ?? open.at(-1) ?? top;
    holder.text += text;
  };
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', ({ name, attributes }) => {
    if (open.length > MAX_DEPTH + 1) throw new TooBroken();
    const element = { name, attributes, children: [], line: parser.line, text: '' };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => {
    if (open.length > 1) open.pop();
  });
  parser.on('error', ({ message }) => {
    faults.push({ line: parser.line, message: message.replace(/^\d+:\d+: /, '') });
    if (faults.length > MAX_FAULTS) throw new TooBroken();
  });

  try {
    parser.write(source).close();
  } catch (error) {
    if (!(error instanceof TooBroken)) throw error;
    faults.push({ line: parser.line, message: 'too deeply nested or too broken to read further.' });
  }
  return top.children[0] ?? null;
}

export function childrenNamed(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child) => localName(child) === name);
}

export function localName({ name }: XmlElement): string {
  return name.slice(name.indexOf(':') + 1);
}

/** The parser would take all up to the next semicolon for an entity's name, and report the fault far from its place. */
function escapeStrayAmpersands(source: string, faults: XmlFault[]): string {
  return withinRepairLimit(source, CDATA_OR_STRAY_AMPERSAND).replace(CDATA_OR_STRAY_AMPERSAND, (found, at: number) => {
    if (found !== '&') return found;
    if (faults.length === 0) {
      faults.push({ line: source.slice(0, at).split('\n').length, message: 'an ampersand is not written as &amp;.' });
    }
    return '&amp;';
  });
}
