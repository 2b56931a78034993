import { QUEUE_SECONDS } from '../../crawl/ask.js';
import { userFolderOf } from '../../formats/site.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile, VisitOptions } from '../../gate/visit.js';
import { HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { siteError } from '../problem.js';

const KEEPING_ROLES = ['search', 'archive'] as const;

/**
 * Reads a site's robots.txt afresh, and then that of each user's folder that one of the URLs is in. It throws if the
 * site's own cannot be read. A user's that cannot be read is passed over, and the kept one stands.
 */
export async function readRules(
  { gate }: Core,
  origin: string,
  urls: readonly SiteUrl[],
  visiting: Pick<VisitOptions, 'signal' | 'onRobotsRead'>,
): Promise<RobotsFile[]> {
  const front = parseUrl(origin);
  const options = { ...visiting, queueSeconds: QUEUE_SECONDS };
  const first = gate.begin(front, { ...options, roles: ['search'] });
  const siteRules = await gate.robotsFor(front, first, { fresh: true });

  const files = new Set(siteRules);
  const asked = new Set<string>();
  for (const url of urls) {
    const folder = userFolderOf(url);
    const key = `${url.path.startsWith('/')} ${folder}`;
    if (!folder || asked.has(key)) continue;
    const role = KEEPING_ROLES.find((each) => !(hiddenUnder(siteRules, url) & HIDDEN_FROM[each]));
    if (!role) continue;
    asked.add(key);
    const visit = { ...gate.begin(url, { ...options, roles: [role] }), robots: new Map(first.robots) };
    const read = await gate.robotsFor(url, visit, { fresh: true }).catch(siteError);
    if (Array.isArray(read)) for (const file of read) files.add(file);
  }
  return [...files];
}
