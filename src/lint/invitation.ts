import type { AskOptions } from '../crawl/ask.js';
import type { SiteUrl } from '../formats/url.js';
import { invitesLinter } from '../gate/consent.js';
import type { Core } from '../gate/core.js';

/** Whether the robots.txt of the site, or of the user's folder that the URL is in, has a group for the linter. */
export async function invitesFullLint({ gate }: Core, url: SiteUrl, asking: AskOptions): Promise<boolean> {
  const files = await gate.robotsFor(url, gate.begin(url, asking), { fresh: true });
  return files.some(invitesLinter);
}
