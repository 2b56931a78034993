import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { silentLog } from '../errors/log.js';
import type { Core } from '../gate/core.js';
import { type BackupReport, copyDataFolder } from '../store/backup.js';
import { openNative } from '../store/sqlite-driver.js';
import { eraseInCopy } from './change.js';
import { BACKUP_APPLICATION_ID } from './rules/restored-store.js';
import { UNSAVED_RULES_FOLDER, UnsavedRules } from './rules/unsaved-rules.js';

/** Copies the data folder, without anything that has been deleted from the library or is waiting to be. */
export function backUp(core: Core, folder: string, { force = false } = {}): Promise<BackupReport> {
  const { settings, state } = core;
  return copyDataFolder(settings.places, folder, {
    force,
    sharedState: settings.general.databaseUrl ? state.sql : undefined,
    obsolete: [UNSAVED_RULES_FOLDER],
    finish: (copy) => finishCopy({ ...core, log: silentLog }, copy),
  });
}

async function finishCopy(core: Core, folder: string): Promise<void> {
  const file = join(folder, basename(core.settings.places.libraryFile));
  if (!existsSync(file)) return;
  const waiting = new UnsavedRules(core, folder);
  // To open it as a library upgrades it, and a backup that is made before an upgrade should be of the old format.
  if (!waiting.isEmpty() || hasUnerasedText(file)) await eraseInCopy(core, file, waiting);
  rmSync(join(folder, UNSAVED_RULES_FOLDER), { recursive: true, force: true });
  const copy = openNative(file);
  copy.exec(`PRAGMA application_id = ${BACKUP_APPLICATION_ID}`);
  copy.close();
}

/** The copy has no free space to hide text in, but the search index keeps a deleted page's words until it is scrubbed. */
function hasUnerasedText(file: string): boolean {
  const copy = openNative(file);
  try {
    // A library that was created a moment ago has no tables yet.
    const hasTables = copy.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'erasure'").all([]).length > 0;
    return hasTables && copy.prepare('SELECT 1 FROM erasure WHERE deletions > 0').all([]).length > 0;
  } finally {
    copy.close();
  }
}
