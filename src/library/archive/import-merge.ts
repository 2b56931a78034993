import { parseGeminiHeader } from '../../formats/gemini-header.js';
import { parseUrl, withQuery } from '../../formats/url.js';
import type { PackedBody } from '../../store/library/body-store.js';
import type { ImportStage, Staged } from '../../store/library/import-stage.js';
import { asBuffer } from '../../store/sqlite.js';
import type { Library } from '../library.js';
import { removing } from '../removal.js';
import type { ImportedRules } from './import-rules.js';
import type { SkipReason } from './results.js';

export interface Merging {
  readonly library: Library;
  readonly stage: ImportStage;
  readonly rules: ImportedRules;
}

/** Takes one staged record into the archive, or says why not. Null for one that has been counted in another way. */
export function mergeRecord(merging: Merging, staged: Staged): 'added' | 'unchanged' | SkipReason | null {
  const { library, stage } = merging;
  const { url, at, kind, digest, incomplete, keptAs } = staged;
  if (kind === 'unreadable' || keptAs === 'rules') return null;
  if (kind === 'revisit') return 'no_original';
  if (kind === 'prompt') return 'not_a_page';
  if (kind === 'gone') {
    // What was seen at first hand is not deleted on the word of a file.
    removing(library, () => ({ fromArchive: Math.sign(library.captures.deleteImported(url, at)) }));
    return 'gone';
  }
  const objection = objectionTo(merging, staged);
  if (objection) return objection;

  const header = staged.header && parseGeminiHeader(asBuffer(staged.header));
  const sighting = { url, at, kind, header, digest, incomplete, isVersion: keptAs === 'version', imported: true };
  const kept = library.captures.timeline.merge(sighting, () => stage.bodies.packed(digest) as PackedBody);
  return kept === 'ignored' ? 'not_a_page' : kept;
}

function objectionTo({ library, stage, rules }: Merging, { url: href, at }: Staged): SkipReason | null {
  const url = parseUrl(href);
  if (library.forgotten.covers(url)) return 'forgotten';
  if (!library.consent.allows(url, ['archive']) || !rules.allows(url, at)) return 'barred';
  if ((stage.lastNotice(href, 'gone') ?? -Infinity) >= at) return 'gone';
  if (url.query === null) return null;
  const isAnswer = url.scheme === 'gopher' || stage.lastNotice(withQuery(url, null).href, 'prompt') !== null;
  return isAnswer ? 'not_a_page' : null;
}
