import { LRUCache } from 'lru-cache';
import { parseGeminiHeader } from '../../formats/gemini-header.js';
import { followLink } from '../../formats/resolve-link.js';
import { siteFolderOf } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import { type FolderRules, ruleFoldersOf } from '../../gate/consent.js';
import { MAX_REDIRECTS } from '../../gate/redirects.js';
import { isClosedByDot, MAX_ROBOTS_BYTES, robotsTextOf } from '../../gate/robots-loader.js';
import { isCut } from '../../page/reply.js';
import { asBuffer } from '../../store/sqlite.js';
import { HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { IMPORTED, type RulesReading, type RulesStore, realGroupsOf } from '../rules/rules-store.js';
import type { ImportStage, StagedRecord } from './import-stage.js';

/** One text of a robots.txt, and when the next took its place. It has no groups where the site had no such file. */
interface RulesVersion extends FolderRules {
  readonly url: SiteUrl;
  readonly text: string;
  readAt: number;
  until: number;
}

/** A request for robots.txt that failed, was cut short or whose record is damaged, with no good one after it. */
interface RulesGap {
  readonly since: number;
  /** What was read of the file, if that has rules. An earlier yes then cannot stand in for it. */
  readonly part?: RulesVersion;
}

interface FolderHistory {
  readonly versions: readonly RulesVersion[];
  readonly gap: RulesGap | null;
}

export interface LatestRules {
  readonly url: SiteUrl;
  readonly folder: string;
  readonly reading: RulesReading | null;
  readonly unreadableSince: number | null;
}

const MAX_CACHED_CHARACTERS = 4 * 2 ** 20;

/** The robots.txt files within a file that is being imported, wherever in it they stand. */
export class ImportedRules {
  readonly #stage: ImportStage;
  readonly #kept: RulesStore;
  readonly #histories = new LRUCache<string, FolderHistory>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: ({ versions }) =>
      Math.min(
        MAX_CACHED_CHARACTERS / 2,
        versions.reduce((sum, { text }) => sum + text.length, 4096),
      ),
  });

  constructor(stage: ImportStage, kept: RulesStore) {
    this.#stage = stage;
    this.#kept = kept;
  }

  /** A capture must pass the rules of its own day, and every later no. Rules that could not be read are not a yes. */
  allows(url: SiteUrl, at: number): boolean {
    return ruleFoldersOf(url).every((folder) => {
      const { versions, gap: ownGap } = this.#historyOf(originOf(url) + folder);
      // A large crawl comes as many files, and an earlier one may have held the request that failed.
      const since = versions.length > 0 ? undefined : this.#kept.unreadableSince(originOf(url), folder);
      const gap: RulesGap | null = ownGap ?? (since === undefined ? null : { since });
      const binding = versions.filter(({ until }) => until > at);
      if (hiddenUnder(binding, url) & HIDDEN_FROM.archive) return false;
      if (!gap || (at < gap.since && !gap.part)) return true;
      const known = this.#kept.of(originOf(url), folder).filter(({ groups }) => groups.length > 0);
      return known.some(({ slot, readAt }) => readAt > gap.since || (slot !== IMPORTED && !gap.part));
    });
  }

  /** Whom a capture is hidden from by kept files that have gone missing. Call it once `latest` has been kept. */
  lapsedAgainst(url: SiteUrl, at: number): number {
    // Only a WARC file's own dates can show that a capture was made after the file had gone.
    const binding = this.#kept
      .at(url)
      .filter(({ slot, missingSince }) => missingSince !== null && (slot !== IMPORTED || at < missingSince));
    return hiddenUnder(binding, url) & ~HIDDEN_FROM.search;
  }

  /** The last word of each site and user's folder, for the library to keep. */
  *latest(now: number): Generator<LatestRules> {
    for (const place of this.#stage.robotsPlaces()) {
      const { versions, gap } = this.#historyOf(place);
      const url = parseUrl(this.#stage.robotsFiles(place)[0]?.url ?? '');
      const folder = siteFolderOf(url);
      const real = versions.filter(({ groups }) => groups.length > 0);
      const end = Math.max(...real.map(({ until }) => until));
      const whole = real.length > 0 ? real.filter(({ until }) => until === end) : versions.slice(-1);
      const reading = gap?.part
        ? this.#withPart(whole, gap.part, now)
        : readingFrom(whole, now, Number.isFinite(end) ? end : null);
      yield { url, folder, reading, unreadableSince: gap?.since ?? null };
    }
  }

  /** A part of a file can add a no, and can take none away. */
  #withPart(whole: readonly RulesVersion[], part: RulesVersion, now: number): RulesReading | null {
    const earlier = this.#kept.of(originOf(part.url), part.folder).find(({ slot }) => slot === IMPORTED);
    if (earlier?.text.includes(part.text)) return null;
    const kept = earlier ? [{ ...part, ...earlier, url: part.url, readAt: 0 }] : [];
    return readingFrom([...kept, ...whole, part], now, null);
  }

  #historyOf(place: string): FolderHistory {
    const history = this.#histories.get(place) ?? this.#readHistory(place);
    this.#histories.set(place, history);
    return history;
  }

  #readHistory(place: string): FolderHistory {
    const versions: RulesVersion[] = [];
    const gaps = new Map<string, RulesGap>();
    for (const file of this.#stage.robotsFiles(place)) {
      // Gopher has two selectors for the file, and both count.
      const url = withQuery(parseUrl(file.url), null);
      const { text, isWhole } = this.#read(file);
      const groups = realGroupsOf(text);
      const version = { url, folder: siteFolderOf(url), text, groups, readAt: file.at, until: Infinity };
      const inForce = versions.filter((each) => each.until === Infinity && each.url.href === url.href);
      if (!isWhole) {
        gaps.set(url.href, gapAfter(gaps.get(url.href), inForce, version));
        continue;
      }
      if (groups.length > 0 || !gaps.get(url.href)?.part) gaps.delete(url.href);
      const same = inForce.find((each) => each.text === text);
      if (same) {
        same.readAt = file.at;
        continue;
      }
      // An export may hold two files for one folder, one read and one imported. Both count.
      const isBeside = file.keptAs === 'rules' && groups.length > 0;
      for (const each of isBeside ? [] : inForce) each.until = file.at;

      versions.push(version);
    }
    const isCovered = ([href, gap]: [string, RulesGap]): boolean =>
      !gap.part &&
      versions.some(({ url, groups, until }) => url.href !== href && groups.length > 0 && until === Infinity);
    return { versions, gap: [...gaps].find((each) => !isCovered(each))?.[1] ?? null };
  }

  /** Reads a record as the gate would have read the reply. The text is empty where the site had no such file. */
  #read(file: StagedRecord, redirects = 0): { text: string; isWhole: boolean } {
    const header = file.header && parseGeminiHeader(asBuffer(file.header));
    if (['missing', 'gone', 'prompt', 'refused'].includes(file.kind)) return { text: '', isWhole: true };
    if (file.kind === 'redirect' && header && redirects < MAX_REDIRECTS) {
      const target = followLink(parseUrl(file.url), header.meta);
      const next = target && this.#stage.nearest(target.href, file.at);
      if (next) return this.#read(next, redirects + 1);
    }
    const body = file.kind === 'content' ? this.#stage.bodies.read(file.digest) : null;
    if (!body) return { text: '', isWhole: false };
    const text = robotsTextOf({ header, body });
    return { text, isWhole: !isCut(file) || isClosedByDot(header, text) || body.length >= MAX_ROBOTS_BYTES };
  }
}

function readingFrom(versions: readonly RulesVersion[], now: number, missingSince: number | null): RulesReading | null {
  const [first] = versions;
  const readAt = Math.min(now, Math.max(...versions.map((version) => version.readAt)));
  return first
    ? { url: first.url, folder: first.folder, text: joinTexts(versions), readAt, missingSince, imported: true }
    : null;
}

/** `part` is what arrived of a file that could not be read whole. */
function gapAfter(known: RulesGap | undefined, inForce: readonly RulesVersion[], part: RulesVersion): RulesGap {
  if (part.groups.length > 0 && !inForce.some(({ text }) => text.startsWith(part.text)))
    return { since: part.readAt, part };
  return known ?? { since: inForce.length > 0 ? part.readAt : 0 };
}

/** Rules that come before any User-agent line are for everyone, and must stay so when another file precedes them. */
function joinTexts(versions: readonly RulesVersion[]): string {
  return versions
    .filter(({ groups }) => groups.length > 0)
    .map(({ text, groups }, index) => (index > 0 && groups[0]?.agents.length === 0 ? `User-agent: *\n${text}` : text))
    .join('\n\n');
}
