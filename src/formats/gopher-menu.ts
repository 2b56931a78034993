import { isAscii } from 'node:buffer';
import { chooseCharset, decodeAs, markedCharset } from './charset.js';
import { cleanBody, cleanLine, eachLine, lineEndAt, nextMatchingLine, replaceEvery } from './clean-text.js';
import { formatAuthority, normaliseHost, parsePort } from './host.js';
import { type ByteString, encodePath } from './percent.js';
import { MAX_URL_LENGTH } from './url.js';

export interface MenuItem {
  /** `i` also stands for a line that is too broken to follow. */
  readonly type: string;
  readonly title: string;
  /** For display. `url` keeps the selector's exact bytes. */
  readonly selector: string;
  readonly host: string;
  readonly port: number;
  /** Where the item leads; empty for info and error lines. */
  readonly url: string;
}

/** Global patterns that pick out the items worth parsing: those whose title, or whose line as bytes, has a match. */
export interface MenuClues {
  readonly title?: RegExp;
  readonly line?: RegExp;
}

interface MenuOptions {
  readonly charset?: string;
  readonly maxLines?: number;
  /** The reply was cut short, so a last line with no end could lead to the wrong port. */
  readonly isCut?: boolean;
  /** A very long title goes on in info lines. Items are then no longer numbered as the lines were. */
  readonly wraps?: boolean;
}

/** An item's number, and where its line and its title begin. */
interface MenuPosition {
  offset: number;
  lineAt: number;
  titleAt: number;
}

const START: Readonly<MenuPosition> = { offset: 0, lineAt: 0, titleAt: 0 };
/** As many as a reply of the default size can hold. A parsed line takes some 80 bytes, however short it is. */
const MAX_MENU_LINES = 2 ** 20;
/** A longer title may not fit in the smallest result that a client shows whole. */
const LONG_TITLE = /(?<![^\n])[^\n]{2049}/;
const PIECE_OF_TITLE = /.{1,1000}(?: |$)|.{1,1000}/gsu;
const EMPTY_LINE: MenuItem = { type: 'i', title: '', selector: '', host: '', port: 0, url: '' };

// The `m` flag would also end a line at a lone CR.
const CLOSING_DOT = /(?<![^\n])\.\r{0,2}\n|(?<![^\n])\.\r?$/;
const AROUND_THE_TITLE = /(?<![^\n])[!-~](?=[^\t\n]*\t)|\t[^\n]*|\r/g;
const TYPE_TO_MIRROR = /(?<![^\n])(?![i3+])[!-~](?=[^\t\n]*\t)/g;
/** Every line that leads somewhere has a port, or a selector that may start with "URL:". */
export const MAY_BE_LINK = /(?<![^\n])[^i3\t\n][^\t\n]*\t(?:[^\t\n]*?[Uu][Rr][Ll]:|[^\t\n]*\t[^\t\n]+\t[^\t\n\d]*\d)/g;

/**
 * A menu, with one item for each line. It is held as text, and a line is parsed only when it is asked for. Nothing is
 * hidden: what cannot be followed is shown as info.
 */
export class Menu {
  readonly length: number;
  /** It ended with its closing dot. */
  readonly terminated: boolean;
  /** It goes on past `maxLines`. */
  readonly hasMore: boolean;
  /** The title of every item, one to a line. */
  readonly titles: string;
  readonly #lines: ByteString;
  readonly #charset: string;
  /** Windows are asked for in order, so the search for a line starts at the one that was asked for last. */
  #bookmark = START;
  #items: WeakRef<MenuItem[]> | undefined;
  #lastHost: { field: ByteString; shown: string; name: string | null } = { field: '', shown: '', name: null };

  constructor(body: Buffer, { charset = 'utf-8', maxLines = MAX_MENU_LINES, isCut, wraps }: MenuOptions = {}) {
    const content = withoutMark(body);
    const bytes = content.toString('latin1');
    const dotAt = closingDotIn(bytes);
    const end = dotAt >= 0 ? dotAt : isCut ? bytes.lastIndexOf('\n') + 1 : bytes.length;
    let [count, at] = [0, 0];
    for (; at < end && count < maxLines; count++) at = lineEndAt(bytes, at) + 1;
    this.length = count;
    this.hasMore = at < end;
    this.terminated = dotAt >= 0 && !this.hasMore;
    this.#lines = bytes.slice(0, at);
    this.#charset = charset;
    const text = isAscii(content) ? this.#lines : decodeAs(content.subarray(0, at), charset);
    this.titles = cleanBody(replaceEvery(text, AROUND_THE_TITLE, ''));
    if (wraps) [this.#lines, this.titles, this.length] = withTitlesWrapped(this.#lines, this.titles, count);
  }

  /** The same menu for a reader who pages by items, which cannot stop within one. Null if no title is too long. */
  wrapped(): Menu | null {
    if (!LONG_TITLE.test(this.titles)) return null;
    return new Menu(Buffer.from(this.#lines, 'latin1'), { charset: this.#charset, wraps: true });
  }

  /** Every item at once. That can take many times the room of the menu, so the list is kept only while it is in use. */
  get items(): MenuItem[] {
    const items = this.#items?.deref() ?? Array.from(this.entries(), ({ item }) => item);
    this.#items = new WeakRef(items);
    return items;
  }

  first(count: number): MenuItem[] {
    const items: MenuItem[] = [];
    for (const { item } of this.entries()) if (items.push(item) >= count) break;
    return items;
  }

  /** The items from an offset on, each with the index of its title in `titles`. */
  *entries(from = 0, clues?: MenuClues): Generator<{ offset: number; titleAt: number; item: MenuItem }> {
    const [lines, titles, place] = [this.#lines, this.titles, this.#seek(from)];
    const skipToClue = clues && this.#skipperTo(clues);
    let [mirrored, mirroredAt] = ['1', 0];
    let [previous, item] = ['\n', EMPTY_LINE];
    for (skipToClue?.(place); place.offset < this.length; skipToClue?.(place)) {
      const { offset, lineAt, titleAt } = place;
      this.#step(place);
      const line = lines.slice(lineAt, place.lineAt - 1);
      const isMirror = line.startsWith('+');
      if (isMirror) {
        for (const [type] of lines.slice(mirroredAt, lineAt).matchAll(TYPE_TO_MIRROR)) mirrored = type;
        mirroredAt = lineAt;
      }
      // A run of equal lines, such as blank ones, is one object.
      if (line !== previous || isMirror) item = this.#parse(line, titles.slice(titleAt, place.titleAt - 1), mirrored);
      previous = line;
      yield { offset, titleAt, item };
    }
  }

  #step(place: MenuPosition): void {
    place.offset++;
    place.lineAt = lineEndAt(this.#lines, place.lineAt) + 1;
    place.titleAt = lineEndAt(this.titles, place.titleAt) + 1;
  }

  #seek(offset: number): MenuPosition {
    const place = { ...(offset < this.#bookmark.offset ? START : this.#bookmark) };
    while (place.offset < Math.min(offset, this.length)) this.#step(place);
    if (offset > 0) this.#bookmark = { ...place };
    return place;
  }

  /** Gives a function that moves a place on to the next item that has a clue. */
  #skipperTo({ line, title }: MenuClues): (place: MenuPosition) => void {
    const next = (text: string, clue: RegExp | undefined, from: number): number =>
      clue ? nextMatchingLine(text, clue, from) : Infinity;
    let [lineAt, titleAt] = [-1, -1];
    return (place) => {
      if (lineAt < place.lineAt) lineAt = next(this.#lines, line, place.lineAt);
      if (titleAt < place.titleAt) titleAt = next(this.titles, title, place.titleAt);
      if (lineAt === Infinity && titleAt === Infinity) place.offset = this.length;
      while (place.offset < this.length && place.lineAt < lineAt && place.titleAt < titleAt) this.#step(place);
    };
  }

  /** `mirrored` is the type that a line of type `+` stands for. */
  #parse(line: ByteString, title: string, mirrored: string): MenuItem {
    if (!line.includes('\t') || !/^[!-~]/.test(line)) return info(title);
    const [, selector = '', hostField = '', portField = ''] = line.replace(/\r{1,2}$/, '').split('\t', 4);
    if (selector.length > MAX_URL_LENGTH) return info(title);
    if (hostField !== this.#lastHost.field) {
      const shown = this.#readable(hostField).trim();
      this.#lastHost = { field: hostField, shown, name: normaliseHost(shown) };
    }
    const { shown: host, name } = this.#lastHost;
    const [type, port] = [line.charAt(0), parsePort(portField.trim()) ?? 0];
    const item = { type, title, selector: this.#readable(selector), host, port, url: '' };
    if (type === 'i' || type === '3') return item;
    const url = externalUrl(item.selector) ?? itemUrl(type === '+' ? mirrored : type, selector, name, port);
    return url ? { ...item, url } : info(title);
  }

  #readable(field: ByteString): string {
    return /[^ -~]/.test(field) ? cleanLine(decodeAs(Buffer.from(field, 'latin1'), this.#charset)) : field;
  }
}

function withTitlesWrapped(
  lines: ByteString,
  titles: string,
  count: number,
): [lines: ByteString, titles: string, count: number] {
  const [allLines, allTitles] = [lines.split('\n'), titles.split('\n')];
  let added = 0;
  for (const [at, title] of allTitles.entries()) {
    const pieces = LONG_TITLE.test(title) ? title.match(PIECE_OF_TITLE) : null;
    if (!pieces) continue;
    allTitles[at] = pieces.join('\n');
    // A line with no tab is an info line. They are numbered, since equal lines are taken for one item.
    for (let piece = 1; piece < pieces.length; piece++) allLines[at] += `\n${added++}`;
  }
  return [allLines.join('\n'), allTitles.join('\n'), count + added];
}

/** Selectors must keep their bytes, so a menu is split before it is decoded. */
function withoutMark(body: Buffer): Buffer {
  return markedCharset(body) === 'utf-8' ? body.subarray(3) : body;
}

/** Where the line that holds only a dot begins, or -1. */
export function closingDotIn(bytes: ByteString): number {
  return bytes.search(CLOSING_DOT);
}

/** The lines of a menu before its closing dot, still as bytes. */
export function* eachMenuLine(body: Buffer): Generator<ByteString> {
  for (const each of eachLine(withoutMark(body).toString('latin1'))) {
    const line = each.endsWith('\r') ? each.slice(0, -1) : each;
    if (line === '.') return;
    yield line;
  }
}

/** Reads a whole menu, guessing its charset unless one is named. */
export function parseGopherMenu(body: Buffer, charset?: string): MenuItem[] {
  return new Menu(body, { charset: chooseCharset(body, { override: charset }), maxLines: Infinity }).items;
}

/** Where it expects a text file to be asked for, the commonest server sends its errors as bare text. */
const GOPHERNICUS_ERROR =
  /^Error: (File or directory not found!|Access denied!)[^\n]*\n(_+\r\n +Gophered by Gophernicus[^\n]*\n)?$/;

export const MAX_ERROR_BYTES = 4096;

/** A quick look at the first byte: "3", or the E of "Error". */
export function mayBeErrorLine(body: Buffer): boolean {
  return (body[0] === 0x33 || body[0] === 0x45) && body.length <= MAX_ERROR_BYTES;
}

/** The message of a reply that is an error line and leads nowhere, or null for any other reply. */
export function errorLineOf(body: Buffer, charset = 'utf-8'): string | null {
  if (!mayBeErrorLine(body)) return null;
  if (body[0] !== 0x33) return GOPHERNICUS_ERROR.exec(body.toString('latin1'))?.[1] ?? null;
  const lines = [...eachMenuLine(body)];
  // A table of figures may start with a 3 too, but its fourth field is no port and its other rows are no info lines.
  const wellFormed = /^3[^\t]*(\t[^\t]*){2}\t ?\d+ ?(\t\+)?$|^3\D[^\t]*\t[^\t]*(\t[^\t]*\t?)?$/.test(lines[0] ?? '');
  const restIsRemarks = lines.slice(1).every((line) => /^([i3].*\t|$)/s.test(line));
  return wellFormed && restIsRemarks ? (new Menu(body, { charset }).items[0]?.title.trim() ?? '') : null;
}

/** Writes one line of a menu. No field can break out of its place. */
export function formatMenuLine({ type, title, selector, host, port }: Omit<MenuItem, 'url'>): string {
  return `${type}${cleanLine(title)}\t${cleanLine(selector)}\t${cleanLine(host)}\t${port}\r\n`;
}

function info(title: string): MenuItem {
  return title === '' ? EMPTY_LINE : { type: 'i', title, selector: '', host: '', port: 0, url: '' };
}

function externalUrl(selector: string): string | null {
  return /^\/?URL:\s*(\S.*)/i.exec(selector)?.[1]?.trim().replaceAll(' ', '%20') ?? null;
}

function itemUrl(type: string, selector: ByteString, host: string | null, port: number): string | null {
  return host && port ? `gopher://${formatAuthority({ host, port })}/${encodePath(type + selector)}` : null;
}
