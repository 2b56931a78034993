import { parseGeminiHeader } from '../../formats/gemini-header.js';
import { parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import { asBuffer } from '../../store/sqlite.js';
import type { PackedBody } from '../archive/body-store.js';
import type { ImportSkipReason } from '../archive/results.js';
import type { Library } from '../library.js';
import { HIDDEN_FROM, type Judge } from '../policy.js';
import type { ImportedRules } from './import-rules.js';
import type { ImportStage, StagedRecord } from './import-stage.js';

export interface ImportContext {
  readonly library: Library;
  readonly stage: ImportStage;
  readonly rules: ImportedRules;
}

/** Null for a record that has been counted in another way. */
export type MergeOutcome = 'added' | 'unchanged' | ImportSkipReason | null;

/** Judges one staged record. The change that it gives takes it into the archive, or says why not. */
export function prepareMerge(context: ImportContext, staged: StagedRecord, judge: Judge): () => MergeOutcome {
  const { library, stage, rules } = context;
  const { url: href, at, kind, digest, incomplete, keptAs } = staged;
  if (kind === 'unreadable' || kind === 'refused' || keptAs === 'rules') return () => null;
  if (kind === 'revisit') return () => 'no_original';
  if (kind === 'prompt') return () => 'not_a_page';
  if (kind === 'gone') {
    return () => {
      // What was seen at first hand is not deleted on the word of a file.
      library.captures.deleteImported(href, at);
      return 'gone';
    };
  }
  const url = parseUrl(href);
  const hiddenFrom = rules.lapsedAgainst(url, at);
  const isBarred = hiddenFrom & HIDDEN_FROM.archive || !rules.allows(url, at);
  const objection = isBarred ? 'barred' : objectionInFile(stage, url, at);
  const header = staged.header && parseGeminiHeader(asBuffer(staged.header));
  const answer = { url: href, kind, header, digest, incomplete };
  const judged = judge.verdictOn(url);
  return () => {
    const verdict = judge.verdictOn(url);
    if (verdict.isForgotten) return 'forgotten';
    if (verdict.hiddenFrom & HIDDEN_FROM.archive) return 'barred';
    if (objection) return objection;
    const bits = verdict === judged ? hiddenFrom : rules.lapsedAgainst(url, at);
    const reply = { ...answer, at, isVersion: keptAs === 'version', imported: true, hiddenFrom: bits };
    const kept = library.captures.timeline.merge(reply, () => stage.bodies.packed(digest) as PackedBody);
    return kept === 'ignored' ? 'not_a_page' : kept;
  };
}

function objectionInFile(stage: ImportStage, url: SiteUrl, at: number): ImportSkipReason | null {
  if ((stage.lastNotice(url.href, 'gone') ?? -Infinity) >= at) return 'gone';
  if (url.query === null) return null;
  const isAnswer = url.scheme === 'gopher' || stage.lastNotice(withQuery(url, null).href, 'prompt') !== null;
  return isAnswer ? 'not_a_page' : null;
}
