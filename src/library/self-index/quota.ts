import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Settings } from '../../settings/settings.js';
import type { Library } from '../library.js';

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
