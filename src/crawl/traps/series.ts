import { direction, patternOf } from './pattern.js';
import { type ProbeUrl, probeUrls } from './probe-urls.js';
import { type Detector, makesUpMembers, type Probe, recent, type Trap, type VisitedPage } from './trap.js';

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
  readonly #families = recent<Family>(2000);
  readonly #endless = new Set<string>();

  constructor(probe: Probe) {
    this.#probe = probe;
  }

  async watch(visited: VisitedPage, wasLinked: boolean): Promise<Trap | null> {
    // No page links to where a redirect leads, so the page before it is credited with that step.
    if (visited.from !== null && !wasLinked) this.#noteSteps(visited.from, [visited.href]);
    const own = this.#familyOf(visited.href);
    const parent = visited.from === null ? undefined : this.#families.get(patternOf(visited.from).family);
    const families = new Set([own, parent].filter((family) => family !== undefined));
    if (families.size > 0) this.#noteSteps(visited.href, visited.newLinks);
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
  #noteSteps(source: string, newLinks: readonly string[]): void {
    for (const next of newLinks) {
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
    const isMember = (link: string): boolean => patternOf(link).family === start.family;
    const met = new Set([start.family]);
    const passed = new Set(met);
    let at: string | undefined = href;
    for (let hops = 0; at !== undefined && hops < MAX_HOPS; hops++) {
      const visited: VisitedPage | null = await this.#probe(at);
      if (!visited) break;
      const fresh = visited.newLinks.filter((link) => link !== href);
      const far = fresh.map((link) => ({ link, ...patternOf(link) })).filter(isFar);
      for (const { family } of far) met.add(family);
      if (far.some((next) => next.family === start.family && (shape === 'tokens' || direction(start, next) === way))) {
        for (const family of met) this.#endless.add(family);
        return true;
      }
      const detour = far.find(({ family }) => !passed.has(family));
      if (detour) passed.add(detour.family);
      else if (hops === 0 && (await makesUpMembers(this.#probe, visited, isMember))) {
        this.#endless.add(start.family);
        return true;
      }
      at = detour?.link;
    }
    return false;
  }
}
