import { TextDecoder } from 'node:util';
import { PorchlightError } from '../errors/error.js';
import { decodeText, markedCharset } from './charset.js';
import { cleanLine, shorten } from './clean-text.js';
import { parseGemtextLine } from './gemtext.js';
import type { ByteString } from './percent.js';
import { type IndexFields, parseIndexField } from './self-index.js';

/** Takes a page's words piece by piece. No word is split between two pieces, unless it fills one. */
export interface WordSink {
  add(piece: string): void;
}

export interface IndexEntry<Words> extends IndexFields {
  /** As it was written. */
  readonly target: string;
  readonly title: string | null;
  readonly summary: string | null;
  readonly words: Words;
  /** The first of its fields whose value could not be read. */
  readonly badField?: string | null;
}

const PIECE_BYTES = 65_536;
/** Of a title, and of a summary. */
const MAX_TEXT_LENGTH = 300;
const [TAB, SPACE] = [0x09, 0x20];
/** The first byte of a link, a heading, a quotation, a list item, a fence or a byte order mark. No other line needs decoding. */
const MARKS = '=#>*`\xef';

/** Reads an unpacked self-index as it streams past. It holds no whole line, since one can be many megabytes. */
export class SelfIndexReader<Words extends WordSink> {
  readonly #newWords: () => Words;
  #pending: Buffer = Buffer.alloc(0);
  /** Undefined until the first bytes have shown whether they are UTF-16. */
  #wide: TextDecoder | null | undefined;
  #isMidLine = false;
  #isPreformatted = false;
  #title: string | null = null;
  #entry: IndexEntry<Words> | null = null;
  /** The last entry, for as long as the lines below it are its summary and its fields. */
  #above: IndexEntry<Words> | null = null;
  #isJustBelowLink = false;
  #isLineOfAbove = false;
  /** Whether anything but white space has been read. */
  hasText = false;

  constructor(newWords: () => Words) {
    this.#newWords = newWords;
  }

  /** The entries that this chunk completes. Throws INVALID_INDEX at bytes that are not text. */
  take(chunk: Buffer): IndexEntry<Words>[] {
    const bytes = this.#afterPending(chunk);
    if (!bytes) return [];
    // An archive of a site holds link lines too, and must not pass for its index.
    if (bytes.includes(0)) throw new PorchlightError('INVALID_INDEX', 'The file is not text. Nothing was changed.');
    const entries: IndexEntry<Words>[] = [];
    const text = bytes.toString('latin1');
    for (let from = 0; ; ) {
      const lineEnd = text.slice(from, from + PIECE_BYTES).indexOf('\n');
      if (lineEnd < 0 && text.length - from < PIECE_BYTES) {
        this.#pending = bytes.subarray(from);
        return entries;
      }
      const length = lineEnd < 0 ? lastBreakIn(bytes.subarray(from, from + PIECE_BYTES)) : lineEnd + 1;
      const isPlain = !this.#isMidLine && this.hasText && lineEnd >= 0 && !MARKS.includes(text.charAt(from));
      if (isPlain) this.#title = null;
      // A slice of `text` would keep the whole chunk in memory for as long as one of its words.
      else this.#read(bytes.toString('latin1', from, from + length));
      const entry = lineEnd >= 0 && this.#endLine();
      if (entry) entries.push(entry);
      from += length;
    }
  }

  /** The entries that are left. */
  end(): IndexEntry<Words>[] {
    this.#read(this.#pending.toString('latin1'));
    return [this.#endLine(), this.#endLine()].filter((entry) => entry !== null);
  }

  /** All that is still unread, as UTF-8 or as single bytes; null while it is too little to tell. */
  #afterPending(chunk: Buffer): Buffer | null {
    if (this.#wide !== undefined) return Buffer.concat([this.#pending, this.#narrowed(chunk)]);
    this.#pending = Buffer.concat([this.#pending, chunk]);
    if (this.#pending.length < 2) return null;
    const encoding = markedCharset(this.#pending);
    this.#wide = encoding?.startsWith('utf-16') ? new TextDecoder(encoding) : null;
    return this.#narrowed(this.#pending);
  }

  #narrowed(chunk: Buffer): Buffer {
    return this.#wide ? Buffer.from(this.#wide.decode(chunk, { stream: true })) : chunk;
  }

  #read(piece: ByteString): void {
    if (this.#isMidLine) return void this.#entry?.words.add(decoded(piece));
    this.#isMidLine = true;
    const line = parseGemtextLine(decoded(piece).trimEnd(), this.#isPreformatted);
    this.hasText ||= line.content !== '';
    if (line.type === 'fence') this.#isPreformatted = line.opens;
    if (line.type === 'link') {
      this.#entry = {
        target: line.target,
        title: this.#title === null ? null : bounded(this.#title),
        summary: null,
        words: this.#newWords(),
      };
      this.#entry.words.add(line.label ?? '');
    }
    if (line.type === 'quote' && this.#isJustBelowLink) this.#addToAbove({ summary: bounded(line.text) });
    if (line.type === 'list') this.#addToAbove(parseIndexField(line.text) ?? { badField: bounded(line.text) });
    this.#title = line.type === 'heading' && line.level === 1 ? line.text : null;
  }

  /** What was said first stands. */
  #addToAbove(said: Partial<IndexEntry<Words>>): void {
    const above = this.#above;
    this.#above = above && { ...said, ...above, summary: above.summary ?? said.summary ?? null };
    this.#isLineOfAbove = true;
  }

  #endLine(): IndexEntry<Words> | null {
    const finished = this.#isLineOfAbove ? null : this.#above;
    if (!this.#isLineOfAbove) this.#above = this.#entry;
    this.#isJustBelowLink = this.#entry !== null;
    this.#entry = null;
    this.#isMidLine = false;
    this.#isLineOfAbove = false;
    return finished;
  }
}

/** Each piece is decoded apart, since an index that was joined from several may mix charsets. */
function decoded(piece: ByteString): string {
  return /[\x80-\xff]/.test(piece) ? decodeText(Buffer.from(piece, 'latin1')).text : piece;
}

function bounded(text: string): string | null {
  return shorten(cleanLine(text), MAX_TEXT_LENGTH) || null;
}

/** Where to cut a piece: after its last word, or failing that before its last character. */
function lastBreakIn(window: Buffer): number {
  const gap = Math.max(window.lastIndexOf(SPACE), window.lastIndexOf(TAB));
  if (gap >= 0) return gap + 1;
  let at = window.length - 1;
  while (at > window.length - 4 && (window.readUInt8(at) & 0xc0) === 0x80) at--;
  return at;
}
