import { decodeAs } from './charset.js';
import { type ByteString, decodeToBytes, utf8Bytes } from './percent.js';
import type { RobotsRule } from './robots.js';
import { resolvedPath } from './site.js';
import type { SiteUrl } from './url.js';

/** A rule split at its wildcards. */
interface RulePattern {
  readonly pieces: readonly ByteString[];
  readonly anchored: boolean;
}

interface OrderedPattern extends RulePattern {
  /** The place of its rule in the set. */
  readonly order: number;
}

/** The characters that may be compared for one URL. It takes hundreds of wildcard rules and a long URL to come near. */
const MAX_EFFORT = 3_000_000;
/** Starting the search for a piece takes about as long as comparing this many characters. */
const EFFORT_PER_PIECE = 8;

/** Every way in which an owner might have written this URL in a rule of the robots.txt in `folder`. */
export function spellingsOf(url: SiteUrl, folder = '/'): ByteString[] {
  const spellings: ByteString[] = [];
  // Most are alike, and there are too few to be worth a Set.
  const add = (spelling: ByteString): void => void (spellings.includes(spelling) || spellings.push(spelling));
  const resolved = resolvedPath(url);
  add(url.path);
  add(decodeToBytes(url.path));
  add(resolved);
  if (folder !== '/') add(resolved.slice(decodeToBytes(folder).length - 1) || '/');
  for (const path of [...spellings]) otherEncodings(path).forEach(add);
  if (url.scheme === 'gopher') {
    // On Gopher "/path/" bars "/path" too, and owners often copy the item type from a folder's or a file's URL.
    for (const path of [...spellings]) add(`${path}/`);
    for (const path of [...spellings]) {
      add(`/${url.type}${path}`);
      add(`/1${path}`);
    }
  }
  if (url.query === null) return spellings;
  for (const path of [...spellings]) {
    add(`${path}?${url.query}`);
    add(`${path}?${decodeToBytes(url.query)}`);
  }
  return spellings;
}

/** Rules compiled once, so that a URL is compared only with those that start as it does. */
export class RuleSet<Rule extends RobotsRule> {
  readonly #rules: readonly Rule[];
  /** By what stands before the first wildcard, and then in order. */
  readonly #byPrefix = new Map<ByteString, OrderedPattern[]>();
  readonly #prefixLengths = new Set<number>();

  constructor(rules: readonly Rule[]) {
    this.#rules = rules;
    const seen = new Set<string>();
    for (const [order, { path }] of rules.entries()) {
      const unseen = readings(path).filter((reading) => !seen.has(reading) && seen.add(reading));
      for (const { pieces, anchored } of unseen.flatMap(patternsOf)) {
        const prefix = pieces[0] ?? '';
        const filed = this.#byPrefix.get(prefix) ?? [];
        filed.push({ pieces, anchored, order });
        this.#byPrefix.set(prefix, filed);
        this.#prefixLengths.add(prefix.length);
      }
    }
  }

  /**
   * The first rule that covers any of a URL's spellings, read literally or with `*` and `$`, escaped or not.
   * Past `MAX_EFFORT`, a rule counts as matching if its prefix does, which errs on the side of the owner's no.
   */
  firstMatch(spellings: readonly ByteString[]): Rule | undefined {
    let first = this.#rules.length;
    let effort = 0;
    for (const spelling of spellings) {
      for (const length of this.#prefixLengths) {
        if (length > spelling.length) continue;
        const match = this.#byPrefix.get(spelling.slice(0, length))?.find((pattern) => {
          effort += spelling.length + EFFORT_PER_PIECE * Math.min(pattern.pieces.length, spelling.length);
          return pattern.order >= first || effort > MAX_EFFORT || matches(pattern, spelling);
        });
        first = Math.min(first, match?.order ?? first);
      }
    }
    return this.#rules[first];
  }
}

/** A robots.txt and the file names beside it need not share a charset, nor a way of writing accents. */
function otherEncodings(path: ByteString): ByteString[] {
  if (!/[\x80-\xff]/.test(path)) return [];
  const texts = ['utf-8', 'windows-1252'].map((charset) => decodeAs(Buffer.from(path, 'latin1'), charset));
  return texts.flatMap((text) => [text.normalize('NFC'), text.normalize('NFD')]).map(utf8Bytes);
}

/** Owners write whole URLs, leave out the first slash, add quotes, and put several paths on one line. */
function readings(written: string): string[] {
  const listed = written.split(/[\s,]+/).filter((part, index) => index === 0 || part.startsWith('/'));
  return [...new Set([written, ...(listed.length > 1 ? listed : [])])]
    .map((path) => path.replace(/^["'](.+)["']$/, '$1').replace(/^[a-z]+:\/\/[^/]*\/?/i, '/'))
    .filter((path) => path !== '')
    .map((path) => (/^[/*]/.test(path) ? path : `/${path.replace(/^\.\//, '')}`));
}

function patternsOf(path: string): RulePattern[] {
  const forms = path.includes('%') ? [utf8Bytes, decodeToBytes] : [utf8Bytes];
  return forms.flatMap((toBytes) => {
    const open = { pieces: path.split(/\*+/).map(toBytes), anchored: false };
    return path.endsWith('$')
      ? [open, { pieces: path.slice(0, -1).split(/\*+/).map(toBytes), anchored: true }]
      : [open];
  });
}

/** Takes each piece at its first place, so it never backtracks, however many wildcards there are. */
function matches({ pieces, anchored }: RulePattern, subject: ByteString): boolean {
  const first = pieces[0] ?? '';
  if (!subject.startsWith(first)) return false;
  if (pieces.length === 1) return !anchored || subject.length === first.length;
  let from = first.length;
  for (let index = 1; index < pieces.length; index++) {
    const piece = pieces[index] ?? '';
    if (anchored && index === pieces.length - 1)
      return subject.length - piece.length >= from && subject.endsWith(piece);
    const found = subject.indexOf(piece, from);
    if (found < 0) return false;
    from = found + piece.length;
  }
  return true;
}
