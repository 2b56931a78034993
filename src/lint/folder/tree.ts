import { posix } from 'node:path';
import { type FolderEntry, isHidden } from '../../crawl/folder.js';
import { GOPHERMAP_FILE, INDEX_FILES } from '../../formats/file-types.js';
import { type GeminiUrl, MAX_GEMINI_URL_BYTES } from '../../formats/gemini-url.js';
import { decodeToText, encodePath, utf8Bytes } from '../../formats/percent.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { LintLink } from '../document.js';
import type { Destination, SiteFolder } from '../site.js';

const PAGE: Destination = { kind: 'page' };

/** A folder as a server would show it. Names are matched exactly, so a run on macOS finds what breaks on Linux. */
export class FolderTree implements SiteFolder {
  readonly entries: readonly FolderEntry[];
  readonly #root: GeminiUrl;
  readonly #kinds = new Map<string, FolderEntry['kind']>([['', 'folder']]);
  readonly #linked = new Set(['']);
  #byLooseName: Map<string, string> | undefined;

  /** `root` ends in a slash. */
  constructor(root: GeminiUrl, entries: readonly FolderEntry[]) {
    this.#root = root;
    this.entries = entries;
    for (const { path, kind } of entries) this.#kinds.set(path.normalize(), kind);
  }

  urlOf(path: string): GeminiUrl | null {
    const encoded = encodePath(utf8Bytes(path));
    const href = this.#root.href + encoded;
    return href.length > MAX_GEMINI_URL_BYTES ? null : { ...this.#root, path: this.#root.path + encoded, href };
  }

  /** Where a URL of the site lies in the folder, or null if it lies outside. */
  pathOf({ path }: SiteUrl): string | null {
    if (!`${path}/`.startsWith(this.#root.path)) return null;
    const rest = path.slice(this.#root.path.length);
    return (rest.includes('%') ? decodeToText(rest).normalize() : rest).replace(/\/{2,}/g, '/');
  }

  destinationOf(path: string): Destination {
    const name = path.endsWith('/') ? path.slice(0, -1) : path;
    const kind = this.#kinds.get(name);
    if ((kind === 'file' || kind === 'script') && name === path) return PAGE;
    if (kind === 'folder') return { kind: 'folder', hasIndex: this.#hasIndex(name) };
    const steps = name.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
    const onTheWay = steps.map((step) => this.#kinds.get(step));
    if (onTheWay.includes('outside') || onTheWay.includes('loop')) return { kind: 'unchecked' };
    return { kind: 'no-file', isHidden: onTheWay.includes('hidden') && name.split('/').some(isHidden) };
  }

  /** Whether a step of the path is a file, which may be a script that takes the rest as its argument. */
  passesThroughFile(path: string): boolean {
    return [...path.matchAll(/\/(?=.)/g)].some(({ index }) =>
      /^(file|script)$/.test(this.#kinds.get(path.slice(0, index)) ?? ''),
    );
  }

  noteLink(path: string): void {
    this.#linked.add(path.endsWith('/') ? path.slice(0, -1) : path);
  }

  isLinked(path: string): boolean {
    const name = path.normalize();
    if (this.#linked.has(name)) return true;
    const steps = name.split('/');
    const isIndex = INDEX_FILES.includes(steps.pop() ?? '');
    const parent = steps.join('/');
    // A folder with no gemtext index is shown as a listing, or by a gophermap that may ask for one.
    const isListed = !INDEX_FILES.some((index) => this.#kinds.has(posix.join(parent, index)));
    return (isIndex || isListed) && this.isLinked(parent);
  }

  #hasIndex(folder: string): boolean {
    return [...INDEX_FILES, GOPHERMAP_FILE].some((name) => this.#kinds.has(posix.join(folder, name)));
  }

  likelyMeant({ href, label, type }: LintLink): string | null {
    const url = tryParseUrl(href);
    const path = url && this.pathOf(url);
    if (!path) return null;
    this.#byLooseName ??= new Map([...this.#kinds.keys()].map((each) => [loosely(each), each]));
    // A space ends a link, so the rest of a name with spaces in it is taken for the label.
    const words = label?.split(' ', 8) ?? [];
    const guesses = [path, ...words.map((_, index) => [path, ...words.slice(0, index + 1)].join(' '))];
    const meant = guesses.map((guess) => this.#byLooseName?.get(loosely(guess))).find(Boolean);
    if (!meant || meant === path || this.#kinds.get(meant) === 'unreadable') return null;
    const slash = this.#kinds.get(meant) === 'folder' ? '/' : '';
    return type ? `/${meant}${slash}` : (this.urlOf(meant + slash)?.path ?? null);
  }
}

function loosely(path: string): string {
  return path
    .toLowerCase()
    .replaceAll('\\', '/')
    .replace(/(\.(gmi|gemini|md|html?|txt)|\/)$/, '');
}
