import picomatch from 'picomatch';
import { splitLines } from './clean-text.js';
import { parseMediaType } from './media-type.js';

export const META_FILE = '.meta';

/** A whole header, which is sent in place of the file. */
export interface StatusPreset {
  readonly status: number;
  readonly meta: string;
}

/** How a file is labelled. It takes the place of the server's own language. */
export interface TypePreset {
  /** Null keeps the type that the file has anyway. */
  readonly mediaType: string | null;
  /** As written, each with its semicolon: `;lang=de`. */
  readonly parameters: string;
}

export type Preset = StatusPreset | TypePreset;

export interface MetaRule {
  readonly line: number;
  readonly pattern: string;
  /** `path` is from the folder of the .meta file. */
  matches(path: string): boolean;
  readonly preset: Preset;
}

export interface MetaFile {
  /** The last that matches a path is the one that counts. */
  readonly rules: readonly MetaRule[];
  readonly badLines: readonly { readonly line: number; readonly content: string }[];
}

const MAX_HEADER_BYTES = 1024;
const SHELL_GLOBS = { posix: true, nobrace: true, noextglob: true, nonegate: true };

/** A name, and then a colon or `=` with a value. The value may be left out, and a `#` in it starts a comment. */
const RULE = /^(?:([^:=#]+)[:=]([^#]*)|\s*([^\s:=#]+)(?=\s*$|\s+#))/;

/** Reads the cleaned text of Agate's .meta. Agate takes it for an INI file, of which only the section `mime` counts. */
export function parseAgateMeta(text: string): MetaFile {
  const rules: MetaRule[] = [];
  const badLines: { line: number; content: string }[] = [];
  let section = 'mime';
  for (const [index, content] of splitLines(text).entries()) {
    const heading = /^\s*\[([^\]]*)\]\s*(#|$)/.exec(content)?.[1];
    section = heading?.trim() ?? section;
    if (heading !== undefined || /^\s*(#|$)/.test(content)) continue;
    const isRead = section === 'mime' && Buffer.byteLength(content) <= 2 * MAX_HEADER_BYTES;
    const rule = isRead ? parseRule(content, index + 1) : null;
    if (rule) rules.push(rule);
    else badLines.push({ line: index + 1, content });
  }
  return { rules, badLines };
}

function parseRule(content: string, line: number): MetaRule | null {
  const [, name, value = '', bareName = ''] = RULE.exec(content) ?? [];
  const written = (name ?? bareName).trim();
  // A name from a Mac is decomposed, and is the same name.
  const pattern = written.replace(/^\.?\/|\/$/g, '').normalize();
  const preset = parsePreset(value.trim());
  if (!pattern || !preset) return null;
  const glob = /[*?[]/.test(pattern) ? picomatch(pattern.replace(/[()|]/g, '\\$&'), SHELL_GLOBS) : null;
  const matches = (path: string): boolean => path.normalize() === pattern || glob?.(path.normalize()) === true;
  return { line, pattern, preset, matches };
}

function parsePreset(value: string): Preset | null {
  if (Buffer.byteLength(value) > MAX_HEADER_BYTES) return null;
  const [, status, meta = ''] = /^([1-6]\d)(?:\s+(\S.*))?$/.exec(value) ?? [];
  if (status && !status.startsWith('2')) return meta === '' && /^[13]/.test(status) ? null : { status: +status, meta };
  const label = status ? meta : value;
  const end = label.includes(';') ? label.indexOf(';') : label.length;
  const mediaType = label.slice(0, end).trim().toLowerCase() || null;
  return mediaType && !parseMediaType(mediaType) ? null : { mediaType, parameters: label.slice(end) };
}
