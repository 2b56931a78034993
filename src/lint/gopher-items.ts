import { itemTypeName } from '../formats/gopher-types.js';
import type { GophermapLine } from '../formats/gophermap.js';
import { normaliseHost, parsePort } from '../formats/host.js';
import { schemeOf } from '../formats/resolve-link.js';
import { advice, type Fault, warning } from './rule.js';

type WrittenItem = Pick<GophermapLine & { kind: 'item' }, 'type' | 'title' | 'selector' | 'host' | 'port'>;

const UNKNOWN_TYPE = warning(
  'This line has a tab, so it is an item, and clients do not know its type.',
  'Start it with a type such as 0 or 1. If it is text, replace the tab with spaces.',
);
const BAD_PORT = warning("This item's port is not a number from 1 to 65535.", 'Correct it. The usual port is 70.');
const BAD_HOST = warning("This item's host is not a host name.", 'Write the bare name, with no scheme, port or path.');
const BAD_URL = warning(
  'A "URL:" selector must hold a whole URL, with its scheme.',
  'Write it like URL:https://example.org/.',
);
const NO_PREFIX = warning(
  'This selector is a URL, which the server will take for the name of a file.',
  'Put "URL:" in front, and use type h.',
);
const GOPHER_URL = advice(
  'A "URL:" link to Gopher fails in clients that follow a plain item.',
  'Give its type, selector, host and port as an item.',
);
const LONG_SELECTOR = advice('This selector is longer than the 255 bytes that old clients allow.', 'Shorten the path.');
const LONG_TITLE = advice(
  'This line is wider than a terminal, and many clients do not wrap it.',
  'Keep it under 70 characters.',
);

/** What is wrong with an item, in a menu as it is sent or in a gophermap. */
export function faultOfItem({ type, title, selector, host, port }: WrittenItem): Fault | null {
  if (!itemTypeName(type)) return UNKNOWN_TYPE;
  const url = /^\/?URL:(.*)/i.exec(selector)?.[1]?.trim();
  if (url !== undefined)
    return schemeOf(url) ? (schemeOf(url) === 'gopher' ? GOPHER_URL : faultOfTitle(title)) : BAD_URL;
  if (/^(https?|gemini|gopher):\/\//i.test(selector)) return NO_PREFIX;
  if (host !== null && !normaliseHost(host)) return BAD_HOST;
  if (port !== null && !parsePort(port)) return BAD_PORT;
  return selector.length > 255 ? LONG_SELECTOR : faultOfTitle(title);
}

/** Whether the first character of a line stands apart as a type. In `games`, `1996` and `1st` it is part of a word. */
export function startsWithType(type: string, title: string): boolean {
  return /^\p{Lu}[\p{Ll}\d]/u.test(title) || (/\d/.test(type) && /^\p{L}{3}/u.test(title));
}

/** RFC 1436 asks for 70, which servers' own listings pass without harm. */
export function faultOfTitle(title: string): Fault | null {
  return title.trimEnd().length > 80 ? LONG_TITLE : null;
}

const ITEM =
  /^[0-9+:;<a-zA-Z][^\t]*\t(\/|URL:|[^\t]*\t(?=[^\t ]*[a-z.)])[^\t ]*\t ?\d{1,5} ?(\t|$))|^i[^\t]*\t[^\t]*(\t|$)/;

/** Tells a menu, however faulty, from a text that has tabs for indents or for a table. */
export function looksLikeMenu(body: Buffer): boolean {
  const lines = body
    .toString('latin1', 0, 16_384)
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && line !== '.');
  const items = lines.filter((line) => itemTypeName(line.charAt(0)) && ITEM.test(line));
  const isComplete = (line: string): boolean => /^([^\t]*\t){3} ?\d/.test(line);
  return (
    lines.length === 0 || items.some((line) => isComplete(line) || line[0] !== 'i') || 2 * items.length > lines.length
  );
}
