import { existsSync } from 'node:fs';
import type { Places } from '../../settings/places.js';
import { IN_MEMORY, Sqlite } from '../sqlite.js';
import { ARCHIVE_SCHEMA } from './archive-schema.js';
import { SEARCH_SCHEMA } from './search-schema.js';
import { SITES_SCHEMA } from './sites-schema.js';

/** A released migration never changes. */
const MIGRATIONS: readonly string[] = [[SITES_SCHEMA, SEARCH_SCHEMA, ARCHIVE_SCHEMA].join('\n')];

export function libraryExists({ libraryFile }: Places): boolean {
  return existsSync(libraryFile);
}

/** Opens library.db. Without `create`, a missing one reads as empty and no file is made. */
export function openLibraryDatabase(places: Places, { create }: { create: boolean }): Sqlite {
  return Sqlite.open(create || libraryExists(places) ? places.libraryFile : IN_MEMORY, MIGRATIONS);
}
