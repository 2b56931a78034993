import { PATIENCE_SECONDS } from '../../crawl/ask.js';
import { userFolderOf } from '../../formats/robots-match.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { type Role, refusalOf } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile } from '../../gate/visit.js';
import { siteError } from '../problem.js';

const KEEPING_ROLES: readonly Role[] = ['search', 'archive'];

/**
 * Reads a site's robots.txt afresh, and then that of each user's folder that one of the URLs is in. It throws if the
 * site's own cannot be read. A user's that cannot be read is passed over, and the kept one stands.
 */
export async function* readRules(
  { gate }: Core,
  origin: string,
  urls: readonly SiteUrl[],
  signal: AbortSignal,
): AsyncGenerator<RobotsFile> {
  const front = parseUrl(origin);
  const options = { signal, patienceSeconds: PATIENCE_SECONDS };
  const first = gate.begin(front, { ...options, roles: ['search'] });
  const siteRules = await gate.robotsFor(front, first, { fresh: true });
  yield* siteRules;

  const asked = new Set<string>();
  for (const url of urls) {
    const folder = userFolderOf(url);
    const key = `${url.path.startsWith('/')} ${folder}`;
    if (!folder || asked.has(key)) continue;
    const role = KEEPING_ROLES.find((each) => refusalOf(siteRules, url, [each]) === null);
    if (!role) continue;
    asked.add(key);
    const visit = { ...gate.begin(url, { ...options, roles: [role] }), robots: new Map(first.robots) };
    const files = await gate.robotsFor(url, visit, { fresh: true }).catch(siteError);
    if (Array.isArray(files)) yield* files.filter((file) => file.folder !== '/');
  }
}
