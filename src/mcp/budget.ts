import { itemKind } from '../formats/gopher-types.js';
import type { SiteUrl } from '../formats/url.js';
import type { Settings } from '../settings/settings.js';
import { estimateTokens, MOST_TOKENS_PER_CHAR } from './token-estimate.js';

/** The default of 45,000 characters goes with 20,000 tokens, and another setting keeps that proportion. */
const TOKENS_PER_CHAR = 20_000 / 45_000;
/** For the brackets and commas round the parts of a shared result. */
const WRAPPER_CHARS = 20;

/** Cost mostly grows in step with size, so a few guesses by proportion find the size. Halving finds it when they do not. */
const PROPORTIONAL_TRIES = 3;

interface Attempt<Result> {
  readonly size: number;
  readonly result: Result;
  readonly cost: number;
}

/** Makes a result that holds at most `size` of something: entries of a list, or characters of a page. */
export type Sized<Result> = (size: number) => Result;

/** How large a result may be as JSON. Clients set aside a larger one, and the model never sees it. */
export class Budget {
  /** Infinity for no limit. */
  readonly maxChars: number;

  constructor(maxChars: number) {
    this.maxChars = maxChars;
  }

  fits(result: object): boolean {
    if (this.maxChars === Infinity) return true;
    const json = JSON.stringify(result);
    if (json.length * MOST_TOKENS_PER_CHAR <= this.maxChars * TOKENS_PER_CHAR) return true;
    return json.length <= this.maxChars && costOf(json) <= this.maxChars;
  }

  /**
   * The result of about the largest size that fits, up to `most`. `make` is called several times, so it must change
   * nothing. The size is never below 1, so that paging always moves on.
   */
  fit<Result extends object>(most: number, make: Sized<Result>): Result {
    const attempt = (size: number): Attempt<Result> => {
      const result = make(size);
      return { size, result, cost: costOf(JSON.stringify(result)) };
    };
    const largest = Math.min(most, Math.floor(this.maxChars));
    const whole = make(largest);
    if (largest <= 1 || this.fits(whole)) return whole;
    let tooLarge = { size: largest, result: whole, cost: costOf(JSON.stringify(whole)) };
    let best = attempt(1);
    // A list is searched to the last entry, and a page to within a hundredth.
    const isClose = (): boolean =>
      tooLarge.size - best.size <= Math.max(1, best.size / 100) ||
      (best.size > 100 && best.cost > 0.99 * this.maxChars);
    for (let tries = 0; best.cost <= this.maxChars && !isClose(); tries++) {
      const part = tries < PROPORTIONAL_TRIES ? (0.995 * this.maxChars - best.cost) / (tooLarge.cost - best.cost) : 0.5;
      const next = attempt(best.size + Math.max(1, Math.floor(part * (tooLarge.size - best.size))));
      if (next.cost <= this.maxChars) best = next;
      else tooLarge = next;
    }
    return best.result;
  }

  /**
   * Fits several results in this one budget: the short ones whole, and the rest in equal shares of what is left.
   * `standIn` replaces one that is larger than its share even at its smallest.
   */
  share<Result extends object>(parts: readonly Sized<Result>[], standIn: (index: number) => Result): Result[] {
    if (this.maxChars === Infinity) return parts.map((make) => make(Infinity));
    const costIn = (result: Result): number => costOf(JSON.stringify(result)) + 1;
    const cheapestFirst = parts
      .map((make, index) => {
        const whole = make(this.maxChars);
        return { make, index, whole, cost: costIn(whole) };
      })
      .sort((a, b) => a.cost - b.cost);
    const results: Result[] = [];
    let left = this.maxChars - WRAPPER_CHARS;
    for (const [done, { make, index, whole, cost }] of cheapestFirst.entries()) {
      const share = new Budget(Math.max(1, left / (parts.length - done) - 1));
      const fitted = cost <= share.maxChars ? whole : share.fit(Infinity, make);
      const result = share.fits(fitted) ? fitted : standIn(index);
      results[index] = result;
      left -= costIn(result);
    }
    return results;
  }
}

/** In characters, or in the characters that its tokens stand for if that is more. */
function costOf(json: string): number {
  return Math.max(json.length, estimateTokens(json) / TOKENS_PER_CHAR);
}

export function resultBudget({ general }: Settings): Budget {
  return new Budget(general.maxResultChars || Infinity);
}

/** The window that the operator chose for such a page, which the default budget does not override. Null if none. */
function chosenWindow(settings: Settings, url: SiteUrl | null): number | null {
  const { chosen } = settings;
  if (!url || chosen.has('general.maxResultChars')) return null;
  const isMenu = url.scheme === 'gopher' && itemKind(url.type) === 'menu';
  const isChosen = chosen.has(`${url.scheme}.maxRenderedChars`) || (isMenu && chosen.has('gopher.maxMenuItems'));
  return isChosen ? settings[url.scheme].maxRenderedChars || Infinity : null;
}

/** The budget for one page. */
export function pageBudget(settings: Settings, url: SiteUrl | null): Budget {
  return chosenWindow(settings, url) === null ? resultBudget(settings) : new Budget(Infinity);
}

/** The budget for a batch of pages. It grows only to hold one window of the size that the operator chose, with its JSON. */
export function batchBudget(settings: Settings, urls: readonly (SiteUrl | null)[]): Budget {
  const windows = urls.map((url) => 2 * (chosenWindow(settings, url) ?? 0));
  return new Budget(Math.max(resultBudget(settings).maxChars, ...windows));
}
