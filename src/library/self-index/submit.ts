import { hasCode, PorchlightError } from '../../errors/error.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { barePath, isFrontPage, siteFolderOf, siteUrlAt, withoutIndexFile } from '../../formats/site.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { changeLibrary, type Erased } from '../change.js';
import type { Library } from '../library.js';
import { withdrawIndex } from '../removal.js';
import { admit } from '../rules/keep-rules.js';
import { installIndex, type SubmitReport } from './install.js';
import type { Quota } from './limits.js';
import { downloadForLibrary } from './refresh.js';
import { Spool } from './spool.js';

export type SubmitProgress =
  | { readonly step: 'downloading'; readonly bytes: number }
  | { readonly step: 'indexing'; readonly pages: number; readonly fraction: number };

export interface SubmitOptions {
  readonly signal?: AbortSignal;
  /** For what a stranger submits. Later refreshes are then held to the quota in the settings. */
  readonly quota?: Quota;
  onProgress?(progress: SubmitProgress): void;
}

/** Fetches a self-index, and makes its pages all that search knows of its folder. Any page of a site leads to its index. */
export function submitIndex(core: Core, url: SiteUrl, options: SubmitOptions = {}): Promise<SubmitReport & Erased> {
  return changeLibrary(core, { create: true }, (library) => submitTo(library, url, options));
}

async function submitTo(library: Library, given: SiteUrl, options: SubmitOptions): Promise<SubmitReport> {
  const { meant, places } = placesOfIndex(given);
  let failure: PorchlightError | undefined;
  for (const url of places) {
    const outcome = await submitAt(library, url, options, url === places[0]).catch((error: unknown) => {
      // A place further up was only a guess, so a no to it is no fault of what was given.
      if (failure && (hasCode(error, 'BLOCKED_BY_ROBOTS') || hasCode(error, 'FORGOTTEN'))) return error;
      throw error;
    });
    if (!(outcome instanceof PorchlightError)) return outcome;
    if (url.href === meant.href) failure = outcome;
  }
  throw failure;
}

/** Gives an error, and does not throw it, where the server has no index and another place may be tried. */
async function submitAt(
  library: Library,
  url: SiteUrl,
  options: SubmitOptions,
  isFirst: boolean,
): Promise<SubmitReport | PorchlightError> {
  const { signal, onProgress } = options;
  const known = library.selfIndexes.on(originOf(url)).find((index) => index.url === url.href);
  // A stranger who submits the operator's own choice again does not put it under the quota.
  const quota = known?.hasQuota === 0 ? undefined : options.quota;
  const spool = new Spool(library.core.settings.places.dataDir);
  try {
    const file = await downloadForLibrary(library, url, spool, {
      signal,
      quota,
      // The owner may have opened robots.txt a moment ago, just for this.
      permit: (hop, visit) => admit(library, hop, visit, { fresh: isFirst && hop === url }),
      onBytes: (bytes) => onProgress?.({ step: 'downloading', bytes }),
    });
    if ('error' in file) {
      const error = file.isMissing ? noIndexThere(file.error, known !== undefined) : file.error;
      if (!known) return error;
      if (file.isMissing) library.write(() => withdrawIndex(library, known));
      throw error;
    }
    const onIndexed = (pages: number, fraction: number): void => onProgress?.({ step: 'indexing', pages, fraction });
    return await installIndex(library, file, { signal, quota, onIndexed, movedFrom: known, force: !options.quota });
  } finally {
    await spool.close();
  }
}

/**
 * Where to look, in order: at the URL itself if it may be a file, in its folder, and at the top of its site. `meant` is
 * the place whose failure is reported. Gopher sends any file as type 9.
 */
function placesOfIndex(given: SiteUrl): { meant: SiteUrl; places: SiteUrl[] } {
  const itself = given.query === null ? siteUrlAt(given, given.path, '9') : given;
  if (given.query !== null || given.path.endsWith('.gz')) return { meant: itself, places: [itself] };
  const isFolder = withoutIndexFile(given.path).endsWith('/') || given.path === '' || isFrontPage(given);
  // On Gemini, /blog may be a folder or a file with no extension.
  const mayBeFolder =
    isFolder || (given.scheme === 'gopher' ? given.type === '1' : !/\.[a-z]\w{1,5}$/i.test(given.path));
  const folder = mayBeFolder ? `${barePath(given.path)}/` : given.path.replace(/[^/]*$/, '');
  const inFolder = siteUrlAt(given, folder + INDEX_NAME, '9');
  const atTop = isFrontPage(given) || folder === siteFolderOf(given) ? [] : [siteFolderOf(given)];
  return {
    meant: mayBeFolder ? inFolder : itself,
    places: [...(isFolder ? [] : [itself]), inFolder, ...atTop.map((top) => siteUrlAt(given, top + INDEX_NAME, '9'))],
  };
}

function noIndexThere({ code, message, details }: PorchlightError, wasKnown: boolean): PorchlightError {
  const meaning = wasKnown ? 'The self-index is gone, so its pages were withdrawn.' : 'There is no self-index there.';
  const nextStep = 'Check the URL. An owner builds the file with `porchlight index` and publishes it first.';
  return new PorchlightError(code, `${message} ${meaning}`, { nextStep, details });
}
