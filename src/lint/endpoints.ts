import { decodeToText } from '../formats/percent.js';
import type { SiteUrl } from '../formats/url.js';

const TREES = [
  /^(.*?\/)(?:commits?|tree|blob|diff|patch)\/[\da-f]{40}(?:$|[/?])/i,
  /^(.*?\/(?:history|diff)\/)[^/]+\/\d+$/i,
  /^([^?]*\?)(?:.*&)?(?:action|do)=(?:history|diff|revisions|raw)(?:&|$)/i,
  /^(.*?\/(?:proxy|mirror|gateway)[/?])(?:https?|gopher|gemini)(?::|%3A|\/)/i,
];

/** What robots.txt should bar of a Git front end, a wiki's history or a proxy, which have too many pages to crawl. */
export function treePrefix(url: SiteUrl): string | null {
  const asked = url.scheme === 'gopher' ? url.path.replace('%3F', '?') : url.path;
  if (url.query === null && /\.(gmi|txt)$/.test(asked) && !/[\da-f]{40}/.test(asked)) return null;
  const whole = url.query === null ? asked : `${asked}?${url.query}`;
  const prefix = TREES.map((pattern) => pattern.exec(whole)?.[1]).find(Boolean);
  // Barring "/" would bar the whole site.
  return prefix === '/' ? whole : (prefix ?? null);
}

/** A path as robots.txt should have it: on Gopher, the selector itself. */
export function asRule({ scheme }: SiteUrl, path: string): string {
  return scheme === 'gopher' ? decodeToText(path) : path;
}
