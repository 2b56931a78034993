import { setImmediate } from 'node:timers/promises';
import { hasKind, PorchlightError } from '../../errors/error.js';
import { MAX_HEADER_BYTES } from '../../formats/gemini-header.js';
import { originOf, tryParseUrl } from '../../formats/url.js';
import { readWarc, type WarcFields } from '../../formats/warc-reader.js';
import type { Core } from '../../gate/core.js';
import { IN_MEMORY } from '../../store/sqlite.js';
import type { ImportReport } from '../archive/results.js';
import { changeLibrary, type Erased } from '../change.js';
import type { Library } from '../library.js';
import { prepareRules } from '../rules/keep-rules.js';
import { type ImportContext, prepareMerge } from './import-merge.js';
import { RECORD_FAULTS, type RecordFault, stageRecord, withLikelyTarget } from './import-records.js';
import { resolveRevisit } from './import-revisits.js';
import { ImportedRules } from './import-rules.js';
import { ImportStage } from './import-stage.js';
import { wholeRecords } from './segments.js';

export interface ImportOptions {
  readonly signal?: AbortSignal;
  /** Called once the file has been read, each time that more of it is safely in the library. */
  onSaved?(report: ImportReport, fraction: number): void;
}

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

interface ImportRun extends ImportContext, ImportOptions {
  readonly report: ImportReport;
}

const MAX_LISTED_DAMAGE = 100;
/** A robots.txt is obeyed however low the size limit is set. */
const MIN_BLOCK_BYTES = 2 ** 20;
/** How long one transaction may keep other writers, and Ctrl-C, waiting. */
const SLICE_MS = 200;

/**
 * Adds a WARC file's captures to the archive. The whole file is read first, since the robots.txt that bars a page may
 * be its last record. An import that was stopped can be run again.
 */
export function importWarc(core: Core, chunks: Chunks, options: ImportOptions = {}): Promise<ImportReport & Erased> {
  return changeLibrary(core, { create: true }, (library) => importInto(library, chunks, options));
}

export async function importInto(library: Library, chunks: Chunks, options: ImportOptions): Promise<ImportReport> {
  const unkept = { barred: 0, forgotten: 0, gone: 0, too_large: 0, not_a_page: 0, other_protocol: 0, no_original: 0 };
  const report = { added: 0, unchanged: 0, robots_files: 0, skipped: { ...unkept, damaged: 0 }, damage: [] };
  const stage = new ImportStage();
  try {
    const run = { ...options, library, stage, rules: new ImportedRules(stage, library.rules), report };
    const total = await stageFile(run, chunks);
    await keepLatestRules(run);
    await mergeAll(run, total);
    return report;
  } catch (error) {
    throw hasKind(error, 'store') && error.location === IN_MEMORY ? noRoom(error) : error;
  } finally {
    stage.close();
  }
}

/** Gives the number of records that were staged. */
async function stageFile({ library, stage, report, signal }: ImportRun, chunks: Chunks): Promise<number> {
  const limits = { now: library.core.clock.now(), maxBodyBytes: library.core.settings.library.archiveMaxSize };
  const maxBytes = Math.max(limits.maxBodyBytes + MAX_HEADER_BYTES, MIN_BLOCK_BYTES);
  let isWarc = false;
  let previous: WarcFields | null = null;
  for await (const [record, entry] of wholeRecords(readWarc(chunks, maxBytes), maxBytes)) {
    signal?.throwIfAborted();
    isWarc ||= !entry.fault || entry.fault === 'too_large';
    const fault = stageRecord(stage, withLikelyTarget(entry, previous), record, limits);
    previous = entry.fields;
    if (fault === null) continue;
    const problem = fault in RECORD_FAULTS ? RECORD_FAULTS[fault as RecordFault] : null;
    report.skipped[problem ? 'damaged' : (fault as keyof ImportReport['skipped'])]++;
    if (!problem || report.damage.length >= MAX_LISTED_DAMAGE) continue;
    report.damage.push({ record, url: tryParseUrl(entry.fields.get('warc-target-uri') ?? '')?.href ?? null, problem });
  }
  if (!isWarc) throw new PorchlightError('INVALID_WARC');
  const total = stage.sort();
  for (const revisits of stage.revisits()) {
    for (const revisit of revisits) resolveRevisit(library, stage, revisit);
    await setImmediate(undefined, { signal });
  }
  return total;
}

/** The rules go in before any page, so that an import that is cut short never leaves a page without them. */
async function keepLatestRules({ library, rules, report, signal }: ImportRun): Promise<void> {
  for (const { url, folder, reading, unreadableSince } of rules.latest(library.core.clock.now())) {
    if (library.forgotten.covers(url)) continue;
    const keep = reading && prepareRules(library, reading);
    library.write(() => {
      keep?.();
      if (unreadableSince !== null) library.rules.markUnreadable(originOf(url), folder, unreadableSince);
    });
    if (reading?.text) report.robots_files++;
    await setImmediate(undefined, { signal });
  }
}

async function mergeAll(run: ImportRun, total: number): Promise<void> {
  const { library, stage, report, signal } = run;
  let done = 0;
  for (const records of stage.inOrder()) {
    const judge = library.policy.newJudge();
    const batch = records.map((staged) => prepareMerge(run, staged, judge));
    while (batch.length > 0) {
      library.write(() => {
        judge.refresh();
        const until = performance.now() + SLICE_MS;
        for (let merge = batch.shift(); merge; merge = performance.now() < until ? batch.shift() : undefined) {
          const outcome = merge();
          if (outcome === 'added' || outcome === 'unchanged') report[outcome]++;
          else if (outcome) report.skipped[outcome]++;
          done++;
        }
      });
      run.onSaved?.(report, done / total);
      await setImmediate(undefined, { signal });
    }
  }
}

function noRoom(cause: PorchlightError): PorchlightError {
  const nextStep = 'Free some space, or set TMPDIR to a folder on a larger disk, then run the command again.';
  const message = "The system's temporary folder has no room for the file's records. The library is intact.";
  return new PorchlightError(cause.code, message, { nextStep, cause });
}
