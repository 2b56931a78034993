import { actionPrefix, scriptPrefix } from '../../formats/action-link.js';
import { holdsPrivateKey, isLeftover, repositoryOf } from '../../formats/private-file.js';
import { SCRIPT_INDEX_FILES } from '../../formats/site.js';
import { type SiteUrl, withQuery } from '../../formats/url.js';
import { asRule, isOpenToCrawlers } from '../robots/access.js';
import { advice, error, type Fault, type Place, type Report, type Rule, warning } from '../rule.js';
import { firstReply, ownTargets, type Site, type Target } from '../site.js';

const BAR_IT = 'Bar it in robots.txt.';
const REPLACE_KEY = 'Remove it from what is published, and replace the key if it has ever been served.';
const KEY = error('This is a private key, and anyone can download it.', REPLACE_KEY);
const HIDDEN_KEY = error(
  'This hidden file is a private key, and not every server withholds hidden files.',
  REPLACE_KEY,
);
const KEY_BY_NAME = warning('By its name, this is a private key.', REPLACE_KEY);
const REPOSITORY = warning(
  "A repository's own folder is among the pages. Where it is served, anyone can read all of the history.",
  'Publish a subfolder or an export, or make sure that the server withholds hidden files.',
);
const LEFTOVER = warning(
  'This looks like a backup or a file of settings, which was not meant for visitors.',
  'Remove it from what is published.',
);
const PROMPT = warning('This prompt is open to crawlers.', BAR_IT);
const SIGN_IN = warning('This sign-in page is open to crawlers.', BAR_IT);
const SCRIPT = warning('This script is open to crawlers, and runs for each of their requests.', BAR_IT);
const SLOW = warning('This page is slow to answer, and is open to crawlers.', `${BAR_IT} Or cache what it computes.`);
const ACTION = warning(
  'This link looks like an action, and a crawler would follow it.',
  `${BAR_IT} Better still, ask for a certificate.`,
);
const TREE = warning('This history or gateway has more pages than a crawler should ask for.', BAR_IT);
const SEARCH = advice('This search is open to crawlers.', BAR_IT);
const SLOW_MS = 2000;
const KEY_NAME =
  /(^|[/.-])(id_(rsa|dsa|ecdsa|ed25519)|(priv(ate)?[-_]?key|private|key)\.(pem|der|rsa|key)|server\.key)$/i;
const TREES = [
  /^(.*?\/)(?:commits?|tree|blob|diff|patch)\/[\da-f]{40}(?:$|[/?])/i,
  /^(.*?\/(?:history|diff)\/)[^/]+\/\d+$/i,
  /^([^?]*\?)(?:.*&)?(?:action|do)=(?:history|diff|revisions|raw)(?:&|$)/i,
  /^(.*?\/(?:proxy|mirror|gateway)[/?])(?:https?|gopher|gemini)(?::|%3A|\/)/i,
];

export const exposedEndpoint: Rule = {
  name: 'exposed-endpoint',
  document(document, site, report) {
    const { at, body, url, reply } = document;
    if (holdsPrivateKey(body)) report(KEY, { at }, { cause: at });
    // A folder's own script is asked for by the folder's name, and to bar that would bar all that is in it.
    const isIndex = SCRIPT_INDEX_FILES.some((name) => url.path.endsWith(`/${name}`));
    const prefix = reply || isIndex ? null : scriptPrefix(url);
    if (prefix) reportOpen(site, [SCRIPT, prefix], url, { at }, report);
  },
  site(site, report) {
    for (const at of site.hiddenKeys) report(HIDDEN_KEY, { at }, { cause: at });
    for (const { path, location: at, kind } of site.folder?.entries ?? []) {
      const fault = kind === 'folder' || kind === 'key' ? null : secretByName(path, true);
      if (fault) report(fault, { at });
    }
    for (const target of ownTargets(site)) checkTarget(site, target, report);
  },
};

type Exposure = readonly [fault: Fault, prefix: string];

function checkTarget(site: Site, target: Target, report: Report): void {
  const { url, links, destination } = target;
  if (['refused', 'no-file', 'unreadable'].includes(destination.kind)) return;
  const place = (site.folder && links[0]) || { at: url.href };
  const secret = site.folder ? null : secretByName(url.path, destination.kind !== 'unchecked');
  const exposure = exposureOf(site, target);
  if (secret) report(secret, place);
  else if (exposure && barsSelfIndex(site, exposure))
    reportOpen(site, [exposure[0], `${exposure[1]}?`], withQuery(url, 'words'), place, report);
  else if (exposure) reportOpen(site, exposure, url, place, report);
}

/** A rule for `/search` would bar `/search-index.gmi.gz` too, which a folder may get from its server. So only queries are barred. */
function barsSelfIndex({ selfIndexes, folder }: Site, [fault, prefix]: Exposure): boolean {
  const mayHaveIndex = selfIndexes.length > 0 || folder !== null;
  return mayHaveIndex && (fault === PROMPT || fault === SEARCH) && prefix.endsWith('/search');
}

/** Where the bytes were read, they have already told whether it is a key. A .p12 file is suspect whatever they are. */
function secretByName(path: string, wasRead: boolean): Fault | null {
  if (repositoryOf(path)) return REPOSITORY;
  if (isLeftover(path)) return LEFTOVER;
  return /\.(p12|pfx)$/i.test(path) || (!wasRead && KEY_NAME.test(path)) ? KEY_BY_NAME : null;
}

function exposureOf(site: Site, { url, destination, elapsedMs = 0, links }: Target): Exposure | null {
  const script = scriptPrefix(url);
  if (destination.kind === 'prompt') return [PROMPT, script ?? url.path];
  if (destination.kind === 'sign-in') return [SIGN_IN, url.path];
  if (links.some(({ type }) => type === '7')) return [SEARCH, url.path];
  const [action, tree] = [actionPrefix(url), treePrefix(url)];
  if (action) return [ACTION, action];
  if (tree) return [TREE, tree];
  if (script) return [SCRIPT, script];
  if (site.folder && url.query !== null && destination.kind === 'unchecked') return [SCRIPT, url.path];
  // Against robots.txt, so that a distant server is not taken for a slow page.
  return elapsedMs - (firstReply(site)?.elapsedMs ?? 0) > SLOW_MS ? [SLOW, url.path] : null;
}

/** What robots.txt should bar of a Git front end, a wiki's history or a proxy, which have too many pages to crawl. */
function treePrefix(url: SiteUrl): string | null {
  const asked = url.scheme === 'gopher' ? url.path.replace('%3F', '?') : url.path;
  if (url.query === null && /\.(gmi|txt)$/.test(asked) && !/[\da-f]{40}/.test(asked)) return null;
  const whole = url.query === null ? asked : `${asked}?${url.query}`;
  const prefix = TREES.map((pattern) => pattern.exec(whole)?.[1]).find(Boolean);
  // Barring "/" would bar the whole site.
  return prefix === '/' ? whole : (prefix ?? null);
}

function reportOpen(site: Site, [fault, prefix]: Exposure, url: SiteUrl, place: Place, report: Report): void {
  if (!isOpenToCrawlers(site.robots, url)) return;
  const bar = asRule(url, prefix);
  // A front page that prompts is the site itself, which its owner may well want to be found.
  if (/^\/?$/.test(bar)) report({ ...fault, severity: 'advice' }, place);
  else report(fault, place, { replacement: `Disallow: ${bar}`, cause: bar, edit: { bar } });
}
