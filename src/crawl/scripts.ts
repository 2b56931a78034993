import { closeSync, openSync, type PathLike, readSync } from 'node:fs';
import { decodeText } from '../formats/charset.js';
import { mapSyntaxOf, mediaTypeOfFile } from '../formats/file-types.js';

const SCRIPT_FOLDER = /(^|\/)[sf]?cgi-bin(\/|$)/i;
/** With any ending that an editor or a backup adds. */
const SCRIPT_NAME = /\.[dsf]?cgi([.~][^/]*)?$/i;
const DOUBTFUL_FOLDER = /(^|\/)[sf]?cgi\//i;
const INTERPRETED = /^(#! ?\/|<\?php)/;
const SHELL_COMMAND = /^\s*(echo|printf) ["'$-]|^(echo|printf) /m;
const START_BYTES = 1024;

/** Whether servers run all that is under this path, or it is a script's by its name alone. */
export function isScriptPath(path: string): boolean {
  return SCRIPT_FOLDER.test(path) || SCRIPT_NAME.test(path);
}

/**
 * Whether a file was meant to be run by a server, so that its source is private. `path` is from the site's root.
 * Neither sign is enough alone: whole sites are copied with every file executable, and a shell script may be a download.
 */
export function isScript(path: string, location: PathLike, modeOf: () => number): boolean {
  if (isScriptPath(path)) return true;
  const isExecutable = (): boolean => (modeOf() & 0o111) !== 0;
  const isMap = mapSyntaxOf(path) !== null;
  const isNoDownload = isMap || mediaTypeOfFile(path) === 'text/gemini' || DOUBTFUL_FOLDER.test(path);
  if (!isNoDownload && !isExecutable()) return false;
  const start = firstBytes(location);
  const text = start[0] === 0xef || start[0] === 0xff ? decodeText(start).text : start.toString('latin1');
  if (INTERPRETED.test(text) || (isNoDownload && text.startsWith('\x7fELF'))) return true;
  // Gophernicus hands an executable map or include to the shell, which needs no first line to say so.
  return (isMap || !/\.[^/]*$/.test(path)) && SHELL_COMMAND.test(text) && isExecutable();
}

/** Enough of a file to tell what it is. Empty if it cannot be read. */
export function firstBytes(location: PathLike): Buffer {
  const start = Buffer.allocUnsafe(START_BYTES);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(location, 'r');
    return start.subarray(0, readSync(descriptor, start));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
