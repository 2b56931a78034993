import { decodeAs } from './charset.js';
import { type ByteString, decodeToBytes, utf8Bytes } from './percent.js';
import type { RobotsRule } from './robots.js';
import { resolvedPath } from './site.js';
import { SubstringFinder } from './substring-finder.js';
import type { SiteUrl } from './url.js';

/** A rule split at its wildcards. */
interface RulePattern {
  readonly pieces: readonly ByteString[];
  readonly anchored: boolean;
}

/** A pattern in a `RuleSet`. It can match only a URL that holds all of its `needles`. */
interface IndexedPattern extends RulePattern {
  /** The place of its rule in the set. */
  readonly order: number;
  readonly needles: readonly string[];
}

/** No byte has these values, so they can mark a URL's two ends, and the pieces that must stand there. */
const [START, END] = ['\u0100', '\u0101'];
/** The characters that may be compared for one URL. Only hundreds of rules that all nearly match it come near this. */
const MAX_EFFORT = 3_000_000;
/** Starting the search for a piece takes about as long as comparing this many characters. */
const EFFORT_PER_PIECE = 8;

const patternsOfRule = new WeakMap<RobotsRule, readonly RulePattern[]>();

/** Every way in which an owner might have written this URL in a rule of the robots.txt in `folder`. */
export function spellingsOf(url: SiteUrl, folder = '/'): ByteString[] {
  const resolved = resolvedPath(url);
  const paths = [url.path, decodeToBytes(url.path), resolved];
  if (folder !== '/') paths.push(resolved.slice(decodeToBytes(folder).length - 1) || '/');
  for (const path of [...paths]) paths.push(...otherEncodings(path));
  if (url.scheme === 'gopher') {
    // On Gopher "/path/" bars "/path" too, and owners often copy the item type from a folder's or a file's URL.
    for (const path of [...paths]) paths.push(`${path}/`);
    for (const path of [...paths]) paths.push(`/${url.type}${path}`, `/1${path}`);
  }
  const { query } = url;
  const asked = query === null ? [] : paths.flatMap((path) => [`${path}?${query}`, `${path}?${decodeToBytes(query)}`]);
  return [...new Set([...paths, ...asked])];
}

/**
 * Whether a rule covers any of a URL's spellings, read literally or with `*` and `$`, escaped or not.
 * To try many rules, use a `RuleSet`.
 */
export function ruleMatches(rule: RobotsRule, spellings: readonly ByteString[]): boolean {
  let patterns = patternsOfRule.get(rule);
  if (!patterns) {
    patterns = readings(rule.path).flatMap(patternsOf);
    patternsOfRule.set(rule, patterns);
  }
  return patterns.some((pattern) => spellings.some((spelling) => matches(pattern, spelling)));
}

/** Rules compiled once, so that a URL is compared only with those whose every piece it holds. */
export class RuleSet<Rule extends RobotsRule> {
  readonly #rules: readonly Rule[];
  readonly #finder: SubstringFinder;
  /** Each pattern is filed under the needle of its own that the fewest others share. */
  readonly #byNeedle = new Map<string, IndexedPattern[]>();

  constructor(rules: readonly Rule[]) {
    const patterns = indexedPatterns(rules);
    const counts = new Map<string, number>();
    for (const { needles } of patterns) for (const needle of needles) counts.set(needle, (counts.get(needle) ?? 0) + 1);
    for (const pattern of patterns) {
      const rarest = pattern.needles.reduce((a, b) => ((counts.get(a) ?? 0) < (counts.get(b) ?? 0) ? a : b));
      const filed = this.#byNeedle.get(rarest);
      if (filed) filed.push(pattern);
      else this.#byNeedle.set(rarest, [pattern]);
    }
    this.#rules = rules;
    this.#finder = new SubstringFinder(counts.keys());
  }

  /**
   * The first rule for which `ruleMatches` holds. Past `MAX_EFFORT`, a rule whose pieces are all in the URL counts as
   * matching whatever their order, which errs on the side of the owner's no.
   */
  firstMatch(spellings: readonly ByteString[]): Rule | undefined {
    const found = this.#finder.foundIn(spellings.map((spelling) => START + spelling + END));
    const isFound = (needle: string): boolean => found.has(needle);
    const candidates = [...found]
      .flatMap((needle) => this.#byNeedle.get(needle)?.filter(({ needles }) => needles.every(isFound)) ?? [])
      .sort((a, b) => a.order - b.order);
    let effort = 0;
    const match = candidates.find((pattern) =>
      spellings.some((spelling) => {
        effort += spelling.length + EFFORT_PER_PIECE * Math.min(pattern.pieces.length, spelling.length);
        return effort > MAX_EFFORT || matches(pattern, spelling);
      }),
    );
    return match && this.#rules[match.order];
  }
}

function indexedPatterns(rules: readonly RobotsRule[]): IndexedPattern[] {
  const seen = new Set<string>();
  return rules.flatMap(({ path }, order) => {
    const unseen = readings(path).filter((reading) => !seen.has(reading) && seen.add(reading));
    return unseen.flatMap(patternsOf).map(({ pieces, anchored }) => {
      const marked = pieces.map(
        (piece, index) => (index === 0 ? START : '') + piece + (anchored && index === pieces.length - 1 ? END : ''),
      );
      return { pieces, anchored, order, needles: [...new Set(marked)].filter((needle) => needle !== '') };
    });
  });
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
