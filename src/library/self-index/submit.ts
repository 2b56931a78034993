import { PorchlightError } from '../../errors/error.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { siteUrlAt, userFolderOf } from '../../formats/site.js';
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

/** Fetches a self-index, and makes its pages all that search knows of its folder. A folder's URL means its index. */
export function submitIndex(core: Core, url: SiteUrl, options: SubmitOptions = {}): Promise<SubmitReport & Erased> {
  return changeLibrary(core, { create: true }, (library) => submitTo(library, url, options));
}

async function submitTo(library: Library, given: SiteUrl, options: SubmitOptions): Promise<SubmitReport> {
  const { signal, onProgress } = options;
  const url = indexUrlOf(given);
  const known = library.selfIndexes.on(originOf(url)).find((index) => index.url === url.href);
  // A stranger who submits the operator's own choice again does not put it under the quota.
  const quota = known?.hasQuota === 0 ? undefined : options.quota;
  const spool = new Spool(library.core.settings.places.dataDir);
  try {
    const file = await downloadForLibrary(library, url, spool, {
      signal,
      quota,
      // The owner may have opened robots.txt a moment ago, just for this.
      permit: (hop, visit) => admit(library, hop, visit, { fresh: hop === url }),
      onBytes: (bytes) => onProgress?.({ step: 'downloading', bytes }),
    });
    if ('error' in file) {
      if (!file.isMissing) throw file.error;
      if (known) library.write(() => withdrawIndex(library, known));
      throw noIndexThere(file.error, known !== undefined);
    }
    const onIndexed = (pages: number, fraction: number): void => onProgress?.({ step: 'indexing', pages, fraction });
    return await installIndex(library, file, { signal, quota, onIndexed, movedFrom: known, force: !options.quota });
  } finally {
    await spool.close();
  }
}

/** What is asked for when a person gives this URL: a folder means the index in it. Gopher sends any file as type 9. */
function indexUrlOf(given: SiteUrl): SiteUrl {
  if (given.query !== null) return given;
  const path = userFolderOf(given) === `${given.path}/` ? `${given.path}/` : given.path;
  return siteUrlAt(given, path.replace(/^$|\/$/, `/${INDEX_NAME}`), '9');
}

function noIndexThere({ code, message, details }: PorchlightError, wasKnown: boolean): PorchlightError {
  const meaning = wasKnown ? 'The self-index is gone, so its pages were withdrawn.' : 'There is no self-index there.';
  const nextStep = 'Check the URL. An owner builds the file with `porchlight index` and publishes it first.';
  return new PorchlightError(code, `${message} ${meaning}`, { nextStep, details });
}
