import { LRUCache } from 'lru-cache';
import { direction, patternOf } from './pattern.js';
import { type ProbeUrl, probeUrls } from './probe-urls.js';
import type { Detector, Probe, Trap, VisitedPage } from './trap.js';

/** URLs that differ only in their numbers, dates or tokens. */
interface Family {
  /** The member that was read last. */
  latest: string;
  /** Requests for its members, and for what they link to. */
  spent: number;
  /** By direction: the link by which it went on, or null once that way is known to have an end. */
  readonly steps: Map<number, SeriesStep | null>;
}

interface SeriesStep {
  readonly member: string;
  readonly next: string;
  /** The page that has the link. */
  readonly source: string;
}

/** A short series is simply read to its end. */
const SPENT_BEFORE_PROBING = 12;
/** A series may pass through pages of other kinds, as in /question/1, /answer/1, /question/2. */
const MAX_HOPS = 3;

/** Counters, calendars and session tokens. Only a far-off member tells these from a series that is merely long. */
export class SeriesDetector implements Detector {
  readonly #probe: Probe;
  readonly #families = new LRUCache<string, Family>({ maxSize: 2000, sizeCalculation: () => 1 });
  readonly #linked = new LRUCache<string, true>({ maxSize: 5000, sizeCalculation: () => 1 });
  readonly #endless = new Set<string>();

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async watch(visited: VisitedPage): Promise<Trap | null> {
    // No page links to where a redirect leads, so the page before it is credited with that step.
    if (visited.from !== null) this.#noteSteps({ href: visited.from, links: [visited.href] });
    const own = this.#familyOf(visited.href);
    const parent = visited.from === null ? undefined : this.#families.get(patternOf(visited.from).family);
    const families = new Set([own, parent].filter((family) => family !== undefined));
    if (families.size > 0) this.#noteSteps(visited);
    for (const href of visited.links) this.#linked.set(href, true);
    for (const family of families) {
      const trap = ++family.spent >= SPENT_BEFORE_PROBING && (await this.#probeFamily(family));
      if (trap) return trap;
    }
    return null;
  }

  /** Members that an ordinary page lists are still read, and so is one of each kind. */
  covers(href: string, from: string): boolean {
    if (this.#endless.size === 0) return false;
    const { family } = patternOf(href);
    return this.#endless.has(family) && this.#families.has(family) && this.#endless.has(patternOf(from).family);
  }

  #familyOf(href: string): Family | undefined {
    const { family: key, values } = patternOf(href);
    if (values.length === 0) return undefined;
    const family = this.#families.get(key) ?? { latest: href, spent: 0, steps: new Map() };
    family.latest = href;
    this.#families.set(key, family);
    return family;
  }

  /** A step is a link to a member that nothing linked to before. Posts that an index lists in full make none. */
  #noteSteps({ href: source, links }: Pick<VisitedPage, 'href' | 'links'>): void {
    for (const next of links) {
      if (this.#linked.has(next)) continue;
      const pattern = patternOf(next);
      const family = this.#families.get(pattern.family);
      if (!family || family.latest === next || this.#endless.has(pattern.family)) continue;
      const way = direction(patternOf(family.latest), pattern);
      if (!family.steps.has(way)) family.steps.set(way, { member: family.latest, next, source });
    }
  }

  async #probeFamily({ steps }: Family): Promise<Trap | null> {
    for (const [way, step] of steps) {
      if (!step) continue;
      for (const far of probeUrls(step.member, step.next)) {
        if (!(await this.#goesOn(far, way))) continue;
        steps.clear();
        return { shape: far.shape, url: step.source, example: step.next };
      }
      steps.set(way, null);
    }
    return null;
  }

  /** An answer is not enough, since many servers answer anything. The far-off page has to lead farther still. */
  async #goesOn({ shape, href, isFar }: ProbeUrl, way: number): Promise<boolean> {
    const start = patternOf(href);
    const met = new Set([start.family]);
    const passed = new Set(met);
    let at: string | undefined = href;
    for (let hops = 0; at !== undefined && hops < MAX_HOPS; hops++) {
      const visited = await this.#probe(at);
      const fresh: string[] = visited?.links.filter((link) => link !== href && !this.#linked.has(link)) ?? [];
      const far = fresh.map((link) => ({ link, ...patternOf(link) })).filter(isFar);
      for (const { family } of far) met.add(family);
      if (far.some((next) => next.family === start.family && (shape === 'tokens' || direction(start, next) === way))) {
        for (const family of met) this.#endless.add(family);
        return true;
      }
      const detour = far.find(({ family }) => !passed.has(family));
      if (detour) passed.add(detour.family);
      else if (hops === 0 && (await this.#makesUpMembers(href, fresh))) {
        this.#endless.add(start.family);
        return true;
      }
      at = detour?.link;
    }
    return false;
  }

  /** Some servers count by themselves, whatever the URL says. Asked again, they hand out yet another member. */
  async #makesUpMembers(href: string, fresh: readonly string[]): Promise<boolean> {
    const { family } = patternOf(href);
    const isMember = (link: string): boolean => patternOf(link).family === family;
    const again = fresh.some(isMember) ? await this.#probe(href) : null;
    const isNew = (link: string): boolean => link !== href && !fresh.includes(link) && !this.#linked.has(link);
    return again?.links.some((link) => isMember(link) && isNew(link)) ?? false;
  }
}
