import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { invented } from './pattern.js';
import { type Detector, type Probe, type Sighting, splitHref, type Trap } from './trap.js';

const COPIES_BEFORE_PROBING = 16;

/** One body at ever new URLs, each of which leads to more, where the URLs themselves show no pattern. */
export class SameBodyDetector implements Detector {
  readonly #probe: Probe;
  readonly #bodies = new LRUCache<string, string>({ maxSize: 2000, sizeCalculation: () => 1 });
  /** For each body, how often a page that has it was reached from another that has it. */
  readonly #copies = new Map<string, number>();
  readonly #endless = new Set<string>();

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async watch(sighting: Sighting): Promise<Trap | null> {
    const { href, from, links } = sighting;
    if (links.length === 0) return null;
    const body = digestOf(sighting);
    this.#bodies.set(href, body);
    const example = links.find((link) => !this.#bodies.has(link));
    if (from === null || !example || this.#bodies.get(from) !== body) return null;
    const copies = (this.#copies.get(body) ?? 0) + 1;
    if (copies === COPIES_BEFORE_PROBING && (await this.#isAnywhere(body, href, from))) this.#endless.add(body);
    this.#copies.set(body, copies);
    return copies === COPIES_BEFORE_PROBING && this.#endless.has(body)
      ? { shape: 'same-body', url: href, example }
      : null;
  }

  covers(_href: string, from: string): boolean {
    return this.#endless.size > 0 && this.#endless.has(this.#bodies.get(from) ?? '');
  }

  async #isAnywhere(body: string, href: string, from: string): Promise<boolean> {
    const [origin, rest] = splitHref(href);
    const shared = new Set(from.split(/[^a-z\d]+/i));
    // A short word such as a number, once changed, would only be another page that exists.
    const madeUp = (word: string): string => invented(word.length < 6 ? word.repeat(7).slice(0, 7) : word);
    const elsewhere = rest.replace(/%..|[a-z\d]+/gi, (word) =>
      shared.has(word) || word[0] === '%' ? word : madeUp(word),
    );
    const copy = elsewhere === rest ? null : await this.#probe(origin + elsewhere);
    return copy !== null && digestOf(copy) === body && copy.links.some((link) => !this.#bodies.has(link));
  }
}

/** The page's words, without its links' targets or any echo of its own URL. */
function digestOf({ href, page }: Sighting): string {
  const words =
    page.kind === 'menu'
      ? page.items.map(({ title }) => title).join('\n')
      : page.kind === 'gemtext'
        ? page.text.replace(/^=>[ \t]*\S*/gm, '')
        : '';
  return createHash('sha1')
    .update(words.replaceAll(splitHref(href)[1], ''))
    .digest('base64');
}
