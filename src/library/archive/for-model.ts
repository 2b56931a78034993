import { PorchlightError } from '../../errors/error.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { checkDestination } from '../../gate/address-guard.js';
import type { Core } from '../../gate/core.js';
import type { CopyResult } from '../../page/results/copy.js';
import { type ViewRequest, viewOptionsFor } from '../../page/view-request.js';
import { type Library, openLibrary } from '../library.js';
import { type CopyRequest, type Located, locateCopy, readCapture } from './copies.js';
import { parseMoment } from './moment.js';
import { presentCopy } from './present-copy.js';

export interface ModelRequest extends ViewRequest {
  readonly url: string;
  readonly at?: string | null;
}

/** A copy for a model, which must pass the reader's rules as well as the archiver's. */
export function copyForModel(core: Core, request: ModelRequest): CopyResult {
  const url = parseUrl(request.url);
  const options = viewOptionsFor(request, url.scheme, core.settings);
  const at = request.at ? parseMoment(request.at) : undefined;
  return withLibrary(core, (library) => {
    const located = locateForModel(library, url, at);
    const copy = { ...located, ...readCapture(library, located.capture, options.charset) };
    return presentCopy(copy, options, core.clock.now());
  });
}

/** When the copy that a model may read was last seen. Null if there is none, or if the library cannot tell. */
export function copyDateForModel(core: Core, url: string): string | null {
  try {
    return withLibrary(core, (library) => formatTime(locateForModel(library, parseUrl(url)).capture.lastSeenAt));
  } catch (error) {
    if (error instanceof PorchlightError) return null;
    throw error;
  }
}

/** What the operator keeps from the live reader, it does not get from the archive either. */
function locateForModel(library: Library, url: SiteUrl, at?: CopyRequest['at']): Located {
  const { settings } = library.core;
  checkDestination(url, settings[url.scheme]);
  const located = locateCopy(library, url, { at, viewer: ['reader'] });
  const found = parseUrl(located.capture.url);
  checkDestination(found, settings[found.scheme]);
  return located;
}

/** The library is opened for each call, so that a long-running server follows one that was replaced or removed. */
function withLibrary<Result>(core: Core, work: (library: Library) => Result): Result {
  const library = openLibrary(core, { create: false });
  try {
    return work(library);
  } finally {
    library.close();
  }
}
