import { itemTypeOfMedia, mediaTypeOfFile } from '../../formats/file-types.js';
import { itemKind } from '../../formats/gopher-types.js';
import { sniffMediaType } from '../../formats/sniff.js';
import type { LintDocument } from '../document.js';
import { type Rule, warning } from '../rule.js';
import { ownTargets, type Target } from '../site.js';

const MISMATCH = warning(
  'The item type in the link does not fit what is there, so clients will garble it.',
  'Use the type shown.',
);

export const gopherItemType: Rule = {
  name: 'gopher-item-type',
  reason: 'A Gopher reply does not say what it is. The client trusts the type in the link.',
  document(document, { targets }, report) {
    const { url } = document;
    const fitting = url.scheme === 'gopher' ? typeForReply(document, url.type) : null;
    if (!fitting) return;
    const [link] = targets.get(url.href)?.links ?? [];
    report(MISMATCH, link ?? document, { evidence: url.href, replacement: fitting, cause: url.href });
  },
  site(site, report) {
    if (!site.folder) return;
    for (const target of ownTargets(site)) {
      for (const link of target.links) {
        const fitting = link.type && typeForFile(target, link.type);
        if (fitting)
          report(MISMATCH, link, { evidence: link.type + link.reference, replacement: fitting, cause: link.href });
      }
    }
  },
};

/** Each gives the type that would fit, or null if the one in the link will do. */
function typeForReply({ page, body }: LintDocument, type: string): string | null {
  const kind = itemKind(type);
  const isMenu = /^(.[^\t\n]{0,500}\t[^\t\n]{0,1024}\t[^\t\n]{0,255}\t\d+(\t\+)?\r?\n){2}/.test(
    body.toString('latin1', 0, 4096),
  );
  if (kind !== 'binary' && page.kind === 'binary')
    return itemTypeOfMedia(sniffMediaType(body) ?? 'application/octet-stream');
  if (kind === 'menu')
    return body.includes('\t') || /^(\.|i.*)?\s*$/.test(body.toString('latin1', 0, 100).split('\n')[0] ?? '')
      ? null
      : '0';
  return isMenu && !/gophermap$|\.gph$/.test(page.url.path) ? '1' : null;
}

function typeForFile({ url, destination }: Target, type: string): string | null {
  if (destination.kind === 'folder') return type === '1' || type === '7' ? null : '1';
  const essence = destination.kind === 'page' && url.query === null ? mediaTypeOfFile(url.path) : null;
  // Servers make a menu of gemtext and of gophermaps, and run scripts.
  if (!essence || !/^(image|audio|video)\/(?!svg)|^application\/(pdf|g?zip)|^text\/plain/.test(essence)) return null;
  const fitting = itemTypeOfMedia(essence);
  if (fitting === '0') return type === '1' && url.path.endsWith('.txt') ? '0' : null;
  return itemKind(type) === 'binary' ? null : fitting;
}
