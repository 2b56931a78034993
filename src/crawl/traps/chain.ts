import { LRUCache } from 'lru-cache';
import { type ChainStep, chainStep, changeBetween, countsUp } from './chain-step.js';
import { invented } from './pattern.js';
import { type Detector, type Probe, type Trap, type VisitedPage, wordsOf } from './trap.js';

/** Pages of one shape, each of which was first linked from another of them. */
interface Chain {
  pages: number;
  /** How much of `CURSOR_BUDGET` is used. */
  spent: number;
  isProbed: boolean;
  /** The characters that were seen to change as it counts. */
  readonly digits: Set<string>;
  /** The words of the page that was read last. */
  words: ReadonlySet<string>;
}

/** Names can look like a chain by chance, but seldom for this many links in a row. */
const MIN_DEPTH = 3;
const PAGES_BEFORE_PROBING = 10;
/** No probe can tell whether cursors that the server checks will ever end, so this many pages of them are read. */
const CURSOR_BUDGET = 75;
/** A page with this many words that the one before it lacks has a text of its own. */
const OWN_WORDS = 10;
const MAX_WORDS = 2000;
const COUNTER_STEPS = 1_000_000;

/** Counters in other bases than ten, and opaque cursors. It needs to know neither the base nor the alphabet. */
export class ChainDetector implements Detector {
  readonly #probe: Probe;
  /** For each page, how many steps in a row led to it. */
  readonly #depths = new LRUCache<string, number>({ maxSize: 2000, sizeCalculation: () => 1 });
  readonly #chains = new LRUCache<string, Chain>({ maxSize: 50, sizeCalculation: () => 1 });
  readonly #linked = new LRUCache<string, true>({ maxSize: 5000, sizeCalculation: () => 1 });
  readonly #closed = new Set<string>();

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async watch(visited: VisitedPage): Promise<Trap | null> {
    const { href, from, links } = visited;
    const step = from === null ? null : chainStep(from, href);
    const unseen = links.filter((link) => link !== href && !this.#linked.has(link));
    for (const link of links) this.#linked.set(link, true);
    if (from === null || !step) return null;
    const depth = (this.#depths.get(from) ?? 0) + 1;
    this.#depths.set(href, depth);
    const key = keyOf(step);
    if (depth < MIN_DEPTH || unseen.length === 0 || this.#closed.has(key)) return null;

    const chain = this.#chains.get(key) ?? { pages: 0, spent: 0, isProbed: false, digits: new Set(), words: new Set() };
    this.#chains.set(key, chain);
    chain.pages++;
    const isTrap =
      step.kind === 'count' ? this.#countsForEver(chain, step) : this.#hasNoEndInSight(chain, step, visited);
    if (!(await isTrap)) return null;
    this.#closed.add(key);
    const example = unseen.find((link) => this.covers(link, href)) ?? unseen[0] ?? href;
    return { shape: step.kind === 'count' ? 'counter' : 'tokens', url: href, example };
  }

  /** Members that an ordinary page lists are still read. */
  covers(href: string, from: string): boolean {
    const step = this.#closed.size > 0 && this.#depths.has(from) && chainStep(from, href);
    return step ? this.#closed.has(keyOf(step)) : false;
  }

  async #countsForEver(chain: Chain, step: ChainStep): Promise<boolean> {
    const { removed, added } = changeBetween(step.before, step.after);
    for (const digit of removed + added) chain.digits.add(digit);
    // A step that carries no digit can be taken again from a much larger number.
    const canRepeat = countsUp(step) && removed.length === added.length;
    if (chain.isProbed || chain.pages < PAGES_BEFORE_PROBING || !canRepeat) return false;
    const digits = [...chain.digits].sort();
    // Base ten is left to the SeriesDetector, which knows dates too.
    if (!step.isEncoded && /^\d*[89]$/.test(digits.join(''))) return false;
    chain.isProbed = true;
    for (const value of farValues(step, digits)) {
      if (await this.#leadsOn(step.hrefWith(value), countsUp)) return true;
    }
    return false;
  }

  async #hasNoEndInSight(chain: Chain, step: ChainStep, { href, page }: VisitedPage): Promise<boolean> {
    const words = new Set(wordsOf(page).split(/[^\p{L}\d]+/u, MAX_WORDS));
    const own = [...words].filter((word) => !chain.words.has(word) && !/\d/.test(word));
    chain.words = words;
    // A post may be named by a hash. A query, whatever its page says, only turns the pages of a list.
    if (/\?|%3F/.test(href) || own.length < OWN_WORDS) chain.spent++;
    if (chain.isProbed || chain.pages < PAGES_BEFORE_PROBING) return chain.spent >= CURSOR_BUDGET;
    chain.isProbed = true;
    const madeUp = step.after.replace(/%..|[a-z\d]+/gi, (word) =>
      step.before.includes(word) || word[0] === '%' ? word : invented(word),
    );
    return this.#leadsOn(step.hrefWith(madeUp), (next) => keyOf(next) === keyOf(step));
  }

  /** An answer is not enough, since many servers answer anything. The page has to take the next step too. */
  async #leadsOn(href: string, isNext: (step: ChainStep) => boolean): Promise<boolean> {
    const links = (await this.#probe(href))?.links.filter((link) => !this.#linked.has(link)) ?? [];
    return links.flatMap((link) => chainStep(href, link) ?? []).some(isNext);
  }
}

function keyOf({ kind, shape }: ChainStep): string {
  return `${kind} ${shape}`;
}

/** The number with a million or more added to it: made longer, and in case its width is fixed, overwritten. */
function farValues({ before, after }: ChainStep, digits: readonly string[]): string[] {
  const { at } = changeBetween(before, after);
  const width = Math.ceil(Math.log(COUNTER_STEPS) / Math.log(digits.length));
  const withDigits = (from: number, count: number): string =>
    before.slice(0, from) + (digits.at(-1) ?? '').repeat(count) + before.slice(at);
  const overwritten = Math.min(at, width);
  return [withDigits(at, width), ...(overwritten >= width - 1 ? [withDigits(at - overwritten, overwritten)] : [])];
}
