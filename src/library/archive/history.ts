import type { SiteUrl } from '../../formats/url.js';
import type { Capture } from './capture.js';
import type { ArchiveView } from './copies.js';
import { type CaptureResult, describeHistory } from './results.js';

export interface HistoryResult {
  readonly url: string;
  /** Newest first. A capture has a `url` only if it is of another address than the one asked for. */
  readonly captures: readonly (CaptureResult & { readonly url?: string })[];
}

/** A page's captures and those of where it now redirects, newest first. */
export function fullHistory(archive: Pick<ArchiveView, 'historyOf'>, url: SiteUrl): Capture[] {
  return archive.historyOf(url, { followRedirects: true }).sort((a, b) => b.capturedAt - a.capturedAt);
}

export function historyResult(archive: Pick<ArchiveView, 'historyOf'>, url: SiteUrl): HistoryResult {
  const history = fullHistory(archive, url);
  const captures = describeHistory(history).map((each, index) => ({ ...otherUrlOf(history[index], url), ...each }));
  return { url: url.href, captures };
}

export function otherUrlOf(capture: Capture | undefined, asked: SiteUrl): { url?: string } {
  return capture && capture.url !== asked.href ? { url: capture.url } : {};
}
