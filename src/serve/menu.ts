import { pipeline, type Readable, Transform } from 'node:stream';
import { cleanLine } from '../formats/clean-text.js';
import { formatMenuLine } from '../formats/gopher-menu.js';
import type { Endpoint } from '../formats/host.js';
import { decodeToText } from '../formats/percent.js';
import { tryParseUrl } from '../formats/url.js';

export const MENU_END = '.\r\n';
const MENU_WIDTH = 69;
const NOWHERE = { selector: '', host: 'null.host', port: 1 };

export function errorMenu(message: string): string {
  return formatMenuLine({ type: '3', title: message, ...NOWHERE, host: 'error.host' }) + MENU_END;
}

/** One info line, however long. Tabs become spaces, so that art and tables keep their shape. */
export function infoLine(text: string): string {
  const [first = '', ...cells] = text.split('\t');
  const title = cells.reduce((line, cell) => line + ' '.repeat(8 - (line.length % 8)) + cell, first);
  return formatMenuLine({ type: 'i', title, ...NOWHERE });
}

/** Info lines for a paragraph, broken at spaces. A word that is too long, such as a URL, stays whole. */
export function infoParagraph(text: string, firstIndent = '', indent = firstIndent): string {
  const lines: string[] = [];
  let [line, isBare] = [firstIndent, true];
  for (const word of cleanLine(text).trimEnd().split(' ')) {
    if (!isBare && word !== '' && line.length + 1 + word.length > MENU_WIDTH) {
      lines.push(line);
      [line, isBare] = [indent, true];
    }
    line += isBare ? word : ` ${word}`;
    isBare = false;
  }
  return [...lines, line].map(infoLine).join('');
}

export function headingLines(text: string, level: number): string {
  const rule = level < 3 ? infoLine((level === 1 ? '=' : '-').repeat(Math.min(MENU_WIDTH, text.length))) : '';
  return infoParagraph(text) + rule;
}

/** An item for an absolute URL of any scheme. What is not Gopher becomes a `URL:` link on `here`. */
export function linkLine(title: string, url: string, { host, port }: Endpoint): string {
  const target = tryParseUrl(url);
  if (target?.scheme !== 'gopher') return formatMenuLine({ type: 'h', title, selector: `URL:${url}`, host, port });
  return formatMenuLine({ ...target, title, selector: decodeToText(target.path) });
}

/** A text file as Gopher sends it: CR LF, leading dots doubled, and a closing dot. Its bytes are otherwise kept. */
export function framedText(text: Buffer): Buffer {
  return Buffer.from(framedLines(text.toString('latin1')) + MENU_END, 'latin1');
}

/** As `framedText`, for a text that is too large to hold for each of its readers. */
export function framedStream(text: Readable): Readable {
  let unfinishedLine = '';
  const framer = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const all = unfinishedLine + chunk.toString('latin1');
      const end = all.lastIndexOf('\n') + 1;
      unfinishedLine = all.slice(end);
      done(null, Buffer.from(framedLines(all.slice(0, end)), 'latin1'));
    },
    flush: (done) => done(null, framedText(Buffer.from(unfinishedLine, 'latin1'))),
  });
  return pipeline(text, framer, () => {});
}

function framedLines(text: string): string {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines.map((line) => `${line.startsWith('.') ? '.' : ''}${line}\r\n`).join('');
}
