// A robots.txt that was read outside the library's own commands waits here until it is saved.
import { PorchlightError } from '../../errors/error.js';
import { originOf } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile } from '../../gate/visit.js';
import { sharedLibrary } from '../library.js';
import { affectsLibrary, keepRules } from './keep-rules.js';

const unsaved = new WeakMap<Core, Set<RobotsFile>>();

/** The deleted bytes are erased by the next command that changes the library: a reader starts nothing so large. */
export function obeyRules(core: Core, file: RobotsFile): void {
  unsaved.set(core, (unsaved.get(core) ?? new Set<RobotsFile>()).add(file));
  save(core);
}

/** The sites whose new rules cannot be saved yet, as on a full disk. Nothing of them may be shown meanwhile. */
export function sitesWithUnsavedRules(core: Core): string[] {
  try {
    save(core);
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
  }
  return [...(unsaved.get(core) ?? [])].map(({ url }) => originOf(url));
}

function save(core: Core): void {
  const files = unsaved.get(core);
  if (!files?.size) return;
  const library = sharedLibrary(core);
  const changed = new Set<string>();
  for (const file of files) {
    // A file that follows a waiting one may undo it, although it equals what is saved.
    const place = originOf(file.url) + file.folder;
    if (changed.has(place) || affectsLibrary(library, file)) changed.add(place);
    else files.delete(file);
  }
  for (const file of files) {
    keepRules(library, file);
    files.delete(file);
  }
}
