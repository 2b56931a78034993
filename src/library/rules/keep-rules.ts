// How a robots.txt that has just been read takes effect in the library.
import { userFolderOf } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { RobotsFile, Visit } from '../../gate/visit.js';
import type { Library } from '../library.js';
import { HIDDEN_FROM, hiddenUnderUnverified, type Judge } from '../policy.js';
import { NOTHING_REMOVED, type Removed, totalRemoved, withdrawIndex } from '../removal.js';
import { afterReading, type KeptRules, type RulesReading } from './rules-store.js';

export interface KeepRulesOptions {
  /** Is told what a new no deleted. */
  onRemoved?(removed: Removed): void;
  /** The run of a crawl that read the file. Its waiting URLs stay, so that it can report them as barred. */
  readonly run?: number;
}

interface LearnRulesOptions extends KeepRulesOptions {
  /** Read robots.txt again, however lately it was read. */
  readonly fresh?: boolean;
}

export function readingOf({ url, folder, text, reply }: RobotsFile): RulesReading {
  return { url, folder, text, readAt: reply.fetchedAt, imported: false };
}

/** A file from a certificate that is trusted now, after any that the site sent under it before it was. */
export function readingsOf({ unverified }: Library, file: RobotsFile): RulesReading[] {
  return [...unverified.readUnder(originOf(file.url), file.reply.certificate?.fingerprint ?? ''), readingOf(file)];
}

/** Keeps a file and deletes what it bars, both or neither. Give this to a visit as its `onRobotsRead`. */
export function keepRules(library: Library, file: RobotsFile, options: KeepRulesOptions = {}): void {
  if (library.savedRobots.has(file) && library.rules.has(originOf(file.url), file.folder)) return;
  const removed = readingsOf(library, file).map((reading) =>
    library.write(prepareRules(library, reading, options.run)),
  );
  library.savedRobots.add(file);
  options.onRemoved?.(totalRemoved(removed));
}

/** Makes sure that the library has the rules under which a page is about to be read. */
export async function learnRules(
  library: Library,
  url: SiteUrl,
  visit: Visit,
  options: LearnRulesOptions = {},
): Promise<void> {
  const onRobotsRead = (file: RobotsFile): void => keepRules(library, file, options);
  for (const file of await library.core.gate.robotsFor(url, { ...visit, onRobotsRead }, options)) onRobotsRead(file);
}

/** Throws unless the visit may add the URL to the library. The rules that it reads are kept, whatever they say. */
export async function admit(library: Library, url: SiteUrl, visit: Visit, options?: LearnRulesOptions): Promise<void> {
  if (!library.forgotten.covers(url)) await learnRules(library, url, visit, options);
  const refusal = library.policy.refusalToKeep(url, visit.roles);
  if (refusal) throw refusal;
}

/** Whether a file that was read for another purpose changes what may be done with something that the library holds. */
export function affectsLibrary(library: Library, file: RulesReading): boolean {
  const { origin, before, after } = changeOfRules(library, file);
  if (library.restored.has(origin, file.folder) || library.unverified.of(origin, file.folder).length > 0) return true;
  if (!differ(before, after)) return false;
  if (before.length > 0) return true;
  // Only an import brings pages without the rules of their folder.
  for (const url of library.captures.urls(`${origin}/`)) {
    if (file.folder === '/' || userFolderOf(parseUrl(url)) === file.folder) return true;
  }
  return false;
}

export function* heldUrlsOf({ captures, search }: Library, origin: string): Generator<SiteUrl> {
  for (const url of captures.urls(`${origin}/`)) yield parseUrl(url);
  for (const { url } of search.pagesOf(origin)) yield parseUrl(url);
}

/** Does the judging, and gives the change to be run within `library.write`. */
export function prepareRules(library: Library, reading: RulesReading, run?: number): () => Removed {
  const { origin, folder, ...expected } = changeOfRules(library, reading);
  const judge = library.policy.newJudge({ origin, folder, files: expected.after });
  if (differ(expected.before, expected.after)) judgeSite(library, origin, judge);
  return () => {
    const { before, after } = changeOfRules(library, reading);
    const wasUnverified = !reading.imported && noteAnswer(library, reading);
    library.rules.save(origin, folder, after);
    if (!differ(before, after) && !wasUnverified) return NOTHING_REMOVED;
    judge.refresh();
    const removed = deleteBarred(library, origin, judge, run);
    hideCaptures(library, { origin, folder, before, after }, judge);
    // What the last rules barred may be welcome now, and a page that is read again is free of a lapsed no.
    library.selfIndexes.outdate(origin);
    library.crawls.makeDue(origin);
    return removed;
  };
}

/** The site has spoken, which ends every doubt about its rules. Says whether unverified ones were dropped. */
function noteAnswer({ core, restored, unreachable, unverified }: Library, reading: RulesReading): boolean {
  const origin = originOf(reading.url);
  unreachable.markReached(origin);
  restored.markTried(origin, reading.folder);
  return unverified.dropUpTo(reading, core.clock.now());
}

/**
 * As `prepareRules`, for a file that came under a certificate with another key. It hides what it bars, and deletes and
 * lifts nothing. Null for a new file that hides nothing more, so that nobody can fill the library with such files.
 */
export function prepareUnverifiedRules(library: Library, file: RobotsFile): (() => Removed) | null {
  const origin = originOf(file.url);
  const judge = library.policy.newJudge();
  const isNewlyHidden = (url: SiteUrl): boolean =>
    (hiddenUnderUnverified([file], url) & ~judge.verdictOn(url).hiddenFrom) !== 0;
  if (!library.unverified.has(readingOf(file)) && ![...heldUrlsOf(library, origin)].some(isNewlyHidden)) return null;
  return () => {
    library.unverified.add(readingOf(file), file.reply.certificate?.fingerprint ?? '');
    judge.refresh();
    return { ...NOTHING_REMOVED, fromSearch: library.search.rejudge(origin, judge) };
  };
}

/** Has the judge look at every URL of a site that the library knows, so that a transaction need not wait for it. */
export function judgeSite({ captures, crawls, search }: Library, origin: string, judge: Judge): void {
  for (const urls of [search.urlsOf(origin), captures.urls(`${origin}/`), crawls.urlsOf(origin)]) {
    for (const url of urls) judge.verdictOn(url);
  }
}

/** A no to `indexer` and a no to `archiver` each act alone. Other rules only change who is shown a page. */
export function deleteBarred(library: Library, origin: string, judge: Judge, run?: number): Removed {
  const { captures, crawls, search, selfIndexes } = library;
  const barredIndexes = selfIndexes.on(origin).filter(({ url }) => !judge.mayKeep(url, 'search'));
  const withdrawn = barredIndexes.map((index) => withdrawIndex(library, index));
  let fromArchive = 0;
  for (const url of captures.urls(`${origin}/`)) {
    if (!judge.mayKeep(url, 'archive')) fromArchive += captures.delete({ url }).pages;
  }
  crawls.removeWhere(origin, (url) => !judge.mayKeep(url, 'search'), run);
  return totalRemoved([...withdrawn, { fromSearch: search.rejudge(origin, judge), fromArchive }]);
}

interface RulesChange {
  readonly origin: string;
  readonly folder: string;
  readonly before: readonly KeptRules[];
  readonly after: readonly KeptRules[];
}

function changeOfRules({ core, rules }: Library, reading: RulesReading): RulesChange {
  const [origin, folder] = [originOf(reading.url), reading.folder];
  const before = rules.of(origin, folder);
  return { origin, folder, before, after: afterReading(before, rules.fromReading(reading), core.clock.now()) };
}

function differ(before: readonly KeptRules[], after: readonly KeptRules[]): boolean {
  const inEffect = (files: readonly KeptRules[]): string =>
    files
      .filter(({ groups }) => groups.length > 0)
      .map(({ slot, digest, missingSince }) => `${slot} ${digest} ${missingSince === null}`)
      .sort()
      .join();
  return inEffect(before) !== inEffect(after);
}

/** The rules in force are asked each time that a copy is shown. A file that lapses leaves its no on the captures. */
function hideCaptures({ captures }: Library, { origin, folder, before, after }: RulesChange, judge: Judge): void {
  const earlier = (file: KeptRules): KeptRules | undefined =>
    before.find(({ slot, digest }) => slot === file.slot && digest === file.digest);
  const lapsing = after.filter((file) => file.missingSince !== null && earlier(file)?.missingSince == null);
  // An import may bring a file that had lapsed before the library knew of it. That says nothing of live readings.
  const wasInForce = lapsing.some(earlier);
  for (const url of captures.urls(`${origin}/`)) {
    const verdict = judge.verdictOn(url);
    if (folder !== '/' && verdict.folder !== folder) continue;
    const lapsed = verdict.lapsed & ~HIDDEN_FROM.search;
    captures.revealExcept(url, lapsed);
    if (lapsing.length > 0) captures.hide(url, lapsed, wasInForce ? 'all' : 'imported');
  }
}
