// Whose site a URL is on, and which page of it the URL names.
import { removeDotSegments } from './dot-segments.js';
import { geminiUrl, MAX_GEMINI_URL_BYTES } from './gemini-url.js';
import { gopherUrl } from './gopher-url.js';
import { type ByteString, decodeToBytes, decodeToText, encodePath } from './percent.js';
import { originOf, type SiteUrl } from './url.js';

/** What a folder is served as, in order of preference. */
export const INDEX_FILES: readonly string[] = ['index.gmi', 'index.gemini'];
export const GOPHERMAP_FILE = 'gophermap';
/** What a folder is served as on Gopher, before those. */
export const MAP_FILES: readonly string[] = [GOPHERMAP_FILE, 'index.gph'];
/** Scripts that other servers run for a folder. */
export const SCRIPT_INDEX_FILES: readonly string[] = ['index.cgi', 'index.dcgi'];

/** Whether a file of this name stands for its folder, on some server or in some site generator. */
export function isIndexFile(name: string): boolean {
  return name === GOPHERMAP_FILE || /^index\.\w{1,6}$/.test(name);
}

/** `/d/index.gmi` as `/d/`. It takes a path or a whole URL, and leaves any other as it is. */
export function withoutIndexFile(path: string): string {
  const start = path.lastIndexOf('/') + 1;
  return isIndexFile(path.slice(start)) ? path.slice(0, start) : path;
}

/** The path that `/d`, `/d/` and `/d/index.gmi` share, which is `/d`. For the top folder it is empty. */
export function barePath(path: string): string {
  const inFolder = withoutIndexFile(path);
  return inFolder.endsWith('/') ? inFolder.slice(0, -1) : inFolder;
}

/** The name of the file or folder that a path leads to, unescaped. An index file goes by its folder's name. */
export function pageNameOf(path: string): string {
  const bare = barePath(path);
  const name = bare.slice(bare.lastIndexOf('/') + 1);
  return name.includes('%') ? decodeToText(name) : name;
}

/** The path as a file server would see it: unescaped, with one slash at a time and no dot segments. */
export function resolvedPath(url: SiteUrl): ByteString {
  const bytes = decodeToBytes(url.path);
  const hasSingleSlashes = bytes.startsWith('/') && !bytes.includes('//');
  return removeDotSegments(hasSingleSlashes ? bytes : `/${bytes}`.replace(/\/{2,}/g, '/'));
}

/** The user's folder that a URL is in, such as `/~name/`, percent-encoded; null if it is in none. */
export function userFolderOf(url: SiteUrl): string | null {
  const folder = /^\/(~[^/]+(?=\/|$)|users\/(?:[^/]+(?=\/)|[^/.]+$))/.exec(resolvedPath(url))?.[0];
  return folder ? encodePath(`${folder}/`) : null;
}

/** The folder of the site that a URL is on. Each user's folder on a shared host is a site of its own. */
export function siteFolderOf(url: SiteUrl): string {
  return userFolderOf(url) ?? '/';
}

/** The top of the site that a URL is on. */
export function siteOf(url: SiteUrl): SiteUrl {
  return siteUrlAt(url, siteFolderOf(url));
}

/** Whether it is the first page of a host or of a user's folder, under any of its names. */
export function isFrontPage(url: SiteUrl): boolean {
  return isSamePage(url, siteOf(url));
}

/** Another place on the same site, by its percent-encoded path. The item type is for Gopher, and is a menu unless given. */
export function siteUrlAt(site: SiteUrl, path: string, itemType = '1'): SiteUrl {
  return site.scheme === 'gopher' ? gopherUrl(site, itemType, decodeToBytes(path)) : geminiUrl(site, path);
}

/** Equal for the URLs that most servers answer with one page. A server need not, so it is no reason to merge content. */
export function pageKey(url: SiteUrl): string {
  return namesOf(url)[0]?.href ?? url.href;
}

/** Whether two URLs are names of one page, by `pageKey`. */
export function isSamePage(a: SiteUrl, b: SiteUrl): boolean {
  return pageNameOf(a.path) === pageNameOf(b.path) && pageKey(a) === pageKey(b);
}

/** The other URLs at which most servers give the same page, the likeliest first. */
export function otherNamesOf(url: SiteUrl): SiteUrl[] {
  return namesOf(url).filter(({ href }) => href !== url.href);
}

function namesOf(url: SiteUrl): SiteUrl[] {
  const isGopher = url.scheme === 'gopher';
  if (url.query !== null || (isGopher && url.type !== '1')) return [url];
  const indexFiles = isGopher ? MAP_FILES : INDEX_FILES;
  const path = url.path.startsWith('/') ? url.path : `/${url.path}`;
  const name = path.slice(path.lastIndexOf('/') + 1);
  const isFolder = indexFiles.includes(name) || !/\.[a-z]\w{1,5}$/i.test(name);
  // Not `barePath`, since a server gives no folder for `index.c`, nor on Gemini for `gophermap`.
  const bare = (indexFiles.includes(name) ? path.slice(0, -name.length) : path).replace(/\/$/, '');
  const paths = isFolder ? [`${bare}/`, bare, ...indexFiles.map((file) => `${bare}/${file}`)] : [path];
  // A selector's first slash is optional.
  const spellings = isGopher ? paths.flatMap((each) => [each, each.slice(1)]) : paths.filter(Boolean);
  const room = isGopher ? Infinity : MAX_GEMINI_URL_BYTES - originOf(url).length;
  return [...new Set(spellings)].filter((each) => each.length <= room).map((each) => siteUrlAt(url, each));
}
