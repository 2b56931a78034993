import { resolveLink, schemeOf } from '../../formats/resolve-link.js';
import { tryParseUrl } from '../../formats/url.js';
import { type LintLink, mendLink } from '../document.js';
import { advice, error, type Fault, type FindingDetails, type Rule, warning } from '../rule.js';
import type { Site } from '../site.js';

const EMPTY = advice('This link line has no target, so it is shown as text.', 'Add the URL, or remove the line.');
const CONTROL = warning('This link holds a control character, which clients treat in different ways.', 'Remove it.');
const USERINFO = warning(
  'A Gemini or Gopher URL may not hold a user name, so servers refuse this one.',
  'Remove all up to the @.',
);
const TOO_LONG = error('This URL is longer than the 1,024 bytes that Gemini allows.', 'Shorten it.');
const MALFORMED = warning('This is not a valid URL.', 'Check its slashes, host and port.');
const BACKSLASH = warning('A backslash does not part folders in a URL.', 'Write a slash.');
const NO_SCHEME = warning(
  'This link has no scheme, so it is taken for a path on this site.',
  'Start it with gemini://, https:// or mailto:.',
);
const UNESCAPED = advice('This URL holds characters that strict clients want percent-encoded.', 'Write it as shown.');
const ODD_SPACE = advice(
  'This link holds a no-break or full-width space, which does not end a URL.',
  'Put a plain space before the label. If the space is part of the name, percent-encode it.',
);
const PLAIN = /^[\w./~%#-]{1,300}$/;

export const linkSyntax: Rule = {
  name: 'link-syntax',
  document({ at, lines, links, body, page }, site, report) {
    if (page.kind !== 'gemtext' || lines.length === 0) return;
    lines.forEach(({ type, content }, index) => {
      if (type === 'text' && content.startsWith('=>')) report(EMPTY, { at, line: index + 1 });
    });
    for (const link of links) {
      const fault = faultOf(link);
      if (fault) report(fault, link, { evidence: link.reference, ...detailsOf(fault, link, site) });
    }
    // The page's text has been cleaned of them, so only its bytes can tell.
    if (body.length === page.text.length || page.charset.startsWith('utf-16')) return;
    const raw = body.toString('latin1');
    if (!/[\0-\b\v\f\x0e-\x1f\x7f]/.test(raw)) return;
    const rawLines = raw.split('\n');
    for (const link of links)
      if (/^=>[ \t]*[^ \t\0-\x1f\x7f]*[\0-\b\v\f\x0e-\x1f\x7f]/.test(rawLines[(link.line ?? 0) - 1] ?? ''))
        report(CONTROL, link, { explains: [{ ...link, rule: 'broken-link' }] });
  },
};

function detailsOf(fault: Fault, link: LintLink, { folder }: Site): FindingDetails {
  const { reference, at, line, from } = link;
  const rewritten = (replacement: string): FindingDetails => ({
    replacement,
    mend: folder?.serves(resolveLink(from, replacement)) ? mendLink(link, replacement) : undefined,
  });
  if (fault === ODD_SPACE) return {};
  if (fault === UNESCAPED) return rewritten(reference.replace(/[^\0-\x7f]+/g, encodeURI));
  const explains = [{ rule: 'broken-link', at, line }];
  if (fault !== BACKSLASH) return { cause: reference, explains };
  return { ...rewritten(reference.replace(/^[^?#]*/, (path) => path.replaceAll('\\', '/'))), explains };
}

function faultOf({ reference, href }: LintLink): Fault | null {
  if (/^www\.[\w-]+\.\w|^[\w.+-]+@[\w-]+(\.[\w-]+)*\.(?!gmi|png|jpe?g)[a-z]+$/i.test(reference.slice(0, 100)))
    return NO_SCHEME;
  if (PLAIN.test(reference) && !reference.startsWith('//')) return null;
  const scheme = schemeOf(href);
  if (scheme !== 'gemini' && scheme !== 'gopher') return null;
  if (/^\w+:\/\/[^/?]*@/.test(href)) return USERINFO;
  if (!tryParseUrl(href)) return scheme === 'gemini' && Buffer.byteLength(href) > 1024 ? TOO_LONG : MALFORMED;
  if (reference.includes('\\')) return BACKSLASH;
  if (!/[^\0-\x7f]/.test(reference) || schemeOf(reference)) return null;
  return /\s/.test(reference) ? ODD_SPACE : UNESCAPED;
}
