import * as z from 'zod';
import { cleanLine } from '../../formats/clean-text.js';
import { essenceOf, parseMediaType } from '../../formats/media-type.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl } from '../../formats/url.js';
import { present } from '../../page/present.js';
import { incompleteField, untrusted } from '../../page/results/common.js';
import type { CopyResult } from '../../page/results/fetch.js';
import type { ViewOptions } from '../../page/views.js';
import { CAPTURE_KINDS, type Capture } from './capture.js';
import type { Copy } from './copies.js';
import { formatMoment } from './moment.js';

export const captureResult = z.object({
  captured_at: z.string(),
  last_seen_at: z.string(),
  kind: z.enum(CAPTURE_KINDS),
  status: z.number().nullable().describe('Null on Gopher'),
  size: z.number(),
  digest: z.string(),
  mime_type: untrusted('the media type').optional(),
  redirect_to: untrusted('a URL').optional(),
  ...incompleteField,
  version: z.boolean().describe('False for a cached copy, which the next crawl may replace'),
  imported: z.boolean(),
});
export type CaptureResult = z.infer<typeof captureResult>;

export const saveResult = z.object({
  url: untrusted('the URL that was saved, after any redirects'),
  outcome: z.enum(['added', 'unchanged']),
  capture: captureResult,
  redirects: z.array(untrusted('a URL that redirected, and was saved too')),
});
export type SaveResult = z.infer<typeof saveResult>;

export const exportReport = z.object({
  sites: z.number(),
  pages: z.number(),
  captures: z.number(),
  robots_files: z.number(),
  bytes: z.number(),
});
export type ExportReport = z.infer<typeof exportReport>;

export const importReport = z.object({
  added: z.number().describe('New captures'),
  unchanged: z.number().describe('Records of what the archive already held'),
  robots_files: z.number(),
  skipped: z.object({
    barred: z.number(),
    forgotten: z.number(),
    gone: z.number().describe('A later record has status 52'),
    too_large: z.number(),
    not_a_page: z.number().describe('Prompts, answers to prompts, and failures'),
    other_protocol: z.number(),
    no_original: z.number().describe('Revisits of a response that is neither in the file nor in the archive'),
    damaged: z.number(),
  }),
  damage: z
    .array(z.object({ record: z.number(), url: untrusted('its target').nullable(), problem: z.string() }))
    .describe('The first hundred damaged records, counted from 1'),
});
export type ImportReport = z.infer<typeof importReport>;
export type ImportSkipReason = keyof ImportReport['skipped'];

/** Captures within one second of each other show milliseconds, so that each time names one capture. */
export function describeHistory(history: readonly Capture[]): CaptureResult[] {
  const second = (capture?: Capture): number => Math.floor((capture?.capturedAt ?? Number.NaN) / 1000);
  return history.map((capture, index) => {
    const isCrowded = [history[index - 1], history[index + 1]].some((other) => second(other) === second(capture));
    return describeCapture(capture, isCrowded ? formatMoment : formatTime);
  });
}

export function describeCapture(capture: Capture, format: (at: number) => string = formatTime): CaptureResult {
  const { url, kind, status, meta, size, digest, incomplete, imported } = capture;
  const mediaType = kind === 'content' && capture.header ? parseMediaType(meta) : null;
  return {
    captured_at: format(capture.capturedAt),
    last_seen_at: format(capture.lastSeenAt),
    kind,
    status,
    size,
    digest,
    ...(mediaType && { mime_type: essenceOf(mediaType) }),
    ...(kind === 'redirect' && { redirect_to: resolveLink(parseUrl(url), cleanLine(meta)) }),
    ...(incomplete && { incomplete }),
    version: capture.isVersion,
    imported,
  };
}

const BINARY_NOTE =
  'Binary content is not returned. A person can save it with `porchlight archive show URL --output FILE`.';

/** What is told of a copy, whether it is the local library's or a portal's. */
export interface ShownCopy extends Pick<Copy, 'page' | 'missingSince' | 'redirectedFrom'> {
  readonly capture: Pick<Capture, 'capturedAt' | 'lastSeenAt' | 'imported'>;
  /** The portal that gave it. */
  readonly portal?: string;
}

/** A copy in the reader's shape. The mark comes first, so that nobody reads the page without it. */
export function presentCopy(copy: ShownCopy, options: ViewOptions, now: number): CopyResult {
  const { capture, page, missingSince, redirectedFrom, portal } = copy;
  const info = { url: (redirectedFrom ?? page.url).href };
  const cached = { at: capture.lastSeenAt, ageMs: Math.max(0, now - capture.lastSeenAt) };
  const mark = {
    note: `An archived copy, not the live page.${portal ? ' Its words and dates come from the portal, unchecked.' : ''}`,
    ...(portal && { portal }),
    captured_at: formatTime(capture.capturedAt),
    last_seen_at: formatTime(capture.lastSeenAt),
    ...(missingSince !== null && { missing_since: formatTime(missingSince) }),
    imported: capture.imported,
  };
  return {
    copy: mark,
    ...present(page, options, { info, cached }),
    ...(page.kind === 'binary' && { note: portal ? 'Binary content is not returned.' : BINARY_NOTE }),
    ...(redirectedFrom && { redirects: [page.url.href] }),
  } as CopyResult;
}
