import { createHash } from 'node:crypto';
import { invented, patternOf } from './pattern.js';
import { type Detector, type Probe, recent, splitHref, type Trap, type VisitedPage, wordsOf } from './trap.js';

const COPIES_BEFORE_JUDGING = 16;

/** One body at ever new URLs, each of which leads to more. */
export class SameBodyDetector implements Detector {
  readonly #probe: Probe;
  readonly #bodyAt = recent<string>(2000);
  readonly #firstSeenAt = recent<string>(2000);
  /** The bodies that were met again since the last verdict, once for each time. */
  readonly #copies: string[] = [];
  readonly #endless = new Set<string>();
  readonly #finite = new Set<string>();

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async watch(visited: VisitedPage): Promise<Trap | null> {
    const { href, from, links } = visited;
    if (links.length === 0) return null;
    const body = contentKey(visited);
    const original = this.#firstSeenAt.get(body);
    this.#bodyAt.set(href, body);
    if (original === undefined) this.#firstSeenAt.set(body, href);
    const example = links.find((link) => !this.#bodyAt.has(link));
    if (original === undefined || !example || this.#finite.has(body) || this.#endless.has(body)) return null;
    if (this.#copies.push(body) < COPIES_BEFORE_JUDGING) return null;

    // A server that checks its session tokens would refuse a made-up one, so there the copies are proof enough.
    const isFromCopy = this.#copies.includes(this.#bodyAt.get(from ?? '') ?? '');
    const isSession = isFromCopy && hasToken(href) && hasToken(example);
    const isTrap = isSession || (await this.#isAnywhere(body, href, original));
    for (const copy of this.#copies.splice(0)) (isTrap ? this.#endless : this.#finite).add(copy);
    return isTrap ? { shape: 'same-body', url: href, example } : null;
  }

  covers(href: string, from: string): boolean {
    const body = this.#endless.size > 0 ? this.#bodyAt.get(from) : undefined;
    return body !== undefined && this.#endless.has(body) && (this.#firstSeenAt.get(body) !== from || hasToken(href));
  }

  async #isAnywhere(body: string, href: string, original: string): Promise<boolean> {
    const [origin, rest] = splitHref(href);
    const shared = new Set(original.split(/[^a-z\d]+/i));
    // A short word such as a number, once changed, would only be another page that exists.
    const madeUp = (word: string): string => invented(word.length < 6 ? word.repeat(7).slice(0, 7) : word);
    const elsewhere = rest.replace(/%..|[a-z\d]+/gi, (word) =>
      shared.has(word) || word[0] === '%' ? word : madeUp(word),
    );
    const copy = elsewhere === rest ? null : await this.#probe(origin + elsewhere);
    return copy !== null && contentKey(copy) === body && copy.links.some((link) => !this.#bodyAt.has(link));
  }
}

function hasToken(href: string): boolean {
  return patternOf(href).values.some(({ kind }) => kind === 'token');
}

/** Of the page's words, without its links' targets or any echo of its own URL. */
function contentKey({ href, page }: VisitedPage): string {
  const echo = splitHref(href)[1];
  return createHash('sha1').update(wordsOf(page).replaceAll(echo, '')).digest('base64');
}
