import { essenceOf } from '../../formats/media-type.js';
import { sniffMediaType } from '../../formats/sniff.js';
import { isSelfIndex } from '../document.js';
import { type Rule, warning } from '../rule.js';

const BINARY_AS_TEXT = warning(
  'This is served as text, but its bytes are not text.',
  "Give the file its proper extension, or correct the server's table of types.",
);
const GEMTEXT_AS_OTHER = warning(
  'This gemtext is not served as text/gemini, so its links cannot be followed.',
  'Have the server send text/gemini for .gmi files.',
);

export const mediaType: Rule = {
  name: 'media-type',
  document({ at, url, page, body, reply }, _site, report) {
    if (url.scheme === 'gopher' || !('mediaType' in page) || !page.mediaType || isSelfIndex(url)) return;
    const evidence = essenceOf(page.mediaType);
    if (page.kind !== 'binary' && (reply || page.kind === 'gemtext')) {
      const isBinary = body.includes(0) && !/^(utf-?(16|32)|ucs)/.test(page.charset);
      if (isBinary) return report(BINARY_AS_TEXT, { at }, { evidence, replacement: sniffMediaType(body) ?? undefined });
    }
    // A git front end or a "view source" link sends gemtext as plain text on purpose.
    const isSource = url.query !== null || /\/(raw|blob|source|src)\//.test(url.path);
    if (page.kind !== 'gemtext' && url.path.endsWith('.gmi') && !isSource)
      report(GEMTEXT_AS_OTHER, { at }, { evidence });
  },
};
