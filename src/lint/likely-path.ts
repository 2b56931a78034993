import { posix } from 'node:path';
import { groupBy } from './findings.js';
import { isOneEditApart } from './spelling.js';

/** The path that a broken link most likely means. */
export interface Guess {
  readonly path: string;
  /** The words of the label that belong to the name, where a space ended the link too soon. */
  readonly labelPart: string;
  /**
   * It is `certain` if no other path could be meant, and it differs only in how it is written. A name with another
   * ending is as good, unless the link is for another version of the page, such as its Markdown source.
   */
  readonly certainty: 'certain' | 'unless-another-version' | 'likely';
  /** The mistake, in a form that is the same for every link that makes it. */
  readonly mistake: string;
}

const PAGE_ENDING = /(\.(gmi|gemini|gmni|md|html?|txt)){1,2}$|\/$/i;
const SHORTEST_TYPO = 4;
const SHORTEST_PART = 5;
/** Looking through a huge folder for each of many broken links would take minutes. */
const MAX_COMPARISONS = 5_000_000;

/** Guesses among the paths of a site. They are not escaped, and start with a slash; a folder's also ends in one. */
export class PathGuesser {
  readonly #paths: ReadonlySet<string>;
  readonly #byLoosePath: Map<string, string[]>;
  readonly #byLooseName: Map<string, string[]>;
  readonly #byFolder: Map<string, string[]>;
  /** On a live site, a folder is known only by the pages below it. */
  readonly #folders: ReadonlySet<string>;
  #comparisonsLeft = MAX_COMPARISONS;

  constructor(paths: readonly string[]) {
    this.#paths = new Set(paths);
    this.#byLoosePath = groupBy(this.#paths, loosely);
    this.#byLooseName = groupBy(this.#paths, (path) => loosely(posix.basename(path)));
    this.#byFolder = groupBy(this.#paths, folderOf);
    this.#folders = new Set(paths.flatMap(foldersOn));
  }

  guess(path: string, label: string | null): Guess | null {
    const words = label?.split(' ', 8) ?? [];
    const labelParts = words.map((_, index) => ` ${words.slice(0, index + 1).join(' ')}`);
    const spaced = labelParts.findLast((part) => this.#paths.has(path + part));
    const respelt = this.#respelt(path);
    if (spaced) {
      // `=> about me` may be for about.gmi as well as for "about me". A label that ends like a file's name leaves no doubt.
      const certainty = respelt && !posix.extname(spaced) ? 'likely' : 'certain';
      return { path: path + spaced, labelPart: spaced, certainty, mistake: 'a space in place of %20' };
    }
    return respelt ?? this.#mistyped(path) ?? this.#moved(path) ?? this.#renamed(path);
  }

  /** The entries of a folder; none if it is not there. */
  pathsIn(folder: string): readonly string[] {
    return this.#byFolder.get(folder) ?? [];
  }

  /** The first step of a path that is not there, with its slash if it stands for a folder. */
  firstMissing(path: string): string {
    return foldersOn(path).find((folder) => !this.#folders.has(folder)) ?? path;
  }

  /** The same name in other case, with another extension, or with other marks between its words. */
  #respelt(path: string): Guess | null {
    const alike = this.#byLoosePath.get(loosely(path))?.filter((each) => each !== path) ?? [];
    const inOtherCase = alike.filter((each) => each.toLowerCase() === path.toLowerCase());
    const best = inOtherCase.length > 0 ? inOtherCase : alike;
    const meant = best.find((each) => each.endsWith('.gmi')) ?? best[0];
    if (!meant) return null;
    const [written, real] = [path, meant].map((each) => each.match(/\d+/g)?.join());
    // 1-11 is not 11-1.
    if (best.length > 1 || written !== real) return guessOf(path, meant);
    if (endingOf(path) === endingOf(meant)) return guessOf(path, meant, 'certain');
    // Converting a site to gemtext leaves links with these endings behind. A missing a.txt or a/ was something else.
    const isConverted = meant.endsWith('.gmi') && /^(\.(md|html?|gemini|gmni|gmi))+$/.test(endingOf(path));
    const isBare = endingOf(path) === '' && !meant.endsWith('/');
    return guessOf(path, meant, isConverted || isBare ? 'unless-another-version' : 'likely');
  }

  #mistyped(path: string): Guess | null {
    const missing = this.firstMissing(path);
    const name = posix.basename(missing);
    if (name.replace(/\.\w+$/, '').length < SHORTEST_TYPO) return null;
    // Another number is another post, and no typing mistake.
    const isNear = (other: string): boolean =>
      isOneEditApart(withoutMarks(name), withoutMarks(other)) && name.replace(/\D/g, '') === other.replace(/\D/g, '');
    const near = this.#siblingsOf(missing).filter((sibling) => isNear(posix.basename(sibling)));
    const meant = only(
      near.map((sibling) => sibling + path.slice(missing.length)).filter((each) => this.#paths.has(each)),
    );
    return meant ? guessOf(path, meant) : null;
  }

  /** The same name in another folder. Of several, the one whose folders end most like the link's. */
  #moved(path: string): Guess | null {
    const name = loosely(posix.basename(path));
    // Two sections of a site often have folders of one name, so a folder is looked for only above and below.
    const isInLine = (other: string): boolean => other.startsWith(folderOf(path)) || path.startsWith(folderOf(other));
    const all = this.#withinBudget(this.#byLooseName.get(name) ?? []);
    const namesakes = all.filter((each) => each !== path && (!each.endsWith('/') || isInLine(each)));
    const steps = loosely(path).split('/');
    for (let count = steps.length - 1; count >= (name === 'index' ? 2 : 1); count--) {
      const ending = `/${steps.slice(-count).join('/')}`;
      const alike = namesakes.filter((each) => loosely(each).endsWith(ending));
      const meant = only(alike) ?? only(alike.filter((each) => each.endsWith('.gmi')));
      if (alike.length > 0) return meant ? guessOf(path, meant) : null;
    }
    return null;
  }

  /** A name in the same folder that has gained or lost words at one end, such as a date. */
  #renamed(path: string): Guess | null {
    const stemOf = (each: string): string => posix.basename(each).replace(PAGE_ENDING, '').replace(/[_ ]/g, '-');
    const holds = (whole: string, part: string): boolean =>
      part.length >= SHORTEST_PART && (whole.startsWith(`${part}-`) || whole.endsWith(`-${part}`));
    const stem = stemOf(path);
    const meant = only(this.#siblingsOf(path).filter((each) => holds(stemOf(each), stem) || holds(stem, stemOf(each))));
    return meant ? { ...guessOf(path, meant), mistake: `${folderOf(path)}*: only part of the name agrees` } : null;
  }

  #siblingsOf(path: string): readonly string[] {
    return this.#withinBudget(this.pathsIn(folderOf(path)));
  }

  #withinBudget(paths: readonly string[]): readonly string[] {
    this.#comparisonsLeft -= paths.length;
    return this.#comparisonsLeft < 0 ? [] : paths;
  }
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);
}

/** Each folder on the way to a path, below the root. */
function foldersOn(path: string): string[] {
  return [...path.matchAll(/(?<=.)\//g)].map(({ index }) => path.slice(0, index + 1));
}

function guessOf(written: string, path: string, certainty: Guess['certainty'] = 'likely'): Guess {
  return { path, labelPart: '', certainty, mistake: mistakeIn(written, path) };
}

/** What differs, without what the two paths share at either end: ".md in place of .gmi". */
function mistakeIn(written: string, meant: string): string {
  if (written.toLowerCase() === meant.toLowerCase()) return 'upper and lower case';
  if (withoutMarks(written) === withoutMarks(meant)) return 'the marks between words';
  const [from = [], to = []] = [written, meant].map((path) => path.split(/(?=[/._ -])/));
  while (from.length > 0 && from[0] === to[0]) for (const parts of [from, to]) parts.shift();
  while (from.length > 0 && from.at(-1) === to.at(-1)) for (const parts of [from, to]) parts.pop();
  const [wrong, right] = [from, to].map((parts) => parts.join('').replace(/\d+/g, 'N'));
  return wrong && right ? `${wrong} in place of ${right}` : wrong ? `${wrong} is extra` : `${right} is missing`;
}

/** A folder's slash, or an extension. That of a page may be double, as in `a.md.gmi`. */
function endingOf(path: string): string {
  return (PAGE_ENDING.exec(path)?.[0] ?? posix.extname(path)).toLowerCase();
}

function withoutMarks(path: string): string {
  return path.replace(/[-_ \\/]/g, '');
}

function loosely(path: string): string {
  const lower = path.normalize().toLowerCase().replaceAll('\\', '/').replace(PAGE_ENDING, '');
  return lower
    .replace(/\.jpeg$/, '.jpg')
    .replace(/(?<!\d)0+(?=\d)/g, '')
    .replace(/[-_ ]/g, '');
}

function only(paths: readonly string[]): string | undefined {
  return paths.length === 1 ? paths[0] : undefined;
}
