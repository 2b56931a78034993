// Which files of a published folder are not for visitors, as far as a name and some bytes can tell.
import { decodeText, markedCharset } from './charset.js';
import { mapSyntaxOf, mediaTypeOfFile } from './file-types.js';

/** A `script` was meant to be run, so its source is private. A `leftover` is an editor's copy or a backup. */
export type PrivateKind = 'hidden' | 'script' | 'leftover' | 'key';

const HIDDEN = /^\.(?!well-known(\/|$))|\/\./;
const SCRIPT_FOLDER = /(^|\/)[sf]?cgi-bin(\/|$)/i;
/** With any ending that an editor or a backup adds. */
const SCRIPT_NAME = /\.[dsf]?cgi([.~][^/]*)?$/i;
const DOUBTFUL_FOLDER = /(^|\/)[sf]?cgi\//i;
const INTERPRETED = /^(#! ?\/|<\?php)/;
const SHELL_COMMAND = /^\s*(echo|printf) ["'$-]|^(echo|printf) /m;
const SCRIPT_START_BYTES = 1024;

const LEFTOVERS = [
  /.~$|^#.+#$/,
  /\.(bak|backup|orig|rej|sw[op])([._-]?\d[\d_-]*)?(\.gz)?$/i,
  // Alone, these may be the file's own extension, as in FILES.OLD.
  /\.\w+\.(old|save|tmp)(\.?\d+)?$/i,
  /^(\.env|\.htpasswd|(backup|dump)[\d_-]*\.(sql|tar|tgz|zip)(\.gz)?)$/i,
];

/** PEM of every kind, which OpenSSH and PGP write too, or PuTTY's format. */
const KEY_START = /-{4} ?BEGIN [A-Z\d ]{0,24}(?:PRIVATE|SECRET) KEY(?: BLOCK)? ?-{4,5}|^Private-Lines: \d+/gm;
const KEY_HEADER = /^[ \t>#]*[\w-]{1,20}: .*/gm;
/** What parts a key's lines, also in a quotation, a comment or a string of some program. */
const LINE_BREAK = /(?:\\[nr]|[\s>#"',])+/g;
/** A first line of Base64, which neither prose nor a row of x is. */
const KEY_LINE = /^(?![xX]{20})[A-Za-z\d+/=]{40}/;
/** Three lines, or fewer that the closing line follows. An article shows only the start. */
const KEY_BODY = /^(?:[A-Za-z\d+/]{180}|[A-Za-z\d+/=]{40,}(?:-{4}|$))/;
const KEY_BODY_LENGTH = 1024;

/** How the key files of an onion service, signify, minisign and age start. */
const OTHER_KEY_FILE =
  /^(?:== ed25519v1-secret: |untrusted comment: .*secret key\r?\n|(?:#.*\n){0,3}AGE-SECRET-KEY-1[A-Z\d]{58})/;
const OTHER_KEY_LENGTH = 512;

const SEQUENCE = '30(?:[0-7].|80|81..|82.{4}|83.{6})';
const PKCS_OID = '060[9a]2a864886f70d01';
/** How each binary format starts, in hexadecimal. */
const BINARY_KEYS = [
  // PKCS #8, PKCS #1 and SEC 1: version 0 or 1, and then an algorithm, a modulus or the key.
  new RegExp(`^${SEQUENCE}02010[01](?:30|02|04)`),
  // PKCS #8 with a password.
  new RegExp(`^${SEQUENCE}${SEQUENCE}${PKCS_OID}(?:05|0c)`),
  // PKCS #12: version 3, and then PKCS #7 content.
  new RegExp(`^${SEQUENCE}020103${SEQUENCE}${PKCS_OID}07`),
  // OpenPGP: a secret-key packet's tag and length, and then its version, time and algorithm.
  /^(?:94..|95.{4}|c5(?:..|[cd]...|ff.{8}))0[456].{8}(?:0[123]|1[012369abc])/,
];

/** Why a file or folder is private, by its path from the site's root alone. The path has no slash at either end. */
export function privateByPath(path: string): PrivateKind | null {
  if (HIDDEN.test(path)) return 'hidden';
  if (SCRIPT_FOLDER.test(path) || SCRIPT_NAME.test(path)) return 'script';
  return isLeftover(path) ? 'leftover' : null;
}

/** Why a file with a harmless path is private. `start` is all of a small file. */
export function privateByContent(path: string, start: Buffer, isExecutable: boolean): PrivateKind | null {
  if (isScript(path, start, isExecutable)) return 'script';
  return holdsPrivateKey(start) ? 'key' : null;
}

/** Whether it is what editors, merges and hasty dumps leave behind, or is in such a folder. */
export function isLeftover(path: string): boolean {
  return path.split('/').some((name) => LEFTOVERS.some((pattern) => pattern.test(name)));
}

/** The path of the version-control folder that a path is in, or null. */
export function repositoryOf(path: string): string | null {
  return /^(?:.*?\/)?\.(?:git|hg|svn)(?=\/|$)/.exec(path)?.[0] ?? null;
}

/** Judged by the bytes, since a .pem is as often a certificate, and a tutorial may show a key's first line. */
export function holdsPrivateKey(body: Buffer): boolean {
  const start = body.toString('hex', 0, 32);
  if (BINARY_KEYS.some((pattern) => pattern.test(start))) return true;
  if (OTHER_KEY_FILE.test(asAscii(body.subarray(0, OTHER_KEY_LENGTH)))) return true;
  if (!markedCharset(body) && !body.includes(' KEY') && !body.includes('Private-Lines')) return false;
  const text = asAscii(body);
  for (const { 0: firstLine, index } of text.matchAll(KEY_START)) {
    const rest = text.slice(index + firstLine.length, index + KEY_BODY_LENGTH);
    const lines = rest.replace(KEY_HEADER, '').split(LINE_BREAK).filter(Boolean);
    // A file that opens so is no article, however damaged the rest is.
    if (index === 0 || (KEY_LINE.test(lines[0] ?? '') && KEY_BODY.test(lines.join('')))) return true;
  }
  return false;
}

/** Neither sign is enough alone: whole sites are copied with every file executable, and a shell script may be a download. */
function isScript(path: string, start: Buffer, isExecutable: boolean): boolean {
  const isMap = mapSyntaxOf(path) !== null;
  const isNoDownload = isMap || mediaTypeOfFile(path) === 'text/gemini' || DOUBTFUL_FOLDER.test(path);
  if (!isNoDownload && !isExecutable) return false;
  const text = asAscii(start.subarray(0, SCRIPT_START_BYTES));
  if (INTERPRETED.test(text) || (isNoDownload && text.startsWith('\x7fELF'))) return true;
  // Gophernicus hands an executable map or include to the shell, which needs no first line to say so.
  return isExecutable && (isMap || !/\.[^/]*$/.test(path)) && SHELL_COMMAND.test(text);
}

/** Text in which the ASCII characters are right, whatever the others are. */
function asAscii(bytes: Buffer): string {
  return markedCharset(bytes) ? decodeText(bytes).text : bytes.toString('latin1');
}
