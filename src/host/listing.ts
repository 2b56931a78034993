import { readdir } from 'node:fs/promises';
import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { ENTRIES_AT_A_TIME, type PublishedFolder, type ServedFile } from '../crawl/folder.js';
import { readName } from '../crawl/real-path.js';
import { formatAtom } from '../formats/atom-writer.js';
import { cleanLine } from '../formats/clean-text.js';
import { encodeComponent, encodePath, utf8Bytes } from '../formats/percent.js';
import { MAP_FILES, siteUrlAt } from '../formats/site.js';
import { DAY_MS, dayOf, formatTime } from '../formats/time.js';
import type { SiteUrl } from '../formats/url.js';
import type { Clock } from '../gate/clock.js';
import { indexFileOf, urlOfFile } from './content.js';
import { FEED_NAME, GemlogReader } from './gemlog.js';
import type { OwnRobots } from './own-robots.js';

const MAX_FEED_ENTRIES = 50;

/** What a folder with no index file is served as. `origin` is any URL of the site, as the visitor reaches it. */
export class Listings {
  readonly #site: PublishedFolder;
  readonly #gemlogs: GemlogReader;
  readonly #clock: Clock;

  constructor(site: PublishedFolder, robots: OwnRobots, clock: Clock) {
    this.#site = site;
    this.#gemlogs = new GemlogReader(site, robots);
    this.#clock = clock;
  }

  /** As gemtext. A folder of dated posts takes the form that Gemini clients subscribe to. */
  async page(folder: ServedFile, origin: SiteUrl): Promise<string> {
    const entries = await entriesIn(this.#site, folder);
    const log = await this.#gemlogs.read(folder, entries, urlOfFile(origin, folder));
    const parent = folder.path === '/' ? '' : '=> ../ Parent folder\n';
    if (!log) return `# Index of ${cleanLine(folder.path)}\n\n${parent}${linksTo(entries)}`;

    const posts = log.posts.map(({ entry, published, title }) => linkTo(entry, `${dayOf(published)} ${title}`));
    const listed = new Set(log.posts.map(({ entry }) => entry));
    const others = entries.filter((entry) => !listed.has(entry) && entry.path !== folder.path + FEED_NAME);
    const feed = this.#site.statusOf(folder.path + FEED_NAME) ? '' : `=> ${FEED_NAME} Atom feed\n`;
    const rest = others.length > 0 ? `\n## Other files\n\n${linksTo(others)}` : '';
    return `# ${cleanLine(log.title)}\n\n${posts.join('')}${rest}\n${feed}${parent}`;
  }

  /** The Atom feed at a path that has no file, or null unless its folder is served as a gemlog. */
  async feed(path: string, origin: SiteUrl): Promise<string | null> {
    const folder = posix.basename(path) === FEED_NAME ? this.#site.find(path.slice(0, -FEED_NAME.length)) : null;
    if (!folder || path.endsWith('/')) return null;
    if (this.#site.statusOf(folder.path) || indexFileOf(this.#site, folder, origin)) return null;
    const self = siteUrlAt(origin, encodePath(utf8Bytes(path)), '0');
    const log = await this.#gemlogs.read(folder, await entriesIn(this.#site, folder), self);
    if (!log) return null;
    // A date in the future would stay at the top of every reader. The author's today may be our tomorrow.
    const due = log.posts.filter(({ published }) => published <= this.#clock.now() + DAY_MS);
    const entries = due.slice(0, MAX_FEED_ENTRIES).map(({ title, url, published, summary }) => {
      return { title, url: url.href, published: formatTime(published), author: log.siteName ?? origin.host, summary };
    });
    return formatAtom({ title: log.title, self: self.href, page: urlOfFile(origin, folder).href, entries });
  }
}

/** A link to each public file of a folder, for a gophermap that asks for a listing. */
export async function listingLinks(
  site: PublishedFolder,
  folder: ServedFile,
  omitted: readonly string[],
): Promise<string> {
  return linksTo((await entriesIn(site, folder)).filter(({ path }) => !omitted.includes(posix.basename(path))));
}

/** Folders first, then by name. A link back to a folder on the way here is left out: it would be a crawler trap. */
async function entriesIn(site: PublishedFolder, folder: ServedFile): Promise<ServedFile[]> {
  const visited = [...folder.path.matchAll(/\//g)].map(({ index }) => site.find(folder.path.slice(0, index + 1))?.file);
  const all = new Set((await readdir(folder.file, 'latin1')).map(readName));
  const names = [...all].filter((name) => !name.startsWith('.') && !MAP_FILES.includes(name));
  const [folders, files]: [ServedFile[], ServedFile[]] = [[], []];
  for (const [index, name] of names.sort().entries()) {
    if (index % ENTRIES_AT_A_TIME === ENTRIES_AT_A_TIME - 1) await setImmediate();
    const entry = site.find(folder.path + name);
    if (!entry || visited.some((file) => file?.equals(entry.file))) continue;
    (entry.stats.isDirectory() ? folders : files).push(entry);
  }
  return [...folders, ...files];
}

function linksTo(entries: readonly ServedFile[]): string {
  return entries.map((entry) => linkTo(entry)).join('');
}

function linkTo({ path, stats }: ServedFile, label?: string): string {
  const [name, slash] = [posix.basename(path), stats.isDirectory() ? '/' : ''];
  return `=> ${encodeComponent(utf8Bytes(name))}${slash} ${cleanLine(label ?? name + slash)}\n`;
}
