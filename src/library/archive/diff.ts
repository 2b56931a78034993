import { PorchlightError } from '../../errors/error.js';
import { eachLine } from '../../formats/clean-text.js';
import type { Menu } from '../../formats/gopher-menu.js';
import { diffLines, hunkHeader, type LineDiff, markedLine } from '../../formats/line-diff.js';
import { formatTime } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Capture } from './capture.js';
import type { ArchiveView } from './copies.js';

export interface DiffRequest {
  /** The version before `to`, unless given. */
  readonly from?: number;
  /** The latest version, unless given. */
  readonly to?: number;
}

export interface Diff extends LineDiff {
  readonly url: string;
  readonly from: Capture;
  readonly to: Capture;
  /** One of the two is not text, so there are no hunks. */
  readonly binary: boolean;
}

const MAX_LINES = 1_000_000;

/** Compares two versions of a page. A redirect in force is followed, and whatever came between the two is passed over. */
export function diffOf(archive: ArchiveView, url: SiteUrl, request: DiffRequest): Diff {
  archive.check(url);
  const versionsAt = (at?: number): Capture[] =>
    archive.historyOf(url, { followRedirects: true, at }).filter(({ kind }) => kind === 'content');
  /** The version current at a time, and the one before it. */
  const versionAt = (at: number): [Capture, Capture | undefined] => {
    // A time from the history names its own capture, even one made before the redirect to it.
    const listed = versionsAt();
    const isNamed = ({ capturedAt }: Capture): boolean => capturedAt === at;
    const [version, previous] = listed.some(isNamed)
      ? listed.slice(listed.findIndex(isNamed))
      : versionsAt(at).filter(({ capturedAt }) => capturedAt <= at);
    if (!version) throw archive.noCopy(url, at);
    return [version, previous];
  };
  const [to, previous] = versionAt(request.to ?? Number.MAX_SAFE_INTEGER);
  const from = request.from === undefined ? previous : versionAt(request.from)[0];
  if (!from) {
    const message = request.to === undefined ? undefined : 'The archive holds no version before that one.';
    throw new PorchlightError('NOTHING_TO_COMPARE', message);
  }
  const [before, after] = [linesOf(archive, from), linesOf(archive, to)];
  const changes = before && after ? diffLines(before, after) : { hunks: [], coarse: false };
  return { url: url.href, from, to, binary: !before || !after, ...changes };
}

/** Empty where the two have the same lines. */
export function unifiedDiff({ from, to, binary, hunks }: Diff): string {
  const [earlier, later] = [formatTime(from.capturedAt), formatTime(to.capturedAt)];
  if (binary) return from.digest === to.digest ? '' : `Binary versions of ${earlier} and ${later} differ\n`;
  if (hunks.length === 0) return '';
  const body = hunks.map((hunk) => `${hunkHeader(hunk)}\n${hunk.lines.map(markedLine).join('\n')}\n`);
  return `--- ${from.url}\t${earlier}\n+++ ${to.url}\t${later}\n${body.join('')}`;
}

function linesOf(archive: ArchiveView, capture: Capture): string[] | null {
  const { page } = archive.read(capture);
  if (page.kind === 'binary') return null;
  return withinLimit(page.kind === 'menu' ? menuLines(page.menu) : eachLine(page.text));
}

function* menuLines(menu: Menu): Generator<string> {
  for (const { item } of menu.entries()) yield item.url ? `${item.title}\t${item.url}` : item.title;
}

function withinLimit(source: Iterable<string>): string[] {
  const lines: string[] = [];
  for (const line of source) {
    if (lines.push(line) <= MAX_LINES) continue;
    const nextStep = 'Save each version with `porchlight archive show --at TIME --output FILE`, and compare the files.';
    throw new PorchlightError('INVALID_REQUEST', 'A version has more than a million lines.', { nextStep });
  }
  return lines;
}
