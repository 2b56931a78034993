import { PorchlightError } from '../../errors/error.js';
import { isAmong, parseMediaType } from '../../formats/media-type.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { checkDestination } from '../../gate/address-guard.js';
import type { Core } from '../../gate/core.js';
import type { CopyResult } from '../../page/results/copy.js';
import { type ViewRequest, viewOptionsFor } from '../../page/view-request.js';
import type { Library } from '../library.js';
import { sharedLibrary } from '../shared-library.js';
import { type Located, locateCopy, readCapture } from './copies.js';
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
  const library = sharedLibrary(core);
  const located = locateForModel(library, url, request.at ? parseMoment(request.at) : undefined);
  const copy = { ...located, ...readCapture(library, located.capture, options.charset) };
  return presentCopy(copy, options, core.clock.now());
}

/** When the copy that a model may read was last seen. Null if there is none, or if the library cannot tell. */
export function copyDateForModel(core: Core, url: string): string | null {
  try {
    return formatTime(locateForModel(sharedLibrary(core), parseUrl(url)).capture.lastSeenAt);
  } catch (error) {
    if (error instanceof PorchlightError) return null;
    throw error;
  }
}

/** What the operator keeps from the live reader, it does not get from the archive either. */
function locateForModel(library: Library, url: SiteUrl, at?: number): Located {
  const { settings } = library.core;
  checkDestination(url, settings[url.scheme]);
  const located = locateCopy(library, url, { at, viewer: ['reader'] });
  const { capture } = located;
  const found = parseUrl(capture.url);
  checkDestination(found, settings[found.scheme]);
  const media = capture.header && parseMediaType(capture.meta);
  if (isAmong(settings.gemini.deniedMimeTypes, media)) {
    throw new PorchlightError('CONTENT_FILTERED');
  }
  return located;
}
