import type { Stats } from 'node:fs';
import { posix } from 'node:path';
import { type FolderEntry, hasLostBytes } from '../../crawl/folder.js';
import type { MetaFiles } from '../../crawl/meta-files.js';
import type { StatusPreset } from '../../formats/agate-meta.js';
import { statusClass } from '../../formats/gemini-header.js';
import { GEMINI_PORT, type GeminiUrl, geminiUrl, MAX_GEMINI_URL_BYTES } from '../../formats/gemini-url.js';
import { GOPHER_PORT } from '../../formats/gopher-url.js';
import { decodeToText, encodePath, utf8Bytes } from '../../formats/percent.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { INDEX_FILES, MAP_FILES, SCRIPT_INDEX_FILES } from '../../formats/site.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { type Destination, isServed } from '../destination.js';
import { UNKNOWN_HOST } from '../document.js';

const UNCHECKED: Destination = { kind: 'unchecked' };

/**
 * A folder as a server would show it. Names are matched exactly, so a run on macOS finds what breaks on Linux. A path is relative to
 * the folder, and is not escaped.
 * A hole's files have Gemini URLs too, so that one look-up serves both protocols.
 */
export class FolderTree {
  readonly entries: readonly FolderEntry[];
  readonly metaFiles: MetaFiles;
  /** It ends in a slash. */
  readonly root: GeminiUrl;
  readonly gopherPort: number;
  readonly #byPath = new Map<string, FolderEntry>();
  readonly #mediaTypes = new Map<string, string>();
  readonly #linked = new Set(['']);

  constructor(base: SiteUrl | undefined, entries: readonly FolderEntry[], metaFiles: MetaFiles) {
    const endpoint = base?.scheme === 'gemini' ? base : { host: base?.host ?? UNKNOWN_HOST, port: GEMINI_PORT };
    this.root = geminiUrl(endpoint, `/${base?.path ?? ''}/`.replace(/\/{2,}/g, '/'));
    this.gopherPort = base?.scheme === 'gopher' ? base.port : GOPHER_PORT;
    this.entries = entries;
    this.metaFiles = metaFiles;
    for (const entry of entries) this.#byPath.set(entry.path.normalize(), entry);
  }

  urlOf(path: string): GeminiUrl | null {
    const encoded = encodePath(utf8Bytes(path));
    const href = this.root.href + encoded;
    return href.length > MAX_GEMINI_URL_BYTES ? null : { ...this.root, path: this.root.path + encoded, href };
  }

  /** Where a URL of the site lies in the folder, or null if it lies outside. */
  pathOf({ path }: SiteUrl): string | null {
    if (!`${path}/`.startsWith(this.root.path)) return null;
    const rest = path.slice(this.root.path.length);
    return (rest.includes('%') ? decodeToText(rest).normalize() : rest).replace(/\/{2,}/g, '/');
  }

  entryAt(path: string): FolderEntry | undefined {
    return this.#byPath.get(path.normalize());
  }

  /** A folder is found with or without its last slash. */
  has(path: string): boolean {
    return this.#byPath.has(withoutSlash(path));
  }

  destinationOf(path: string): Destination {
    const name = withoutSlash(path);
    const kind = name === '' ? 'folder' : this.#byPath.get(name)?.kind;
    const preset = kind === 'file' && name === path ? null : this.metaFiles.statusOf(path);
    if (preset) return this.#destinationOfPreset(preset, path);
    if (isReadable(this.#byPath.get(path))) return { kind: 'page', mediaType: this.#mediaTypes.get(path) };
    if (kind === 'replaced' && name === path) return { kind: 'refused', status: 51 };
    if (kind === 'folder') return { kind: 'folder', hasIndex: this.#hasIndex(name) };
    const steps = name.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
    const last = steps.map((step) => this.#byPath.get(step)).findLast(Boolean);
    if (last?.kind === 'outside' || last?.kind === 'loop') return UNCHECKED;
    if (last?.kind === 'unreadable') return hasLostBytes(last.path) ? UNCHECKED : { kind: 'unreadable', entry: last };
    return { kind: 'no-file', isHidden: last?.kind === 'hidden' };
  }

  /** Whether a whole URL leads to a file or a folder of the site. */
  serves(href: string): boolean {
    return isServed(this.destinationAt(href));
  }

  /** Null if the URL is not within the folder. */
  destinationAt(href: string): Destination | null {
    const url = tryParseUrl(href);
    const path = url && originOf(url) === originOf(this.root) ? this.pathOf(url) : null;
    return path === null ? null : this.destinationOf(path);
  }

  /** Whether a step of the path is a file, which may be a script that takes the rest as its argument. */
  passesThroughFile(path: string): boolean {
    return [...path.matchAll(/\/(?=.)/g)].some(({ index }) => isReadable(this.#byPath.get(path.slice(0, index))));
  }

  noteMediaType(path: string, mediaType: string): void {
    this.#mediaTypes.set(path.normalize(), mediaType);
  }

  noteLink(path: string): void {
    this.#linked.add(withoutSlash(path));
  }

  /** Whether a link leads to the file, or to a folder that shows it. */
  isLinked(path: string): boolean {
    const name = path.normalize();
    if (this.#linked.has(name)) return true;
    const steps = name.split('/');
    const isIndex = INDEX_FILES.includes(steps.pop() ?? '');
    const parent = steps.join('/');
    // A folder with no gemtext index is shown as a listing, or by a gophermap that may ask for one.
    const isListed = !INDEX_FILES.some((index) => this.#byPath.get(posix.join(parent, index))?.kind === 'file');
    return (isIndex || isListed) && this.isLinked(parent);
  }

  #hasIndex(folder: string): boolean {
    return [...INDEX_FILES, ...MAP_FILES, ...SCRIPT_INDEX_FILES].some((name) => this.has(posix.join(folder, name)));
  }

  #destinationOfPreset({ status, meta }: StatusPreset, path: string): Destination {
    const kind = statusClass(status);
    if (kind === 'input') return { kind: 'prompt' };
    if (kind === 'certificate') return { kind: 'sign-in' };
    if (kind !== 'redirect') return { kind: 'refused', status };
    return { kind, to: resolveLink(this.urlOf(path) ?? this.root, meta), permanent: status === 31 };
  }
}

export type ReadableEntry = FolderEntry & {
  readonly kind: 'file' | 'script' | 'leftover' | 'key';
  readonly stats: Stats;
};

/** A public file, or a private one that most other servers would hand out or run. */
export function isReadable(entry: FolderEntry | undefined): entry is ReadableEntry {
  if (!entry || entry.kind === 'unreadable') return false;
  return entry.stats.isFile() && ['file', 'script', 'leftover', 'key'].includes(entry.kind);
}

function withoutSlash(path: string): string {
  return path.endsWith('/') ? path.slice(0, -1) : path;
}
