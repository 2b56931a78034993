import { shorten } from '../../formats/clean-text.js';
import { formatBytes } from '../../formats/quantities.js';
import { formatTime } from '../../formats/time.js';
import type { Copy } from '../../library/archive/copies.js';
import { unifiedDiff } from '../../library/archive/diff.js';
import { type HistoryResult, historyResult, otherUrlOf } from '../../library/archive/history.js';
import { parseMoment } from '../../library/archive/moment.js';
import { describeCapture, presentCopy, type SaveResult } from '../../library/archive/results.js';
import { savePage } from '../../library/archive/save.js';
import { isCut } from '../../page/reply.js';
import { viewOptionsFor } from '../../page/view-request.js';
import { typedUrl } from '../arguments.js';
import type { Invocation } from '../command.js';
import { STANDARD_STREAM, writeChunks } from '../destination.js';
import { personsView } from '../terminal/library-changes.js';
import { paint, print, printJson, remark, usesColour } from '../terminal/output.js';
import { renderPage } from '../terminal/page.js';
import { table } from '../terminal/table.js';

const DIFF_COLOURS = { '+': 'green', '-': 'red', '@': 'cyan' } as const;

export interface SaveFlags {
  readonly timeout?: number;
}
export interface ShowFlags {
  readonly at?: string;
  readonly output?: string;
  readonly charset?: string;
}
export interface DiffFlags {
  readonly from?: string;
  readonly to?: string;
}

export async function save({ core, options, signal, report }: Invocation<SaveFlags>, typed: string): Promise<void> {
  const url = typedUrl(typed);
  const saving = { signal, timeoutSeconds: options.timeout };
  report(await savePage(core, url, saving), describeSave);
}

export async function show({ core, options, signal, report }: Invocation<ShowFlags>, typed: string): Promise<void> {
  const url = typedUrl(typed);
  const view = viewOptionsFor({ charset: options.charset }, url.scheme, core.settings);
  const request = { at: momentOf(options.at), charset: view.charset };
  const copy = (await personsView(core)).archive.copyOf(url, request);
  const { output: file, json } = options;
  if (!json) remark(describeCopy(copy));
  if (file !== undefined) {
    await writeChunks(file, [copy.reply.body], signal);
    const saved = { kind: 'saved', url: copy.capture.url, file, bytes: copy.capture.size };
    if (file !== STANDARD_STREAM) report(saved, () => `Saved ${formatBytes(saved.bytes)} to ${file}`);
  } else if (json) {
    printJson(presentCopy(copy, { ...view, maxChars: Infinity, maxItems: Infinity }, core.clock.now()));
  } else print(renderPage(copy.page));
}

export async function history({ core, report }: Invocation, typed: string): Promise<void> {
  const result = historyResult((await personsView(core)).archive, typedUrl(typed));
  const head = ['Captured', 'Last seen', 'Status', 'Size', 'Digest', 'Notes'];
  report(result, () => table(head, result.captures.map(historyRow)) || 'The archive holds no capture of that page.');
}

export async function diff({ core, options }: Invocation<DiffFlags>, typed: string): Promise<void> {
  const url = typedUrl(typed);
  const request = { from: momentOf(options.from), to: momentOf(options.to) };
  const found = (await personsView(core)).diff(url, request);
  const text = unifiedDiff(found);
  const { from, to, binary, coarse } = found;
  if (options.json) {
    return printJson({
      url: url.href,
      from: { ...otherUrlOf(from, url), ...describeCapture(from) },
      to: { ...otherUrlOf(to, url), ...describeCapture(to) },
      binary,
      coarse,
      diff: text,
    });
  }
  if (coarse) remark('The versions are too different to align, so one large block is shown as replaced.');
  if (text !== '') print(usesColour() ? text.split('\n').map(colouredLine).join('\n') : text);
  else if (from.id === to.id) remark('Both times fall on the same version.');
  else remark('The two versions have the same text.');
}

function momentOf(text: string | undefined): number | undefined {
  return text === undefined ? undefined : parseMoment(text);
}

function describeSave({ url, outcome, capture }: SaveResult): string {
  if (capture.kind === 'missing') return `${url} is missing, and its history now says so.`;
  if (capture.kind === 'redirect')
    return `Saved ${url}, a redirect to another site or an action, which was not followed: ${capture.redirect_to}`;
  if (outcome === 'unchanged') return `${url} is unchanged since ${capture.captured_at}.`;
  return `Saved a version of ${url} (${formatBytes(capture.size)}).`;
}

function describeCopy({ capture, page, missingSince }: Copy): string {
  const [captured, seen] = [formatTime(capture.capturedAt), formatTime(capture.lastSeenAt)];
  return [
    `${capture.imported ? 'An imported' : 'A'} copy of ${capture.url}, captured ${captured}${seen === captured ? '' : ` and last seen ${seen}`}.`,
    missingSince !== null && `The page has been missing or moved since ${formatTime(missingSince)}.`,
    isCut(page) && 'The end of the page was not captured.',
  ]
    .filter(Boolean)
    .join('\n');
}

function historyRow(capture: HistoryResult['captures'][number]): string[] {
  const { kind, status, redirect_to: target, incomplete = null } = capture;
  const notes = [
    capture.url && `at ${shorten(capture.url, 200)}`,
    target && `to ${shorten(target, 200)}`,
    kind === 'missing' && 'missing',
    isCut({ incomplete }) && 'cut short',
    !capture.version && 'cached copy',
    capture.imported && 'imported',
  ];
  const body = kind === 'content' ? [formatBytes(capture.size), capture.digest.slice(7, 19)] : ['-', '-'];
  return [capture.captured_at, capture.last_seen_at, String(status ?? '-'), ...body, notes.filter(Boolean).join(', ')];
}

function colouredLine(line: string, index: number): string {
  const colour = DIFF_COLOURS[line[0] as keyof typeof DIFF_COLOURS];
  return index < 2 ? paint('bold', line) : colour ? paint(colour, line) : line;
}
