import { splitLines } from './clean-text.js';

export interface SecurityField {
  /** In lower case. Empty for a line that is no field. */
  readonly name: string;
  readonly value: string;
  readonly line: number;
}

/** Reads the cleaned text of an RFC 9116 file, passing over comments and the wrapping of an OpenPGP signature. */
export function parseSecurityTxt(text: string): SecurityField[] {
  const lines = splitLines(text).map((line) => line.trim());
  const signed = lines.indexOf('-----BEGIN PGP SIGNED MESSAGE-----');
  const start = signed < 0 ? 0 : lines.indexOf('', signed) + 1;
  const end = lines.indexOf('-----BEGIN PGP SIGNATURE-----');
  return lines.slice(start, end < 0 ? undefined : end).flatMap((escaped, index) => {
    const content = signed < 0 ? escaped : escaped.replace(/^- /, '');
    if (content === '' || content.startsWith('#')) return [];
    const [field = '', name = ''] = /^([\w-]+):/.exec(content) ?? [];
    return { name: name.toLowerCase(), value: content.slice(field.length).trim(), line: start + index + 1 };
  });
}
