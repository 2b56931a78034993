import { removeDotSegments } from './dot-segments.js';
import { encodeLoosely, normaliseEscapes } from './percent.js';
import { MAX_URL_LENGTH, originOf, type SiteUrl, tryParseUrl } from './url.js';

/** What links are relative to: a page, or a feed's `xml:base`, which often names a web site. */
export type LinkBase = SiteUrl | { readonly scheme: string; readonly origin: string; readonly path: string };

/** A page's links are resolved one after another, against one base. */
let lastFolder: { readonly base: LinkBase; readonly path: string } | undefined;

/** The scheme of an absolute URL in lower case, or null for a relative reference. */
export function schemeOf(reference: string): string | null {
  return /^([a-z][a-z\d+.-]*):/i.exec(reference)?.[1]?.toLowerCase() ?? null;
}

/**
 * Makes a link absolute by RFC 3986. It never fails: a link of another scheme, or one too broken to read,
 * comes back as it was written. The base's query is never carried over, since it may be the answer to a prompt.
 */
export function resolveLink(base: LinkBase, reference: string): string {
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

function resolveWithinSite(base: LinkBase, target: string): string {
  const encoded = encodeLoosely(target);
  const mark = encoded.indexOf('?');
  const [path, query] = mark < 0 ? [encoded, ''] : [encoded.slice(0, mark), encoded.slice(mark)];
  const origin = 'origin' in base ? base.origin : originOf(base);
  if (path === '') return origin + pathOf(base) + query;
  const normal = normaliseEscapes(path);
  return origin + (path.startsWith('/') ? removeDotSegments(normal) : joinPaths(folderOf(base), normal)) + query;
}

/** The result shares the folder's text and never reads it through, so a link costs its own length, not its page's URL's. */
function joinPaths(folder: string, relative: string): string {
  let [end, depth] = [folder.length - 1, 0];
  for (const segment of relative.includes('..') ? relative.split('/') : []) {
    if (segment === '..' && depth === 0) end = folder.lastIndexOf('/', end - 1);
    else if (segment !== '.') depth += segment === '..' ? -1 : 1;
  }
  return folder.slice(0, end) + removeDotSegments(`/${relative}`);
}

/** With a slash at each end. */
function folderOf(base: LinkBase): string {
  if (lastFolder?.base !== base) {
    const path = pathOf(base);
    lastFolder = { base, path: removeDotSegments(normaliseEscapes(path.slice(0, path.lastIndexOf('/') + 1))) };
  }
  return lastFolder.path;
}

function pathOf(base: LinkBase): string {
  return 'type' in base ? `/${base.type}${base.path}` : base.path;
}
