import { decodeToText } from '../formats/percent.js';
import type { SiteUrl } from '../formats/url.js';

// What a URL's shape says about what answers it. Each pattern wants whole segments, so that a post about voting is no vote.

const SCRIPT = /^(.*?(?:^|\/)(?:cgi-bin|cgi|scgi|fcgi)\/)|^(.*?\.(?:cgi|dcgi|scgi|fcgi))(?=$|[/?])/i;
const VERB = '(?:delete|remove|like|unlike|(?:up|down)?vote|reply|submit|notify|follow|unfollow|edit|move|flag)';
const ACTIONS = [
  new RegExp(`^(.*?/${VERB})(?:/\\d+/?$|/?\\?)`, 'i'),
  new RegExp(`^(.*?/)\\d+/${VERB}$`, 'i'),
  new RegExp(`^([^?]*\\?)(?:.*&)?(?:(?:action|do|cmd|op)=${VERB}(?:&|$)|${VERB}=)`, 'i'),
  /^(.*?\/(?:log-?out|sign-?out|delete))$/i,
];
const TREES = [
  /^(.*?\/)(?:commits?|tree|blob|diff|patch)\/[\da-f]{40}(?:$|[/?])/i,
  /^(.*?\/(?:history|diff)\/)[^/]+\/\d+$/i,
  /^([^?]*\?)(?:.*&)?(?:action|do)=(?:history|diff|revisions|raw)(?:&|$)/i,
  /^(.*?\/(?:proxy|mirror|gateway)[/?])(?:https?|gopher|gemini)(?::|%3A|\/)/i,
];

/** Each of these gives the prefix that robots.txt should bar, or null if the URL is not of that kind. */
export function scriptPrefix({ path }: Pick<SiteUrl, 'path'>): string | null {
  const [, folder, file] = (/cgi/i.test(path) && SCRIPT.exec(path)) || [];
  return folder ?? file ?? null;
}

export function actionPrefix(url: SiteUrl): string | null {
  return prefixBy(ACTIONS, url);
}

/** Git front ends, wiki histories and proxies, which have more pages than any crawler should ask for. */
export function treePrefix(url: SiteUrl): string | null {
  return prefixBy(TREES, url);
}

function prefixBy(patterns: readonly RegExp[], url: SiteUrl): string | null {
  const asked = url.scheme === 'gopher' ? url.path.replace('%3F', '?') : url.path;
  if (url.query === null && /\.(gmi|txt)$/.test(asked) && !/[\da-f]{40}/.test(asked)) return null;
  const whole = url.query === null ? asked : `${asked}?${url.query}`;
  const prefix = patterns.map((pattern) => pattern.exec(whole)?.[1]).find(Boolean);
  // Barring "/" would bar the whole site.
  return prefix === '/' ? whole : (prefix ?? null);
}

/** A path as robots.txt should have it: on Gopher, the selector itself. */
export function asRule({ scheme }: SiteUrl, path: string): string {
  return scheme === 'gopher' ? decodeToText(path) : path;
}
