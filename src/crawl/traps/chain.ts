import { type ChainStep, chainStep, changeBetween, countsUp } from './chain-step.js';
import { invented } from './pattern.js';
import { type Detector, makesUpMembers, type Probe, recent, type Trap, type VisitedPage, wordsOf } from './trap.js';

/** Pages of one shape, each of which was first linked from another of them. */
interface Chain {
  pages: number;
  /** Its values are opaque, and no probe has shown that they end. */
  isBudgeted: boolean;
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
  /** For each page, how steadily the links that led to it were steps of a chain. */
  readonly #depths = recent<number>(2000);
  readonly #chains = recent<Chain>(50);
  readonly #closed = new Set<string>();

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async watch(visited: VisitedPage): Promise<Trap | null> {
    const { href, from, newLinks } = visited;
    const step = from === null ? null : chainStep(from, href);
    // A random name now and then looks like a word, so one such link does not end a chain.
    const depth = Math.min(2 * MIN_DEPTH, (this.#depths.get(from ?? '') ?? 0) + (step ? 1 : -2));
    if (depth > 0) this.#depths.set(href, depth);
    if (!step) return null;
    const key = keyOf(step);
    if (depth < MIN_DEPTH || newLinks.length === 0 || this.#closed.has(key)) return null;

    const chain = this.#chains.get(key) ?? newChain(step);
    this.#chains.set(key, chain);
    chain.pages++;
    const isEndless = await (step.kind === 'count'
      ? this.#countsForEver(chain, step)
      : this.#takesAnyCursor(chain, step));
    if (!isEndless && !(chain.isBudgeted && isOverBudget(chain, visited))) return null;
    this.#closed.add(key);
    const example = newLinks.find((link) => this.covers(link, href)) ?? newLinks[0] ?? href;
    return { shape: isEndless && step.kind === 'count' ? 'counter' : 'tokens', url: href, example };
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
    // Base ten is left to the SeriesDetector, which knows dates too.
    const isDecimal = !step.isEncoded && /^\d*[89]$/.test([...chain.digits].sort().join(''));
    if (chain.isProbed || chain.pages < PAGES_BEFORE_PROBING || !canRepeat || isDecimal) return false;
    chain.isProbed = true;
    return this.#probeCounter(chain, step);
  }

  /** An answer is not enough, since many servers answer anything. The far page has to count on too. */
  async #probeCounter(chain: Chain, step: ChainStep): Promise<boolean> {
    for (const href of farValues(step, [...chain.digits].sort()).map(step.hrefWith)) {
      const far = await this.#probe(href);
      if (!far) continue;
      if (far.newLinks.flatMap((link) => chainStep(href, link) ?? []).some(countsUp)) return true;
      chain.isBudgeted = false;
      const isMember = (link: string): boolean => chainStep(step.hrefWith(step.after), link)?.shape === step.shape;
      if (await makesUpMembers(this.#probe, far, isMember)) return true;
    }
    return false;
  }

  async #takesAnyCursor(chain: Chain, step: ChainStep): Promise<boolean> {
    // A short name that was made up might well exist.
    if (chain.isProbed || chain.pages < PAGES_BEFORE_PROBING || step.after.length < 6) return false;
    chain.isProbed = true;
    const madeUp = step.after.replace(/%..|[a-z\d]+/gi, (word) =>
      step.before.includes(word) || word[0] === '%' ? word : invented(word),
    );
    const href = step.hrefWith(madeUp);
    return (await this.#probe(href))?.newLinks.some((link) => chainStep(href, link)?.shape === step.shape) ?? false;
  }
}

/** Charges a page to its chain. A post may be named by a hash, but a query only turns the pages of a list. */
function isOverBudget(chain: Chain, { href, page }: VisitedPage): boolean {
  const words = new Set(wordsOf(page).split(/[^\p{L}\d]+/u, MAX_WORDS));
  const own = [...words].filter((word) => !chain.words.has(word) && !/\d/.test(word));
  chain.words = words;
  if (/\?|%3F/.test(href) || own.length < OWN_WORDS) chain.spent++;
  return chain.spent >= CURSOR_BUDGET;
}

function newChain({ kind, isEncoded }: ChainStep): Chain {
  const isBudgeted = kind === 'cursor' || isEncoded;
  return { pages: 0, isBudgeted, spent: 0, isProbed: false, digits: new Set(), words: new Set() };
}

function keyOf({ kind, isEncoded, shape }: ChainStep): string {
  return `${kind} ${isEncoded} ${shape}`;
}

/** A much larger number: one made longer, and in case the width is fixed, one with its high digits overwritten. */
function farValues({ before, after }: ChainStep, digits: readonly string[]): string[] {
  const { at } = changeBetween(before, after);
  const width = Math.ceil(Math.log(COUNTER_STEPS) / Math.log(digits.length));
  const withDigits = (from: number, count: number): string =>
    before.slice(0, from) + (digits.at(-1) ?? '').repeat(count) + before.slice(at);
  // The first character is kept, since it may be no digit.
  const overwritten = Math.min(at - 1, width);
  const reachesFar = digits.length ** (overwritten + 1) >= COUNTER_STEPS / 100;
  return [withDigits(at, width), ...(reachesFar ? [withDigits(at - overwritten, overwritten)] : [])];
}
