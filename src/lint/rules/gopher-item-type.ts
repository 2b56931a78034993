import { itemTypeOfMedia, mapSyntaxOf } from '../../formats/file-types.js';
import { itemKind } from '../../formats/gopher-types.js';
import { sniffMediaType } from '../../formats/sniff.js';
import type { LintDocument, LintLink, Mend } from '../document.js';
import { looksLikeMenu, startsWithType } from '../gopher-items.js';
import { type Rule, warning } from '../rule.js';
import { ownTargets, type Target } from '../site.js';

const MISMATCH = warning(
  'The item type in the link does not fit what is there, so clients will garble it.',
  'Use the type shown.',
);
const SURELY_BINARY = /^(image|audio|video)\/(?!svg)|^application\/(pdf|g?zip)/;

export const gopherItemType: Rule = {
  name: 'gopher-item-type',
  document(document, { targets }, report) {
    const { url } = document;
    const fitting = url.scheme === 'gopher' ? typeForReply(document, url.type) : null;
    if (!fitting) return;
    const links = targets.get(url.href)?.links ?? [];
    for (const place of links.length > 0 ? links : [document])
      report(MISMATCH, place, { evidence: url.href, replacement: fitting, cause: url.href });
  },
  site(site, report) {
    if (!site.folder) return;
    for (const target of ownTargets(site)) {
      for (const link of target.links) {
        const fitting = link.type && typeForFile(target, link.type);
        if (!fitting) continue;
        const mend = isBeyondDoubt(target) ? mendType(link, fitting) : undefined;
        report(MISMATCH, link, { evidence: link.type + link.reference, replacement: fitting, cause: link.href, mend });
      }
    }
  },
};

/** Each gives the type that would fit, or null if the one in the link will do. */
function typeForReply({ page, body }: LintDocument, type: string): string | null {
  const kind = itemKind(type);
  if (kind !== 'binary' && page.kind === 'binary')
    return itemTypeOfMedia(sniffMediaType(body) ?? 'application/octet-stream');
  if (kind === 'menu') return looksLikeMenu(body) ? null : '0';
  const isMenu = /^(.[^\t\n]{0,500}\t[^\t\n]{0,1024}\t[^\t\n]{0,255}\t\d+(\t\+)?\r?\n){2}/.test(
    body.toString('latin1', 0, 4096),
  );
  return isMenu && !mapSyntaxOf(page.url.path) ? '1' : null;
}

/** Servers make a menu of gemtext and of maps, and run scripts, so those fit any type. */
function typeForFile({ url, destination }: Target, type: string): string | null {
  if (destination.kind === 'folder') return type === '1' || type === '7' ? null : '1';
  const mediaType = (destination.kind === 'page' && url.query === null && destination.mediaType) || '';
  if (mediaType === 'text/plain' || mediaType === 'text/markdown') return type === '1' ? '0' : null;
  return SURELY_BINARY.test(mediaType) && itemKind(type) !== 'binary' ? itemTypeOfMedia(mediaType) : null;
}

/** A file with an odd extension may be a script, or something else than its name says. */
function isBeyondDoubt({ url, destination }: Target): boolean {
  return destination.kind === 'folder' || /\.(txt|md|png|jpe?g|gif|pdf|zip|mp3|ogg)$/i.test(url.path);
}

/** Where the author left the type out, the title's first letter was taken for one, and must not be overwritten. */
function mendType({ syntax, type = '', label }: LintLink, fitting: string): Mend | undefined {
  const title = label ?? '';
  const hasType = syntax === 'gph' || (startsWithType(type, title) && !/^\p{Ll}/u.test(title));
  if (!syntax || !hasType) return undefined;
  const [written, mended] =
    syntax === 'gph' ? [`[${type}|`, `[${fitting}|`] : [`${type}${title}\t`, `${fitting}${title}\t`];
  return (line) => (line.startsWith(written) ? mended + line.slice(written.length) : line);
}
