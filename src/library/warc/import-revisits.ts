import { parseGeminiHeader } from '../../formats/gemini-header.js';
import { originOf, parseUrl } from '../../formats/url.js';
import { asBuffer } from '../../store/sqlite.js';
import { packBody } from '../archive/body-store.js';
import type { Capture } from '../archive/capture.js';
import type { Library } from '../library.js';
import { HIDDEN_FROM } from '../policy.js';
import { isPayloadOf, stagedKindOf } from './import-records.js';
import type { ImportStage, StagedRecord } from './import-stage.js';

type Original = Pick<StagedRecord, 'kind' | 'header' | 'digest' | 'incomplete'>;

/** Gives a revisit the content of the response that it repeats. One whose original cannot be found stays as it is. */
export function resolveRevisit(library: Library, stage: ImportStage, revisit: StagedRecord): void {
  const original = stage.originalOf(revisit) ?? archivedOriginal(library, stage, revisit);
  if (!original) return;
  const url = parseUrl(revisit.url);
  const raw = url.scheme === 'gemini' ? (revisit.header ?? original.header) : null;
  if (url.scheme === 'gemini' ? !raw : original.header) return;
  const { digest, incomplete } = original;
  const header = raw && parseGeminiHeader(asBuffer(raw));
  const kind = header ? stagedKindOf({ url, header, body: Buffer.alloc(0), incomplete }) : original.kind;
  if (kind) stage.put({ ...revisit, kind, header: raw, digest, incomplete, recordId: null, payloadDigest: null });
}

/** A crawl's later files hold revisits of what its earlier files held. */
function archivedOriginal({ captures, policy }: Library, stage: ImportStage, revisit: StagedRecord): Original | null {
  const { url, at, payloadDigest, originalUrl, originalAt } = revisit;
  const candidates = [
    originalUrl && captures.timeline.contentAtOrBefore(originalUrl, (originalAt ?? at) + 999),
    captures.timeline.contentAtOrBefore(url, at),
    payloadDigest && captures.withBody(payloadDigest),
  ];
  const judge = policy.newJudge();
  const isMoreHidden = (capture: Capture): boolean => {
    const hiddenThere = (capture.hiddenFrom | judge.verdictOn(capture.url).hiddenFrom) & ~HIDDEN_FROM.search;
    const isOtherSite = originOf(parseUrl(capture.url)) !== originOf(parseUrl(url));
    return isOtherSite && (hiddenThere & ~judge.verdictOn(url).hiddenFrom) !== 0;
  };
  for (const capture of candidates) {
    const body = capture && captures.bodies.read(capture.digest);
    if (!capture || !body) continue;
    const header = capture.header?.raw ?? null;
    const isNamed = capture === candidates[0] && originalAt !== null;
    if (payloadDigest ? !isPayloadOf(payloadDigest, header, body) : !isNamed) continue;
    // A made-up revisit must not lend a page's text to a URL where its owner's no does not reach.
    if (capture.url !== url && isMoreHidden(capture)) continue;
    stage.bodies.put(capture.digest, () => packBody(body));
    return { ...capture, header };
  }
  return null;
}
