import { itemKind } from '../formats/gopher-types.js';
import type { SiteUrl } from '../formats/url.js';
import type { Settings } from '../settings/settings.js';
import { estimateTokens } from './token-estimate.js';

const MAX_TOKENS = 20_000;
/** The default of 36,000 bytes goes with 20,000 tokens, and another setting keeps that proportion. */
const TOKENS_PER_BYTE = MAX_TOKENS / 36_000;
/** For the brackets round the parts of a shared result, and the comma after each, at one token a byte. */
const WRAPPER_BYTES = 30;
const COMMA_BYTES = 2;

/** A smaller part of a budget holds little of a page but its fields. */
export const SMALLEST_SHARE = 600;

/** The bytes that a client is known to show its model whole, by the name that it gives itself. */
const CLIENT_LIMITS: readonly (readonly [name: RegExp, maxBytes: number])[] = [
  // It writes more than 8,192 characters to a file, and reads only the start of each line from there.
  [/^(Visual Studio Code|Code - OSS|VSCodium|code-server)/i, 8192],
  // For some models it drops the middle of more than 12,000 bytes, its own heading included. It does not say for which.
  [/^codex/i, 11_800],
  // It drops the middle of more than 40,000 characters.
  [/^gemini-cli/i, 36_000],
];

/** Cost mostly grows in step with size, so a few guesses by proportion find the size. Halving finds it when they do not. */
const PROPORTIONAL_TRIES = 3;

interface Attempt<Result> {
  readonly size: number;
  readonly result: Result;
  readonly cost: number;
}

/** Makes a result that holds at most `size` of something: entries of a list, or characters of a page. */
export type Sized<Result> = (size: number) => Result;

/** How large a result may be as JSON. Clients cut a larger one or set it aside, and the model never sees it whole. */
export class Budget {
  /** In UTF-8. Infinity for no limit. */
  readonly maxBytes: number;
  readonly #tokensPerByte: number;
  /** The result that `fit` last gave whole, which is asked about again before it is sent. */
  #fitted: object | undefined;

  constructor(maxBytes: number, tokensPerByte = TOKENS_PER_BYTE) {
    this.maxBytes = maxBytes;
    this.#tokensPerByte = tokensPerByte;
  }

  fits(result: object): boolean {
    if (this.maxBytes === Infinity || result === this.#fitted) return true;
    const bytes = Buffer.byteLength(JSON.stringify(result));
    if (bytes > this.maxBytes) return false;
    // A small result needs no estimate, since no byte is more than one token.
    return bytes <= this.maxBytes * this.#tokensPerByte || this.#costOf(result) <= this.maxBytes;
  }

  /** What is left once `part` has its room. */
  after(part: object): Budget {
    return new Budget(Math.max(1, this.maxBytes - this.#costOf(part)), this.#tokensPerByte);
  }

  /**
   * The result of about the largest size that fits, up to `most`. `make` is called several times, so it must change
   * nothing. The size is never below 1, so that paging always moves on.
   */
  fit<Result extends object>(most: number, make: Sized<Result>): Result {
    const attempt = (size: number): Attempt<Result> => {
      const result = make(size);
      return { size, result, cost: this.#costOf(result) };
    };
    const largest = Math.min(most, Math.floor(this.maxBytes));
    const whole = make(largest);
    if (this.fits(whole)) this.#fitted = whole;
    if (largest <= 1 || whole === this.#fitted) return whole;
    let tooLarge = { size: largest, result: whole, cost: this.#costOf(whole) };
    let best = attempt(1);
    // A list is searched to the last entry, and a page to within a hundredth.
    const isClose = (): boolean =>
      tooLarge.size - best.size <= Math.max(1, best.size / 100) ||
      (best.size > 100 && best.cost > 0.99 * this.maxBytes);
    for (let tries = 0; best.cost <= this.maxBytes && !isClose(); tries++) {
      const part = tries < PROPORTIONAL_TRIES ? (0.995 * this.maxBytes - best.cost) / (tooLarge.cost - best.cost) : 0.5;
      const next = attempt(best.size + Math.max(1, Math.floor(part * (tooLarge.size - best.size))));
      if (next.cost <= this.maxBytes) best = next;
      else tooLarge = next;
    }
    return best.result;
  }

  /**
   * Fits several results in this one budget: the short ones whole, and the rest in equal shares of what is left.
   * `standIn` replaces one that is larger than its share even at its smallest.
   */
  share<Result extends object>(parts: readonly Sized<Result>[], standIn: (index: number) => Result): Result[] {
    if (this.maxBytes === Infinity) return parts.map((make) => make(Infinity));
    const costIn = (result: Result): number => this.#costOf(result) + COMMA_BYTES;
    const cheapestFirst = parts
      .map((make, index) => {
        const whole = make(this.maxBytes);
        return { make, index, whole, cost: costIn(whole) };
      })
      .sort((a, b) => a.cost - b.cost);
    const results: Result[] = [];
    let left = this.maxBytes - WRAPPER_BYTES;
    for (const [done, { make, index, whole, cost }] of cheapestFirst.entries()) {
      const share = new Budget(Math.max(1, left / (parts.length - done) - COMMA_BYTES), this.#tokensPerByte);
      const fitted = cost <= share.maxBytes ? whole : share.fit(Infinity, make);
      const result = share.fits(fitted) ? fitted : standIn(index);
      results[index] = result;
      left -= costIn(result);
    }
    return results;
  }

  /** Fits the first of several results in this one budget, each as whole as it can be, for as long as there is room. */
  fill<Result extends object>(parts: readonly Sized<Result>[]): Result[] {
    const results: Result[] = [];
    let left = this.maxBytes - WRAPPER_BYTES;
    for (const make of parts) {
      const room = new Budget(Math.max(1, left), this.#tokensPerByte);
      const result = room.fit(Infinity, make);
      if (results.length > 0 && (left < SMALLEST_SHARE || !room.fits(result))) break;
      results.push(result);
      left -= this.#costOf(result) + COMMA_BYTES;
    }
    return results;
  }

  /** In bytes, or in the bytes that its tokens stand for if that is more. */
  #costOf(result: object): number {
    const json = JSON.stringify(result);
    return Math.max(Buffer.byteLength(json), estimateTokens(json) / this.#tokensPerByte);
  }
}

/** The budget of a client that is known to cut results, unless the operator has set one for all. Null if none. */
export function clientBudget({ chosen }: Settings, clientName: string): Budget | null {
  const [, limit] = CLIENT_LIMITS.find(([name]) => name.test(clientName)) ?? [];
  return limit && !chosen.has('general.maxResultChars') ? new Budget(limit, MAX_TOKENS / limit) : null;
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
  return new Budget(Math.max(resultBudget(settings).maxBytes, ...windows));
}
