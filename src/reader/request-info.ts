import { cleanLine, shorten } from '../formats/clean-text.js';
import { decodeToText } from '../formats/percent.js';
import { formatTime } from '../formats/time.js';
import { type SiteUrl, withQuery } from '../formats/url.js';
import type { Page } from '../page/page.js';
import type { Provenance } from '../page/present.js';
import type { RequestInfo } from '../page/results/common.js';
import type { Download } from './download.js';

// A query may be a password, so no URL here keeps one.

export function publicUrl(url: SiteUrl): string {
  return url.query === null ? url.href : withQuery(url, null).href;
}

/** For text that could not be read as a URL, and may hold a user name and password too. */
export function publicText(given: string): string {
  const [beforeQuery = ''] = given.slice(0, 300).split(/[?\t]|%09/, 1);
  return shorten(cleanLine(beforeQuery.replace(/\/\/[^/]*@/, '//')).trim(), 200);
}

export function infoOf({ fetched, sentIdentity }: Download, now: number): RequestInfo {
  const { url, tls, certificate, certificateWarning } = fetched;
  const where = { url: publicUrl(url), host: url.host, port: url.port };
  const timestamp = formatTime(now);
  if (url.scheme === 'gopher')
    return { ...where, type: url.type, selector: cleanLine(decodeToText(url.path)), timestamp };
  const info: RequestInfo = {
    ...where,
    path: url.path,
    has_query: url.query !== null,
    timestamp,
    tls_version: tls?.version,
    cipher: tls?.cipher,
    cert_fingerprint: `sha256:${certificate?.fingerprint}`,
    tofu_warning: certificateWarning,
  };
  if (sentIdentity && tls?.version === 'TLSv1.2') info.client_cert_warning = 'TLS 1.2 sent the identity unencrypted.';
  return info;
}

export interface Opened {
  readonly page: Page;
  readonly provenance: Provenance;
}
