import { PorchlightError } from '../../errors/error.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Settings } from '../../settings/settings.js';
import type { Library } from '../library.js';

export function invalidIndex(why: string, cause?: unknown): PorchlightError {
  return new PorchlightError('INVALID_INDEX', `${why} Nothing was changed.`, { cause });
}

export function tooLarge(limit: number, measured: 'as it is sent' | 'once unpacked'): PorchlightError {
  const message = `The self-index is larger than ${sizeOf(limit)} ${measured}. Nothing was changed.`;
  return new PorchlightError('INDEX_TOO_LARGE', message);
}

export function overQuota(room: number): PorchlightError {
  const message = `The self-index does not fit in the ${sizeOf(room)} that this library has left for it. Nothing was changed.`;
  return new PorchlightError('QUOTA_EXCEEDED', message);
}

function sizeOf(bytes: number): string {
  if (bytes >= 2 ** 30 && bytes % 2 ** 30 === 0) return `${bytes / 2 ** 30} GiB`;
  return bytes >= 2 ** 20 ? `${Math.floor(bytes / 2 ** 20)} MiB` : `${bytes} bytes`;
}

/** In unpacked bytes. A site is a host name here, since folders and ports cost nothing to make. */
export interface Quota {
  readonly siteBytes: number;
  readonly totalBytes: number;
}

export function quotaFrom({ library }: Settings): Quota {
  return { siteBytes: library.submitSiteQuota, totalBytes: library.submitTotalQuota };
}

/** How large this index may be. The one that it replaces does not count against it. */
export function roomFor(library: Library, { url, folder }: { url: SiteUrl; folder: string }, quota?: Quota): number {
  if (!quota) return Infinity;
  const { onHost, inAll } = library.selfIndexes.sizesBeside({ origin: originOf(url), host: url.host, folder });
  return Math.max(0, Math.min(quota.siteBytes - onHost, quota.totalBytes - inAll));
}
