import { isAscii, isUtf8 } from 'node:buffer';
import { isKnownCharset } from '../../formats/charset.js';
import { lineNumberAt } from '../../formats/clean-text.js';
import { startsLikeXml } from '../../formats/sniff.js';
import type { TextPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { isSelfIndex } from '../document.js';
import { advice, type Fault, type Rule, warning } from '../rule.js';

const RESAVE = 'Save it as UTF-8.';
const NOT_UTF_8 = warning('This text is not UTF-8, which is what clients will read it as.', RESAVE);
const UNKNOWN = warning(
  'The header names a charset that clients do not know.',
  'Send UTF-8, and leave the charset out.',
);
const MISLABELLED = warning(
  'This text is UTF-8, but the header names another charset.',
  'Leave the charset out of the header.',
);
const OTHER = advice('This text is in a charset that clients need not know.', RESAVE);

export const charset: Rule = {
  name: 'charset',
  document({ at, body, page, url, reply }, { scheme }, report) {
    // Gopher never chose a charset. robots.txt and the self-index have rules of their own.
    if ((page.kind !== 'gemtext' && page.kind !== 'text') || scheme === 'gopher') return;
    // In a folder, what is not gemtext may be a download, or be served with its charset named.
    if (url.path.endsWith('/robots.txt') || isSelfIndex(url) || (!reply && page.kind !== 'gemtext')) return;
    const fault = faultOf(page, body);
    const line = fault === NOT_UTF_8 ? firstBadLine(body) : null;
    if (fault) report(fault, { at, line }, { evidence: page.mediaType.charset ?? page.charset });
  },
};

function faultOf(page: TextPage, body: Buffer): Fault | null {
  const declared = page.mediaType.charset;
  const isValid = isUtf8(body) || (isCut(page) && page.charset === 'utf-8');
  if (!declared || /^utf-?8$/.test(declared)) return isValid || namesItsOwnCharset(page) ? null : NOT_UTF_8;
  if (!isKnownCharset(declared)) return UNKNOWN;
  if (isAscii(body)) return null;
  if (isValid) return MISLABELLED;
  return declared.includes('ascii') ? NOT_UTF_8 : OTHER;
}

function namesItsOwnCharset({ text, mediaType }: TextPage): boolean {
  return (
    mediaType.subtype === 'html' || (startsLikeXml(text) && /^[^>]*encoding=["'](?!utf-8)/i.test(text.slice(0, 120)))
  );
}

function firstBadLine(body: Buffer): number {
  const bytes = body.toString('latin1');
  for (const { 0: run, index } of bytes.matchAll(/[\x80-\xff]+/g))
    if (!isUtf8(body.subarray(index, index + run.length))) return lineNumberAt(bytes, index);
  return 0;
}
