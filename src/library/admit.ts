import { PorchlightError } from '../errors/error.js';
import type { SiteUrl } from '../formats/url.js';
import { blockedByRobots } from '../gate/gate.js';
import type { Visit } from '../gate/visit.js';
import { erase } from './erase.js';
import type { Library } from './library.js';
import { asKept, rememberRobots } from './remember-robots.js';
import type { Removed } from './removal.js';

export interface AdmitOptions {
  /** Read robots.txt again, however lately it was read. */
  readonly fresh?: boolean;
  /** Is told what a new no deleted. Whoever gives this calls `erase` later; otherwise that is done at once. */
  onRemoved?(removed: Removed): void;
}

/** Throws unless the visit may add the URL to the library. The rules that it reads are kept, whatever they say. */
export async function admit(
  library: Library,
  url: SiteUrl,
  visit: Visit,
  { fresh, onRemoved }: AdmitOptions = {},
): Promise<void> {
  if (library.forgotten.covers(url)) throw new PorchlightError('FORGOTTEN');
  try {
    await library.core.gate.robotsFor(url, visit, { fresh });
  } finally {
    // The site's own file counts even where a user's could not be read.
    const removed = rememberRobots(library, [...visit.robots.values()].map(asKept));
    if (onRemoved) onRemoved(removed);
    else if (removed.fromSearch + removed.fromArchive > 0) erase(library);
  }
  const refusal = library.consent.refusal(url, visit.roles);
  if (refusal) throw blockedByRobots(refusal);
}
