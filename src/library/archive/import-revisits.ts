import { parseGeminiHeader } from '../../formats/gemini-header.js';
import { parseUrl } from '../../formats/url.js';
import { packBody } from '../../store/library/body-store.js';
import type { ImportStage, Staged } from '../../store/library/import-stage.js';
import { asBuffer } from '../../store/sqlite.js';
import type { Library } from '../library.js';
import { isPayloadOf, stagedKindOf } from './import-records.js';

type Original = Pick<Staged, 'kind' | 'header' | 'digest' | 'incomplete'>;

/** Gives a revisit the content of the response that it repeats. One whose original cannot be found stays as it is. */
export function resolveRevisit(library: Library, stage: ImportStage, revisit: Staged): void {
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
function archivedOriginal({ captures }: Library, stage: ImportStage, revisit: Staged): Original | null {
  const { url, at, payloadDigest } = revisit;
  const capture = captures.timeline.contentAtOrBefore(url, at);
  const body = capture && captures.bodies.read(capture.digest);
  if (!capture || !body || !payloadDigest) return null;
  const header = capture.header?.raw ?? null;
  if (!isPayloadOf(payloadDigest, header, body)) return null;
  stage.bodies.put(capture.digest, () => packBody(body));
  return { ...capture, header };
}
