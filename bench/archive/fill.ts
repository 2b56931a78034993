import { parseGeminiHeader } from '../../src/formats/gemini-header.js';
import { parseUrl, type SiteUrl } from '../../src/formats/url.js';
import type { Library } from '../../src/library/library.js';
import { prepareRules } from '../../src/library/rules/keep-rules.js';
import { pick, seededRandom } from '../support/random.js';

export const VERSIONS = 2;
export const FIRST_CRAWL: number = Date.UTC(2024, 0, 1);
export const CRAWL_INTERVAL: number = 30 * 86_400_000;

const PAGES_PER_SITE = 250;
const HEADER = parseGeminiHeader(Buffer.from('20 text/gemini\r\n'));
const RULES = 'User-agent: archiver\nDisallow: /private/\n\nUser-agent: GPTBot\nDisallow: /diary/\n';
const WORDS = Array.from({ length: 2000 }, (_, index) => Math.floor(seededRandom(index)() * 36 ** 5).toString(36));

/** Pages go round the sites, as they do in a crawl, so neighbours in a site are not neighbours on disk. */
export function urlOf(page: number, pages: number): SiteUrl {
  return parseUrl(`gemini://capsule${page % Math.ceil(pages / PAGES_PER_SITE)}.example/log/entry-${page}.gmi`);
}

/** Every body is different, and about 1.5 KB. */
export function fill(library: Library, pages: number): void {
  const { database, captures } = library;
  for (let site = 0; site < pages / PAGES_PER_SITE; site++) {
    const url = parseUrl(`gemini://capsule${site}.example/robots.txt`);
    library.write(prepareRules(library, { url, folder: '/', text: RULES, readAt: FIRST_CRAWL, imported: false }));
  }
  database.exec('PRAGMA cache_size = -200000');
  for (let version = 0; version < VERSIONS; version++) {
    database.transaction(() => {
      for (let page = 0; page < pages; page++) {
        const reply = { url: urlOf(page, pages), header: HEADER, body: bodyOf(page, version), incomplete: null };
        captures.keep(reply, FIRST_CRAWL + version * CRAWL_INTERVAL, 'version');
      }
    });
  }
  database.truncateLog();
}

function bodyOf(page: number, version: number): Buffer {
  const random = seededRandom(page * VERSIONS + version);
  const line = (): string => Array.from({ length: 25 }, () => pick(WORDS, () => random() ** 3)).join(' ');
  return Buffer.from(`# Entry ${page}\n${Array.from({ length: 10 }, line).join('\n')}\n`);
}
