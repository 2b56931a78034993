import { PorchlightError } from '../../errors/error.js';
import { splitLines } from '../../formats/clean-text.js';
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

/** Compares two versions of a page. Redirects and disappearances between them are passed over. */
export function diffOf(archive: ArchiveView, url: SiteUrl, request: DiffRequest): Diff {
  const versionAt = (at: number): Capture => {
    const capture = archive.versionAt(url, at);
    if (!capture) throw archive.noCopy(url, at);
    return capture;
  };
  const to = versionAt(request.to ?? Number.MAX_SAFE_INTEGER);
  const from = request.from === undefined ? archive.versionAt(url, to.capturedAt - 1) : versionAt(request.from);
  if (!from) {
    const message = request.to === undefined ? undefined : 'The archive holds no version before that one.';
    throw new PorchlightError('NOTHING_TO_COMPARE', message);
  }
  const [before, after] = [linesOf(archive, from), linesOf(archive, to)];
  const changes = before && after ? diffLines(before, after) : { hunks: [], coarse: false };
  return { url: url.href, from, to, binary: !before || !after, ...changes };
}

/** Empty where the two have the same lines. */
export function unifiedDiff({ url, from, to, binary, hunks }: Diff): string {
  const [earlier, later] = [formatTime(from.capturedAt), formatTime(to.capturedAt)];
  if (binary) return from.digest === to.digest ? '' : `Binary versions of ${earlier} and ${later} differ\n`;
  if (hunks.length === 0) return '';
  const body = hunks.map((hunk) => `${hunkHeader(hunk)}\n${hunk.lines.map(markedLine).join('\n')}\n`);
  return `--- ${url}\t${earlier}\n+++ ${url}\t${later}\n${body.join('')}`;
}

function linesOf(archive: ArchiveView, capture: Capture): string[] | null {
  const { page } = archive.read(capture);
  if (page.kind === 'binary') return null;
  const lines =
    page.kind === 'menu'
      ? page.items.map(({ title, url }) => (url ? `${title}\t${url}` : title))
      : splitLines(page.text);
  if (lines.length <= MAX_LINES) return lines;
  const nextStep = 'Save each version with `porchlight archive show --at TIME --output FILE`, and compare the files.';
  throw new PorchlightError('INVALID_REQUEST', 'A version has more than a million lines.', { nextStep });
}
