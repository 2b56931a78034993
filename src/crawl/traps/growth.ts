import { resolvedPath, siteFolderOf } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import { changeBetween } from './chain-step.js';
import { type Detector, type Probe, recent, splitHref, type Trap, type VisitedPage } from './trap.js';

/** Text put into a URL at one place. */
interface Insertion {
  readonly at: number;
  readonly text: string;
}

interface Growth extends Insertion {
  readonly href: string;
}

/** Real trees have the odd /docs/docs/, and their owners should not pay a probe for each. */
const MAX_FALSE_ALARMS = 3;
/** Probes are made at these counts of growing pages in one branch, and at these depths. */
const COUNTS_TO_PROBE = new Set([12, 100, 1000]);
const DEPTHS_TO_PROBE = new Set([6, 12]);
/** No tree that a person made is this deep, whatever a probe says. */
const MAX_DEPTH = 40;
/** How many pages that repeat a known trap's links are read before its untried entrances are given up. */
const MAX_ENTRANCES = 15;
const LONGEST_CYCLE = 4;

/** Paths and queries that get longer with every link: a relative link on a catch-all page, a maze, a symlink loop. */
export class GrowthDetector implements Detector {
  readonly #probe: Probe;
  /** For each page, how many links in a row made its URL longer. */
  readonly #depths = recent<number>(2000);
  readonly #counts = new Map<string, number>();
  /** Insertions that work at any depth. */
  readonly #endless = new Set<string>();
  /** The pages on which such an insertion was seen to repeat. */
  readonly #repeatingPages = new Set<string>();
  /** Prefixes under which the insertions differ from page to page. */
  readonly #endlessPrefixes: string[] = [];
  #falseAlarms = 0;

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async watch(visited: VisitedPage): Promise<Trap | null> {
    const { href, from } = visited;
    const arrival = from === null ? null : insertionBetween(from, href);
    const onward = arrival ? growthsOf(visited) : [];
    const [first] = onward;
    if (from === null || !first) return null;
    const depth = (this.#depths.get(from) ?? 0) + 1;
    this.#depths.set(href, depth);
    if (onward.some(({ text }) => this.#endless.has(text) && text === arrival?.text)) this.#repeatingPages.add(href);
    if (onward.every((growth) => this.covers(growth.href, href))) return null;

    const repeating = onward.find((growth) => repetitionIn(growth.href));
    const suspect = repeating ?? first;
    const isDue = this.#isDue(visited.page.url, depth) || (repeating && this.#falseAlarms < MAX_FALSE_ALARMS);
    if (depth >= MAX_DEPTH) this.#endlessPrefixes.push(href.slice(0, suspect.at));
    else if (!isDue || !(await this.#confirm(visited, from, suspect, onward))) return null;
    return { shape: repeating ? 'repeating' : 'growing', url: href, example: suspect.href };
  }

  covers(href: string, from: string): boolean {
    if (this.#endless.size === 0 && this.#endlessPrefixes.length === 0) return false;
    const text = insertionBetween(from, href)?.text;
    if (text === undefined) return false;
    if (this.#endlessPrefixes.some((prefix) => from.startsWith(prefix))) return true;
    if (!this.#endless.has(text)) return false;
    const isDeepInside = [...this.#repeatingPages].some((page) =>
      from.startsWith(page.slice(0, page.lastIndexOf('/') + 1)),
    );
    return isDeepInside || this.#repeatingPages.size >= MAX_ENTRANCES;
  }

  #isDue(url: SiteUrl, depth: number): boolean {
    if (depth < 2) return false;
    const branch = branchOf(url);
    const count = (this.#counts.get(branch) ?? 0) + 1;
    this.#counts.set(branch, count);
    if (!DEPTHS_TO_PROBE.has(depth)) return COUNTS_TO_PROBE.has(count);
    const isFirstSoDeep = !this.#counts.has(`${branch} ${depth}`);
    this.#counts.set(`${branch} ${depth}`, 1);
    return isFirstSoDeep || COUNTS_TO_PROBE.has(count);
  }

  async #confirm({ href }: VisitedPage, from: string, suspect: Growth, onward: readonly Growth[]): Promise<boolean> {
    const cycle = repetitionIn(suspect.href);
    const far = await this.#probe(grownFar(suspect.href, cycle ?? suspect));
    const farOnward = far ? growthsOf(far) : [];
    const texts = new Set(farOnward.map(({ text }) => text));
    if (onward.some(({ text }) => texts.has(text)) || (cycle && texts.size > 0 && repeatsAgain(cycle, texts))) {
      for (const text of texts) this.#endless.add(text);
      this.#repeatingPages.add(href);
      return true;
    }
    // A catch-all page offers the same links everywhere, which says nothing against a real tree beside it.
    const farther = farOnward[0] && (await this.#probe(farOnward[0].href));
    if (farther && growthsOf(farther).some(({ text }) => !texts.has(text))) {
      this.#endlessPrefixes.push(this.#entranceOf(from));
      return true;
    }
    this.#falseAlarms++;
    return false;
  }

  /** The shortest URL on the way here that had itself grown out of another. */
  #entranceOf(href: string): string {
    const [origin] = splitHref(href);
    const onTheWay = [...this.#depths.keys()].filter(
      (page) => href.startsWith(page) && page.length > origin.length + 1,
    );
    return onTheWay.reduce((shortest, page) => (page.length < shortest.length ? page : shortest), href);
  }
}

function growthsOf({ href: from, links }: VisitedPage): Growth[] {
  return links.flatMap((href) => {
    const insertion = insertionBetween(from, href);
    return insertion ? { ...insertion, href } : [];
  });
}

/** In a cycle of several pages, the far-off one offers another step of the cycle than the near one did. */
function repeatsAgain(cycle: Insertion, texts: ReadonlySet<string>): boolean {
  return [...texts].some((text) => `${cycle.text}/`.includes(text));
}

/** The first folder or file within the URL's site. */
function branchOf(url: SiteUrl): string {
  return resolvedPath(url).split('/', siteFolderOf(url).split('/').length).join('/');
}

/** What was put into `from` to make `to`, if nothing else changed. A number that only got longer is left to the counters. */
export function insertionBetween(from: string, to: string): Insertion | null {
  const change = changeBetween(from, to);
  if (change.removed !== '' || change.added === '') return null;
  // "/d/a.gmi" becomes "/d/ab/a.gmi" by a whole segment, although the two agree a little further.
  const segment = from.lastIndexOf('/', change.at - 1) + 1;
  const at = to.endsWith(from.slice(segment)) ? segment : change.at;
  const text = to.slice(at, at + change.added.length);
  return /^\d+$/.test(text) && /\d/.test(from.charAt(at - 1)) ? null : { at, text };
}

/** The last run of segments that stands twice in a row in the path, and where its second copy starts. */
export function repetitionIn(href: string): Insertion | null {
  const [origin, rest] = splitHref(href);
  const segments = (rest.split('?')[0] ?? '').match(/\/[^/]*/g) ?? [];
  for (let end = segments.length; end >= 2 && end >= segments.length - 1; end--) {
    for (let size = 1; size <= LONGEST_CYCLE && 2 * size <= end; size++) {
      const text = segments.slice(end - size, end).join('');
      if (text !== segments.slice(end - 2 * size, end - size).join('')) continue;
      const pathStart = origin.length + Math.max(0, rest.indexOf('/'));
      return { at: pathStart + segments.slice(0, end - size).join('').length, text };
    }
  }
  return null;
}

/** The URL as it would be after the same insertion had been made many more times. */
function grownFar(href: string, { at, text }: Insertion): string {
  // Linux gives up on a path at its 40th symbolic link, and a Gopher selector should stay under 256 bytes.
  const times = Math.max(3, Math.min(24, Math.floor(200 / text.length)));
  return href.slice(0, at) + text.repeat(times) + href.slice(at);
}
