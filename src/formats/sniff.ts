import { markedCharset } from './charset.js';

const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^RIFF.{4}WAVE/s, 'audio/wav'],
  [/^BM.{4}\0{4}/s, 'image/bmp'],
  [/^(II\*\0|MM\0\*)/, 'image/tiff'],
  [/^%PDF-/, 'application/pdf'],
  [/^PK\x03\x04/, 'application/zip'],
  [/^\x1f\x8b/, 'application/gzip'],
  [/^OggS\0/, 'audio/ogg'],
  [/^fLaC/, 'audio/flac'],
  [/^(ID3[\x02-\x04]|\xff[\xfb\xf3\xf2])/, 'audio/mpeg'],
  [/^\0.{3}ftyp/s, 'video/mp4'],
  [/^\x1aE\xdf\xa3/, 'video/webm'],
];

/** The media type that a file's first bytes announce, if they announce one. */
export function sniffMediaType(body: Buffer): string | null {
  const start = body.toString('latin1', 0, 16);
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? null;
}

/** Whether a file starts as text does, in any charset. Old files have colour codes, form feeds and a closing Ctrl-Z. */
export function looksLikeText(body: Buffer): boolean {
  if (markedCharset(body)?.startsWith('utf-16')) return true;
  const start = body.toString('latin1', 0, 1024);
  const controls = start.match(/[\x01-\x06\x0e-\x19\x1c-\x1f]/g)?.length ?? 0;
  return !start.includes('\0') && controls <= start.length / 32;
}

/** Whether a text opens with an XML declaration or a feed's root element. */
export function startsLikeXml(text: string): boolean {
  return /^\s{0,200}<(\?xml|feed[\s>]|rss[\s>])/.test(text);
}
