import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { hasCode, PorchlightError } from '../../errors/error.js';
import { fileError } from '../../errors/system.js';
import { counted, formatBytes } from '../../formats/quantities.js';
import type { ImportReport, ImportSkipReason } from '../../library/archive/results.js';
import { importWarc } from '../../library/warc/import.js';
import { typedUrl } from '../arguments.js';
import type { Invocation, Line } from '../command.js';
import { STANDARD_STREAM, writeChunks } from '../destination.js';
import { personsView, remarkIfNotErased } from '../terminal/library-changes.js';
import { remark } from '../terminal/output.js';
import { type Progress, startProgress } from '../terminal/progress.js';

export interface ExportFlags {
  readonly site?: readonly string[];
  readonly force?: boolean;
}

const SKIPPED: Readonly<Record<ImportSkipReason, string>> = {
  barred: 'barred by robots.txt, or under one that could not be read',
  forgotten: 'on the list of what was forgotten',
  gone: 'gone for good (status 52)',
  too_large: 'larger than PORCHLIGHT_ARCHIVE_MAX_SIZE',
  not_a_page: 'prompts, answers to prompts, or failures',
  other_protocol: 'neither Gemini nor Gopher',
  no_original: 'revisits or segments whose start is missing',
  damaged: 'damaged',
};

export async function exportFile(
  { core, options, signal, report }: Invocation<ExportFlags>,
  file: string,
): Promise<void> {
  const isPiped = file === STANDARD_STREAM;
  if (!isPiped && !options.force && holdsData(file)) {
    const nextStep = 'Choose another name, or add --force to replace it.';
    throw new PorchlightError('FILE_ERROR', 'A file of that name already exists.', { nextStep, location: file });
  }
  const sites = options.site?.map(typedUrl);
  const progress = startProgress();
  const warc = (await personsView(core)).exportWarc({ gzip: /\.gz$/i.test(file), sites });
  async function* shown(): AsyncGenerator<Buffer> {
    for (const chunk of warc.chunks) {
      progress.update(`${counted(warc.report.captures, 'capture')}, ${formatBytes(warc.report.bytes)}`);
      yield chunk;
      // Writing to stdout may never wait, and Ctrl-C would go unheard.
      await setImmediate();
    }
  }
  await writeChunks(file, shown(), signal).finally(progress.stop);
  const written = warc.report;
  const what = `${counted(written.captures, 'capture')} of ${counted(written.pages, 'page')}`;
  const summary = `Wrote ${what} from ${counted(written.sites, 'site')} (${formatBytes(written.bytes)})`;
  if (isPiped) remark(summary);
  else report({ file, ...written }, () => `${summary} to ${file}`);
}

export async function importFile({ core, signal, report }: Invocation, file: string): Promise<void> {
  const { stream, size } = await openInput(file, signal);
  const progress = startProgress();
  const onSaved = ({ added }: ImportReport, fraction: number): void =>
    progress.update(`Saved ${counted(added, 'capture')}`, fraction);
  try {
    const result = await importWarc(core, shownAsRead(stream, file, size, progress), { signal, onSaved });
    progress.stop();
    for (const { record, url, problem } of result.damage)
      remark(`Record ${record}${url ? ` (${url})` : ''}: ${problem}`);
    report(result, describeImport);
    remarkIfNotErased(result);
  } catch (error) {
    signal.throwIfAborted();
    throw hasCode(error, 'INVALID_WARC') ? new PorchlightError(error.code, undefined, { location: file }) : error;
  } finally {
    progress.stop();
    stream.destroy();
  }
}

function holdsData(file: string): boolean {
  try {
    const found = statSync(file);
    return found.isFile() && found.size > 0;
  } catch {
    return false;
  }
}

/** Waits for the first bytes, so that a wrong path makes no library. */
async function openInput(file: string, signal: AbortSignal): Promise<{ stream: Readable; size: number }> {
  const isPiped = file === STANDARD_STREAM;
  const stream = addAbortSignal(
    signal,
    isPiped ? process.stdin : createReadStream(file, { highWaterMark: 256 * 1024 }),
  );
  try {
    await once(stream, 'readable');
    return { stream, size: isPiped ? 0 : statSync(file).size };
  } catch (error) {
    signal.throwIfAborted();
    throw fileError(error, file);
  }
}

async function* shownAsRead(stream: Readable, file: string, size: number, progress: Progress): AsyncGenerator<Buffer> {
  let read = 0;
  try {
    for await (const chunk of stream) {
      read += chunk.length;
      progress.update(`Read ${formatBytes(read)}`, size > 0 ? read / size : undefined);
      yield chunk;
    }
  } catch (error) {
    throw fileError(error, file);
  }
}

function describeImport({ added, unchanged, robots_files, skipped }: ImportReport): Line[] {
  const reasons = Object.entries(SKIPPED) as [ImportSkipReason, string][];
  return [
    `Imported ${counted(added, 'new capture')} and ${counted(robots_files, 'robots.txt file')}.`,
    unchanged > 0 && `${counted(unchanged, 'record')} repeated what the archive holds.`,
    ...reasons.flatMap(([reason, why]) =>
      skipped[reason] > 0 ? `Skipped ${counted(skipped[reason], 'record')}: ${why}.` : [],
    ),
  ];
}
