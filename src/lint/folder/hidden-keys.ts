import { statSync } from 'node:fs';
import { type FolderEntry, walkFolder } from '../../crawl/folder.js';
import { holdsPrivateKey, repositoryOf } from '../secrets.js';
import { readStart } from './files.js';

const MAX_FILES = 2000;
const KEY_BYTES = 16_384;

/** Private keys under hidden names such as .certificates/, which some servers refuse to serve and others do not. */
export function hiddenKeys(entries: readonly FolderEntry[]): string[] {
  const keys: string[] = [];
  let left = MAX_FILES;
  for (const location of filesIn(entries.filter(({ kind }) => kind === 'hidden' || kind === 'replaced'))) {
    if (left-- === 0) break;
    if (isKeyFile(location)) keys.push(location);
  }
  return keys;
}

function* filesIn(entries: Iterable<FolderEntry>): Generator<string> {
  for (const entry of entries) {
    if (['file', 'script', 'replaced'].includes(entry.kind) || (entry.kind === 'hidden' && !entry.isFolder))
      yield entry.location;
    else if (entry.kind === 'hidden' && !repositoryOf(entry.path)) {
      try {
        yield* filesIn(walkFolder(entry.location));
      } catch {
        // What the owner's own account cannot read, a server cannot publish.
      }
    }
  }
}

function isKeyFile(location: string): boolean {
  try {
    return statSync(location).isFile() && holdsPrivateKey(readStart(location, KEY_BYTES).body);
  } catch {
    return false;
  }
}
