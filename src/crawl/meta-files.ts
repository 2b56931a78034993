import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import {
  META_FILE,
  type MetaFile,
  type Preset,
  parseAgateMeta,
  type StatusPreset,
  type TypePreset,
} from '../formats/agate-meta.js';
import { decodeText } from '../formats/charset.js';
import { cleanBody, withLineFeeds } from '../formats/clean-text.js';
import { statusClass } from '../formats/gemini-header.js';
import { INDEX_FILES } from '../formats/site.js';
import { contains, versionOf } from './real-path.js';

const NONE: MetaFile = { rules: [], badLines: [] };
/** It may be what closes a page, so nothing that it could speak for is served. */
const UNREADABLE = '**: 40 The server cannot read the .meta file of this folder';
/** A visitor chooses the path, and each folder in it costs a look-up. */
const MAX_DEPTH = 16;

/** What the .meta files of a folder say about its paths. A path is from that folder, with no slash before it. */
export class MetaFiles {
  readonly #root: string;
  readonly #known = new Map<string, { readonly version: string; readonly file: MetaFile }>();

  constructor(root: string) {
    this.#root = root;
  }

  /** The .meta nearest to the path that has a line for it decides. */
  #presetFor(path: string): Preset | null {
    const names = path.split('/');
    for (let depth = Math.min(names.length - 1, MAX_DEPTH); depth >= 0; depth--) {
      const { rules } = this.fileIn(names.slice(0, depth).join('/'));
      const rule = rules.findLast(({ matches }) => matches(names.slice(depth).join('/')));
      if (rule) return rule.preset;
    }
    return null;
  }

  typeOf(path: string): TypePreset | null {
    const preset = this.#presetFor(path);
    return preset && 'mediaType' in preset ? preset : null;
  }

  /** The header that answers a request, whether or not there is a file. A folder's path ends in a slash. */
  statusOf(path: string): StatusPreset | null {
    const statusOf = (name: string): StatusPreset | null => {
      const preset = name === '' ? null : this.#presetFor(name);
      return preset && 'status' in preset ? preset : null;
    };
    if (path !== '' && !path.endsWith('/')) return statusOf(path);
    const own = statusOf(path.slice(0, -1));
    // "log: 31 /log/" is for the name without its slash, and would send the folder to itself.
    const target = own && statusClass(own.status) === 'redirect' && posix.resolve('/', path, '..', own.meta);
    if (own && `${target}/` !== `/${path}`) return own;
    // A status for the usual index file holds even if there is none.
    const shown = INDEX_FILES.find((name) => existsSync(join(this.#root, path, name))) ?? '';
    return statusOf(path + INDEX_FILES[0]) ?? (shown ? statusOf(path + shown) : null);
  }

  /** The .meta of one folder, as it is now. One that is missing has no rules. */
  fileIn(folder: string): MetaFile {
    const location = join(this.#root, folder, META_FILE);
    try {
      const stats = statSync(location, { throwIfNoEntry: false });
      if (!stats?.isFile()) return NONE;
      const known = this.#known.get(folder);
      if (known?.version === versionOf(stats)) return known.file;
      const parsed = parseAgateMeta(cleanBody(withLineFeeds(decodeText(readFileSync(location)).text)));
      // A symbolic link that leaves the folder still closes pages. It may lead to any file, so that is never quoted.
      const isInside = contains(realpathSync(this.#root), realpathSync(location));
      const file = isInside ? parsed : { ...parsed, badLines: [] };
      this.#known.set(folder, { version: versionOf(stats), file });
      return file;
    } catch {
      return existsSync(location) ? parseAgateMeta(UNREADABLE) : NONE;
    }
  }
}
