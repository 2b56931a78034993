import { constants, gunzipSync } from 'node:zlib';
import { PorchlightError } from '../../errors/error.js';
import { systemCode } from '../../errors/system.js';
import { FEED_FORMATS } from '../../formats/feed.js';
import { followLink } from '../../formats/resolve-link.js';
import { folderOfIndex, isUnderFolder } from '../../formats/self-index.js';
import { type IndexEntry, SelfIndexReader } from '../../formats/self-index-reader.js';
import { DAY_MS, dayOf } from '../../formats/time.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { isCut } from '../../page/reply.js';
import { type LintDocument, sourceOf, UNKNOWN_HOST } from '../document.js';
import { isOpenToCrawlers } from '../robots/access.js';
import { advice, type Fault, type Report, type Rule, warning } from '../rule.js';
import type { Site } from '../site.js';
import { catchAllPage } from './missing-page.js';

const REBUILD = 'Build it again with `porchlight index`.';
const DAMAGED = warning('The self-index is not valid gzipped text, so search engines refuse it.', REBUILD);
const NOT_GZIPPED = warning(
  'This self-index is not gzipped, so search engines refuse it.',
  `${REBUILD} Then remove this file.`,
);
const EMPTY = warning('The self-index lists no page.', REBUILD);
const TOO_LARGE = advice(
  'The self-index unpacks to more than the linter reads, so its entries were not checked.',
  'Submit it to find out.',
);
const NO_LANGUAGE = advice('The self-index is served without a language.', 'Send "text/gemini+gzip; lang=…".');
const FOREIGN = warning(
  'The self-index lists a URL outside its own folder, which search engines drop.',
  `${REBUILD} Give it the URL of that folder.`,
);
const BARRED = warning('The self-index lists a page that robots.txt bars to search engines.', REBUILD);
const DEAD = warning('The self-index lists a page that is not there.', REBUILD);
const NO_WORDS = advice('An entry of the self-index has no words, so no search will find it.', REBUILD);
const BAD_FIELD = warning(
  'A line below an entry of the self-index has a value that search engines cannot read, so they ignore it.',
  `Write a date as 2026-03-14, and a feed as one of ${FEED_FORMATS.join(', ')}.`,
);
const IN_FUTURE = advice(
  'The self-index dates a page in the future, so it is not among the latest posts until that day.',
  `If the date is a mistake, correct it in the page or its log. ${REBUILD}`,
);
const MAX_UNPACKED_BYTES = 64 * 2 ** 20;

class Words {
  isEmpty = true;
  add(piece: string): void {
    this.isEmpty &&= piece.trim() === '';
  }
}

export const selfIndex: Rule = {
  name: 'self-index',
  site(site, report) {
    for (const index of site.selfIndexes) {
      if (index.url.path.endsWith('.gz')) checkIndex(site, index, report);
      else if (isUnpackedIndex(site, index)) report(NOT_GZIPPED, index);
    }
  },
};

/** A server that answers any path sends a page here, whose links have labels where an index has lower-case words. */
function isUnpackedIndex(site: Site, index: LintDocument): boolean {
  const text = sourceOf(index);
  return /^=>/m.test(text) && (!index.reply || (!catchAllPage(site) && !/^=>\s*\S+[ \t].*\p{Lu}/mu.test(text)));
}

function checkIndex(site: Site, index: LintDocument, report: Report): void {
  const { at, url, page, reply } = index;
  if (reply?.header && 'mediaType' in page && !page.mediaType?.lang) report(NO_LANGUAGE, { at });
  const entries = entriesOf(index);
  if (!Array.isArray(entries)) report(entries, { at });
  else if (entries.length === 0) report(EMPTY, { at });
  for (const { target, words, badField, published = 0 } of Array.isArray(entries) ? entries : []) {
    const fault = faultOfEntry(site, url, target) ?? (words.isEmpty ? NO_WORDS : null);
    if (fault) report(fault, { at }, { evidence: target });
    if (badField) report(BAD_FIELD, { at }, { evidence: `${target} ${badField}` });
    if (published > site.now + 2 * DAY_MS) report(IN_FUTURE, { at }, { evidence: `${target} ${dayOf(published)}` });
  }
}

function entriesOf({ body, page }: LintDocument): IndexEntry<Words>[] | Fault {
  const isPart = 'incomplete' in page && isCut(page);
  try {
    const options = { maxOutputLength: MAX_UNPACKED_BYTES, ...(isPart && { finishFlush: constants.Z_SYNC_FLUSH }) };
    const reader = new SelfIndexReader(() => new Words());
    const entries = reader.take(gunzipSync(body, options));
    return isPart ? entries : [...entries, ...reader.end()];
  } catch (error) {
    if (systemCode(error) === 'ERR_BUFFER_TOO_LARGE') return TOO_LARGE;
    if (error instanceof PorchlightError || systemCode(error).startsWith('Z_')) return DAMAGED;
    throw error;
  }
}

function faultOfEntry({ robots, targets, folder }: Site, index: SiteUrl, written: string): Fault | null {
  const url = followLink(index, written);
  if (!url) return FOREIGN;
  // A folder with no address cannot tell its own URLs from others'.
  if (index.host === UNKNOWN_HOST && url.host !== UNKNOWN_HOST) return null;
  if (!isUnderFolder(originOf(index), folderOfIndex(index) ?? '/', url)) return FOREIGN;
  if (!isOpenToCrawlers(robots, url)) return BARRED;
  const { kind } = folder?.destinationOf(folder.pathOf(url) ?? '') ?? targets.get(url.href)?.destination ?? {};
  return kind === 'no-file' || kind === 'refused' ? DEAD : null;
}
