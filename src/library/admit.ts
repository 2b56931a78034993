import { PorchlightError } from '../errors/error.js';
import type { SiteUrl } from '../formats/url.js';
import { blockedByRobots } from '../gate/gate.js';
import type { Visit } from '../gate/visit.js';
import type { Library } from './library.js';
import { asKept, rememberRobots } from './remember-robots.js';

/** Throws unless the visit may add the URL to the library. The rules that it reads are kept, whatever they say. */
export async function admit(library: Library, url: SiteUrl, visit: Visit, { fresh = false } = {}): Promise<void> {
  if (library.forgotten.covers(url)) throw new PorchlightError('FORGOTTEN');
  const files = await library.core.gate.robotsFor(url, visit, { fresh });
  rememberRobots(library, files.map(asKept));
  const refusal = library.consent.refusal(url, visit.roles);
  if (refusal) throw blockedByRobots(refusal);
}
