import { LRUCache } from 'lru-cache';
import { decodeText } from '../../formats/charset.js';
import { parseGeminiHeader } from '../../formats/gemini-header.js';
import { parseMediaType } from '../../formats/media-type.js';
import { followLink } from '../../formats/resolve-link.js';
import { parseRobots } from '../../formats/robots.js';
import { userFolderOf } from '../../formats/robots-match.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import { type FolderRules, refusalOf } from '../../gate/consent.js';
import { MAX_REDIRECTS } from '../../gate/redirects.js';
import type { ImportStage, Staged } from '../../store/library/import-stage.js';
import type { KeptRobots } from '../../store/library/robots-store.js';
import { asBuffer } from '../../store/sqlite.js';
import type { KeptConsent } from '../kept-consent.js';

/** One text of a robots.txt, and when the next took its place. */
interface Edition extends FolderRules {
  readonly url: SiteUrl;
  readonly text: string;
  readAt: number;
  until: number;
}

const MAX_ROBOTS_BYTES = 512_000;
const MAX_CACHED_CHARACTERS = 4 * 2 ** 20;

/** The robots.txt files within a file that is being imported, wherever in it they stand. */
export class ImportedRules {
  readonly #stage: ImportStage;
  readonly #consent: KeptConsent;
  readonly #places = new LRUCache<string, { editions: Edition[]; isLost: boolean }>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: ({ editions }) =>
      Math.min(
        MAX_CACHED_CHARACTERS / 2,
        editions.reduce((sum, { text }) => sum + text.length, 4096),
      ),
  });

  constructor(stage: ImportStage, consent: KeptConsent) {
    this.#stage = stage;
    this.#consent = consent;
  }

  /** A capture must pass the rules of its own day, and every later no. Rules that were lost to damage are not a yes. */
  allows(url: SiteUrl, at: number): boolean {
    return [...new Set(['/', userFolderOf(url) ?? '/'])].every((folder) => {
      const { editions, isLost } = this.#rulesOf(originOf(url) + folder);
      if (isLost) return this.#consent.rulesFor(url).some((kept) => kept.folder === folder);
      const binding = editions.filter(({ until }) => until > at);
      return refusalOf(binding, url, ['archive']) === null;
    });
  }

  /** The last word of each site and user's folder, for the library to keep. */
  *latest(now: number): Generator<KeptRobots> {
    for (const place of this.#stage.robotsPlaces()) {
      const current = this.#rulesOf(place).editions.filter(({ until }) => until === Infinity);
      const last = current.findLast(({ groups }) => groups.length > 0) ?? current.at(-1);
      if (!last) continue;
      const readAt = Math.min(now, Math.max(...current.map((edition) => edition.readAt)));
      yield { url: last.url, folder: last.folder, text: joinTexts(current), readAt, imported: true };
    }
  }

  #rulesOf(place: string): { editions: Edition[]; isLost: boolean } {
    const cached = this.#places.get(place);
    if (cached) return cached;
    const files = this.#stage.robotsFiles(place);
    const editions: Edition[] = [];
    const inForce = new Map<string, Edition>();
    for (const file of files) {
      const text = this.#textOf(file);
      if (text === null) continue;
      // Gopher has two selectors for the file, and an export may hold two files for one folder. All of them count.
      const series = file.keptAs === 'rules' ? text : file.url;
      const previous = inForce.get(series);
      if (previous?.text === text) {
        previous.readAt = file.at;
        continue;
      }
      if (previous) previous.until = file.at;
      const url = parseUrl(file.url);
      const folder = userFolderOf(url) ?? '/';
      const edition = { url, folder, text, groups: parseRobots(text), readAt: file.at, until: Infinity };
      inForce.set(series, edition);
      editions.push(edition);
    }
    const rules = { editions, isLost: editions.length === 0 && files.some(({ kind }) => kind === 'unreadable') };
    this.#places.set(place, rules);
    return rules;
  }

  /** Empty where the site had no such file, and null where the record does not tell. */
  #textOf(file: Staged, redirects = 0): string | null {
    const header = file.header && parseGeminiHeader(asBuffer(file.header));
    if (file.kind === 'missing' || file.kind === 'gone') return '';
    if (file.kind === 'redirect' && header && redirects < MAX_REDIRECTS) {
      const target = followLink(parseUrl(file.url), header.meta);
      const next = target && this.#stage.nearest(target.href, file.at);
      return next ? this.#textOf(next, redirects + 1) : null;
    }
    const body = file.kind === 'content' ? this.#stage.bodies.read(file.digest) : null;
    const declared = header && parseMediaType(header.meta)?.charset;
    return body && decodeText(body.subarray(0, MAX_ROBOTS_BYTES), { declared }).text;
  }
}

/** Rules that come before any User-agent line are for everyone, and must stay so when another file precedes them. */
function joinTexts(editions: readonly Edition[]): string {
  return editions
    .filter(({ groups }) => groups.length > 0)
    .map(({ text, groups }, index) => (index > 0 && groups[0]?.agents.length === 0 ? `User-agent: *\n${text}` : text))
    .join('\n\n');
}
