import { LRUCache } from 'lru-cache';
import { hasCode, hasKind, type PorchlightError } from '../errors/error.js';
import { sha256 } from '../formats/digest.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import { PROTOCOL_SETTINGS } from '../settings/table.js';
import type { Identity } from '../store/state/identity-store.js';
import { ROBOTS_READ_KEPT_MS, type RobotsRead } from '../store/state/robots-read-store.js';
import { type FolderRules, ruleFoldersOf } from './consent.js';
import { loadRobots } from './robots-loader.js';
import type { GateParts } from './send.js';
import { SharedWork } from './shared-work.js';
import { isLiveReader, type RobotsFile, type Visit } from './visit.js';

interface CachedFile {
  readonly file: RobotsFile;
  readonly read: RobotsRead;
  pages: number;
  /** The last of the shared notes of reads that this file has been compared with. */
  confirmedTo: number;
}

type CachedRobots = { readonly at: number } & (CachedFile | { readonly failure: PorchlightError });

const PAGES_BETWEEN_READS = 500;
const MAX_BYTES = 32 * 2 ** 20;
const MAX_NOTES = 20_000;

/** Parsed rules take several times the room of their text. */
const roomFor = (file: RobotsFile | null): number => 4096 + 10 * (file?.reply.size ?? 0);

/**
 * Each robots.txt in memory, until it is too old or any process has read other rules there; and each failure, for as long
 * as the site is left alone.
 */
export class RobotsCache {
  readonly #parts: GateParts;
  readonly #loads = new SharedWork<RobotsFile>();
  readonly #entries = new LRUCache<string, CachedRobots>({
    maxSize: MAX_BYTES,
    sizeCalculation: (entry) => roomFor('file' in entry ? entry.file : null),
  });
  /** These outlast their entries, since a site that goes offline or loses its robots.txt takes back no rule. */
  readonly #lastRead = new LRUCache<string, RobotsFile>({ maxSize: MAX_BYTES, sizeCalculation: roomFor });
  /** The newest shared note of each file. In memory it outlasts the ten minutes for which it is stored. */
  readonly #noted = new LRUCache<string, string>({ max: MAX_NOTES });

  constructor(parts: GateParts) {
    this.#parts = parts;
    if (!parts.closed) return;
    // A process that let the notes expire unseen would have to ask every site again.
    const timer = setInterval(() => this.#confirmAll(), ROBOTS_READ_KEPT_MS / 3).unref();
    parts.closed.addEventListener('abort', () => {
      clearInterval(timer);
      this.#entries.clear();
    });
  }

  /** The robots.txt of one folder of a page's site. Within a visit it is read once at most. */
  async fileFor(page: SiteUrl, folder: string, visit: Visit, fresh: boolean): Promise<RobotsFile> {
    const read = async (key: string, identity: Identity | null): Promise<RobotsFile> => {
      const mayUseKept = !fresh && !visit.robots.has(key);
      if (mayUseKept) await this.#confirm(key);
      const file =
        visit.robots.get(key) ??
        (mayUseKept ? this.#kept(key, page, visit) : null) ??
        (await this.#load(key, keyOf(page, folder), visit, (shared) =>
          loadRobots(this.#parts, page, folder, shared, identity),
        ));
      visit.robots.set(key, file);
      return file;
    };
    const file = await read(keyOf(page, folder), null);
    // A capsule that shows nothing to strangers may still have rules for those whom it lets in.
    const identity = file.reply.header?.status === 60 && (await visit.identityFor?.(file.url));
    return identity ? read(`${keyOf(page, folder)} ${identity.fingerprint}`, identity) : file;
  }

  /** Counts a page against the files that allowed it, so that a long crawl notices a new no. */
  countPage(page: SiteUrl, files: readonly RobotsFile[]): void {
    for (const { folder } of files) {
      const entry = this.#entries.peek(keyOf(page, folder));
      if (entry && 'file' in entry) entry.pages++;
    }
  }

  /** The last file with rules that was read at the page's site, and in its user's folder, however long ago. */
  lastReadFor(page: SiteUrl): RobotsFile[] {
    return ruleFoldersOf(page).flatMap((folder) => this.#lastRead.get(keyOf(page, folder)) ?? []);
  }

  /** The pages for which another process has read rules that are neither here nor `saved`. Its note does not tell what they say. */
  async underUnseenRules(
    pages: readonly SiteUrl[],
    saved: (page: SiteUrl) => readonly FolderRules[],
  ): Promise<SiteUrl[]> {
    await this.#takeNotes();
    const isUnseen = (page: SiteUrl, folder: string): boolean => {
      const key = keyOf(page, folder);
      const noted = this.#noted.get(sha256(key));
      if (!noted) return false;
      const seen = [...this.lastReadFor(page), ...saved(page)].filter((file) => file.folder === folder);
      return [{ groups: [] }, ...seen].every((file) => readOf(key, file).rules !== noted);
    };
    return pages.filter((page) => ruleFoldersOf(page).some((folder) => isUnseen(page, folder)));
  }

  *files(): Generator<RobotsFile> {
    for (const entry of this.#entries.values()) if ('file' in entry) yield entry.file;
  }

  #kept(key: string, page: SiteUrl, visit: Visit): RobotsFile | null {
    const entry = this.#entries.get(key);
    if (!entry) return null;
    const { robotsCacheTtlSeconds, robotsFailureBackoffSeconds } = this.#parts.settings[page.scheme];
    const ageSeconds = (this.#parts.clock.now() - entry.at) / 1000;
    // The clock has been set back, so its age is unknown.
    if (ageSeconds < 0) return null;
    if ('failure' in entry) {
      if (ageSeconds < robotsFailureBackoffSeconds) throw entry.failure;
      return null;
    }
    if (ageSeconds >= robotsCacheTtlSeconds) return null;
    const isDue = ageSeconds >= PROTOCOL_SETTINGS.robotsCacheTtlSeconds.default || entry.pages >= PAGES_BETWEEN_READS;
    return isDue && !isLiveReader(visit) ? null : entry.file;
  }

  /** Drops a file if another process may have read other rules since. */
  async #confirm(key: string): Promise<void> {
    const entry = this.#entries.peek(key);
    if (!entry || 'failure' in entry) return;
    const last = await this.#parts.robotsReads.confirm(entry.read, entry.confirmedTo).catch(withoutState);
    if (last === null && this.#entries.peek(key) === entry) this.#entries.delete(key);
    entry.confirmedTo = last ?? entry.confirmedTo;
  }

  async #confirmAll(): Promise<void> {
    // A fault shows at the next fetch, which has someone to tell.
    for (const key of [...this.#entries.keys()]) await this.#confirm(key).catch(() => {});
    if (this.#parts.settings.library.portal) await this.#takeNotes().catch(() => {});
  }

  async #takeNotes(): Promise<void> {
    const notes = await this.#parts.robotsReads.all().catch(withoutState);
    for (const { name, rules } of notes ?? []) this.#noted.set(name, rules);
  }

  /** `place` is the key without any identity. */
  #load(key: string, place: string, visit: Visit, ask: (visit: Visit) => Promise<RobotsFile>): Promise<RobotsFile> {
    const { clock, robotsReads } = this.#parts;
    // A redirect can bring the file of another folder or site too.
    const onRobotsRead = async (file: RobotsFile): Promise<void> => {
      const itsPlace = keyOf(file.url, file.folder);
      await robotsReads.add(readOf(itsPlace === place ? key : itsPlace, file)).catch(withoutState);
      await visit.onRobotsRead?.(file);
    };
    const load = async (signal: AbortSignal): Promise<RobotsFile> => {
      try {
        // Taken first, since a read that ends during this one may be the newer.
        const confirmedTo = (await robotsReads.lastNumber().catch(withoutState)) ?? 0;
        const file = await ask({ ...visit, signal, onRobotsRead });
        this.#entries.set(key, { at: clock.now(), file, read: readOf(key, file), pages: 0, confirmedTo });
        if (file.groups.length > 0) this.#lastRead.set(place, file);
        return file;
      } catch (failure) {
        if (hasCode(failure, 'ROBOTS_UNAVAILABLE')) this.#entries.set(key, { at: clock.now(), failure });
        throw failure;
      }
    };
    // Whoever starts a load runs it on their own deadline. Those who join must still keep theirs.
    if (!this.#loads.has(key)) return this.#loads.join(key, visit.signal, load);
    return visit.deadline.queue(visit.signal, (signal) => this.#loads.join(key, signal, load));
  }
}

function keyOf(page: SiteUrl, folder: string): string {
  // On Gopher, "~name/" and "/~name/" are different selectors and may be different places.
  return `${originOf(page)}${folder === '/' || page.path.startsWith('/') ? '' : ' '}${folder}`;
}

/** By the rules alone, so that a comment with the time in it does not make two processes take turns to ask again. */
function readOf(key: string, { groups }: Pick<FolderRules, 'groups'>): RobotsRead {
  const rules = JSON.stringify(groups, (field, value) => (field === 'line' ? undefined : value));
  return { name: sha256(key), rules: sha256(key + rules) };
}

/** Gopher works without the state, and each process then goes by what it has read itself. */
function withoutState(error: unknown): undefined {
  if (!hasKind(error, 'store')) throw error;
}
