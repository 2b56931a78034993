// The door for reading. For writing, see library.ts.
import { statSync } from 'node:fs';
import { PorchlightError } from '../errors/error.js';
import type { SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { IN_MEMORY } from '../store/sqlite.js';
import type { CaptureTally } from './archive/capture-store.js';
import { ArchiveView } from './archive/copies.js';
import { type Diff, type DiffRequest, diffOf } from './archive/diff.js';
import { sharedLibrary, type UpgradeOptions } from './library.js';
import type { Audience } from './policy.js';
import { sitesWithUnsavedRules } from './rules/unsaved-rules.js';
import { Searcher } from './search/searcher.js';
import { Visibility } from './visibility.js';
import { type ExportOptions, exportWarc } from './warc/export.js';

export type { Audience };

/** While it lasts, an MCP server answers nothing else. */
const MODELS_UPGRADE_MS = 1000;

/** All that one audience can learn from the library. What is hidden from it is left out before anything is counted. */
export interface LibraryView {
  /** If false, there is no library yet, and all of it reads as empty. */
  readonly exists: boolean;
  /** If the library is from an older version, this first indexes its pages again. A model is not kept waiting. */
  readonly index: Searcher;
  /** Does that beforehand, in a way that can be watched and stopped. */
  upgrade(options: UpgradeOptions): Promise<void>;
  readonly archive: Pick<ArchiveView, 'copyOf' | 'locate' | 'historyOf' | 'check'>;
  diff(url: SiteUrl, request: DiffRequest): Diff;
  exportWarc(options: ExportOptions): ReturnType<typeof exportWarc>;
  /** The room that the library takes, whoever may see its content. */
  storage(): { archive: CaptureTally; file: string; file_size: number };
}

/** Take a new view for each request: it follows the file as it is now. No request is made to any site. */
export function viewFor(core: Core, audience: Audience): LibraryView {
  const withheld = sitesWithUnsavedRules(core);
  const library = sharedLibrary(core);
  const visibility = new Visibility(library, audience, withheld);
  const archive = new ArchiveView(library, visibility);
  const file = core.settings.places.libraryFile;
  return {
    exists: library.database.file !== IN_MEMORY,
    get index() {
      if (!library.upgradeFor(audience === 'model' ? MODELS_UPGRADE_MS : Infinity)) throw stillUpgrading();
      return new Searcher({ database: library.database, visibility, copies: archive, clock: core.clock });
    },
    upgrade: (options) => library.upgrade(options),
    archive,
    diff: (url, request) => diffOf(archive, url, request),
    exportWarc: (options) => exportWarc(library, archive, options),
    storage: () => ({
      archive: library.captures.count({ prefix: '' }),
      file,
      file_size: statSync(file, { throwIfNoEntry: false })?.size ?? 0,
    }),
  };
}

function stillUpgrading(): PorchlightError {
  return new PorchlightError('STORE_BUSY', "The library's search index is still being upgraded to this version.", {
    nextStep: 'Ask again to go on with it, or have the user run `porchlight stats`, which finishes it.',
  });
}

/**
 * Moves the write-ahead log into library.db, unless another process is using it just now. A command does this as it
 * ends, but busy readers can prevent that, and a log that is left would be applied to a file put in the library's place.
 */
export function emptyLog(core: Core): void {
  const { database } = sharedLibrary(core);
  database.waitingAtMost(0, () => database.truncateLog());
}
