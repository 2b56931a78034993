// The door for reading, which writes nothing. For writing, see change.ts.

import { PorchlightError } from '../errors/error.js';
import { counted } from '../formats/quantities.js';
import type { SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { ArchiveView } from './archive/copies.js';
import { type Diff, type DiffRequest, diffOf } from './archive/diff.js';
import { Inventory } from './inventory.js';
import type { Library } from './library.js';
import { OpenLibrary } from './open-library.js';
import type { Audience } from './policy.js';
import { Searcher } from './search/searcher.js';
import { Visibility } from './visibility.js';
import { type ExportOptions, exportWarc } from './warc/export.js';

export type { Audience };

/** All that one audience can learn from the library. What is hidden from it is left out before anything is counted. */
export interface LibraryView {
  /** If false, there is no library yet, and all of it reads as empty. */
  readonly exists: boolean;
  /** Says to run `recheck`, while sites of a restored backup are withheld. Else null. */
  readonly restoreNotice: string | null;
  /** For the library of an older version, this throws until `upgradeLibrary` has finished. */
  readonly index: Searcher;
  readonly archive: Pick<ArchiveView, 'copyOf' | 'locate' | 'historyOf' | 'check'>;
  readonly refusalAtPortal: Visibility['refusalAtPortal'];
  diff(url: SiteUrl, request: DiffRequest): Diff;
  exportWarc(options: ExportOptions): ReturnType<typeof exportWarc>;
  /** The same for every audience, and so only for the operator and a site's owner. */
  readonly inventory: Inventory;
}

/** Take a new view for each request: it follows the file as it is now. No request is made to any site. */
export function viewFor(core: Core, audience: Audience): LibraryView {
  const open = core.shared(OpenLibrary);
  const library = open.current();
  return viewOf(library, audience, open.unsavedRules.origins(library));
}

/** As `viewFor`, of a library that is only in memory. */
export function viewOf(library: Library, audience: Audience, withheldOrigins: readonly string[] = []): LibraryView {
  const visibility = new Visibility(library, audience, withheldOrigins);
  const archive = new ArchiveView(library, visibility);
  return {
    exists: library.exists,
    get restoreNotice() {
      const sites = library.restored.origins().length;
      if (sites === 0) return null;
      return `The library was restored from a backup. It shows nothing of ${counted(sites, 'site')} until robots.txt has been tried again: run \`porchlight recheck\`.`;
    },
    get index() {
      if (library.search.upgrade.isPending) throw stillUpgrading();
      return new Searcher({ database: library.database, visibility, copies: archive, clock: library.core.clock });
    },
    archive,
    refusalAtPortal: (url, role, mediaType) => visibility.refusalAtPortal(url, role, mediaType),
    diff: (url, request) => diffOf(archive, url, request),
    exportWarc: (options) => exportWarc(library, archive, options),
    inventory: new Inventory(library),
  };
}

function stillUpgrading(): PorchlightError {
  return new PorchlightError('STORE_BUSY', "The library's search index is still being upgraded to this version.", {
    nextStep: 'Ask again to go on with it, or have the user run `porchlight stats`, which finishes it.',
  });
}
