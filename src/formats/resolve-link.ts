import { removeDotSegments } from './dot-segments.js';
import { encodeLoosely, normaliseEscapes } from './percent.js';
import { MAX_URL_LENGTH, originOf, type SiteUrl, tryParseUrl } from './url.js';

/** The scheme of an absolute URL in lower case, or null for a relative reference. */
export function schemeOf(reference: string): string | null {
  return /^([a-z][a-z\d+.-]*):/i.exec(reference)?.[1]?.toLowerCase() ?? null;
}

/**
 * Makes a link absolute by RFC 3986. It never fails: a link of another scheme, or one too broken to read,
 * comes back as it was written. The base's query is never carried over, since it may be the answer to a prompt.
 */
export function resolveLink(base: SiteUrl, reference: string): string {
  if (reference.length > MAX_URL_LENGTH) return reference;
  const mark = reference.indexOf('#');
  const [target, fragment] = mark < 0 ? [reference, ''] : [reference.slice(0, mark), reference.slice(mark)];
  if (schemeOf(target) === null && !target.startsWith('//')) return resolveWithinSite(base, target) + fragment;
  const absolute = target.startsWith('//') ? `${base.scheme}:${target}` : target;
  return (tryParseUrl(absolute)?.href ?? absolute) + fragment;
}

/** Where a link leads, if that is somewhere Porchlight can go. */
export function followLink(base: SiteUrl, reference: string): SiteUrl | null {
  return tryParseUrl(resolveLink(base, reference));
}

function resolveWithinSite(base: SiteUrl, target: string): string {
  const encoded = encodeLoosely(target);
  const mark = encoded.indexOf('?');
  const [path, query] = mark < 0 ? [encoded, ''] : [encoded.slice(0, mark), encoded.slice(mark)];
  const basePath = base.scheme === 'gopher' ? `/${base.type}${base.path}` : base.path;
  if (path === '') return originOf(base) + basePath + query;
  const merged = path.startsWith('/') ? path : basePath.slice(0, basePath.lastIndexOf('/') + 1) + path;
  return originOf(base) + removeDotSegments(normaliseEscapes(merged)) + query;
}
