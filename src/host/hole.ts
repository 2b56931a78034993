import { Readable } from 'node:stream';
import type { ServedFile } from '../crawl/folder.js';
import { decodePath, nullIfAbsent } from '../crawl/real-path.js';
import type { StatusPreset } from '../formats/agate-meta.js';
import { removeDotSegments } from '../formats/dot-segments.js';
import { mapSyntaxOf } from '../formats/file-types.js';
import { statusClass } from '../formats/gemini-header.js';
import type { GopherUrl } from '../formats/gopher-url.js';
import { decodeToText } from '../formats/percent.js';
import { INDEX_NAME } from '../formats/self-index.js';
import { originOf } from '../formats/url.js';
import type { ResponseBody } from '../serve/exchange.js';
import { errorMenu, framedStream, framedText, MENU_END } from '../serve/menu.js';
import { indexFileOf, isHeldWhole, isLarge, itemTypeOf, readContent, readSource } from './content.js';
import type { HostedSite } from './hosted-site.js';
import { MenuWriter } from './menus.js';
import { SEARCH_PROMPT } from './search-box.js';

const NOT_FOUND = errorMenu('Not found');

/** The path that a selector names. Its first slash is optional, which is how `robots.txt` is asked for. */
function pathOfSelector({ path }: GopherUrl): string {
  return removeDotSegments(decodePath(path).replace(/^\/?/, '/'));
}

/** Answers a Gopher request from a folder. */
export async function answerGopher(site: HostedSite, url: GopherUrl): Promise<ResponseBody> {
  const { folder, listings, index } = site;
  const path = pathOfSelector(url);
  if (index && path === `/${INDEX_NAME}`) return index.for(url);
  const entry = folder.find(path);
  const preset = entry?.stats.isFile() ? null : folder.statusOf(entry?.path ?? path);
  if (preset) return presetMenu(preset, path, new MenuWriter(site, url));
  if (!entry) return (await searchMenu(site, url)) ?? (await listings.feed(path, url).catch(nullIfAbsent)) ?? NOT_FOUND;
  const reply = entry.stats.isDirectory() ? folderMenu(site, entry, url) : fileReply(site, entry, url);
  return (await reply.catch(nullIfAbsent)) ?? NOT_FOUND;
}

/** A link to a further page of results has the words in its selector, after a question mark. */
async function searchMenu(site: HostedSite, url: GopherUrl): Promise<string | null> {
  const [path = '', inSelector = ''] = pathOfSelector(url).split('?', 2);
  if (!site.search?.answers(path)) return null;
  const query = decodeToText(url.query ?? inSelector).trim();
  const page = query ? await site.search.results(path, query, url) : `=> ${path} ${SEARCH_PROMPT}`;
  return new MenuWriter(site, url).fromGemtext(page, path) + MENU_END;
}

/** Gopher has no statuses. A redirect becomes a menu with one link, and any other an error line. */
function presetMenu({ status, meta }: StatusPreset, path: string, menus: MenuWriter): string {
  const kind = statusClass(status);
  if (kind === 'redirect') return menus.linkTo(`Moved to ${meta}`, meta, path) + MENU_END;
  if (kind === 'input' || kind === 'certificate') return errorMenu('This is served only over Gemini');
  return meta ? errorMenu(meta) : NOT_FOUND;
}

async function fileReply(site: HostedSite, file: ServedFile, url: GopherUrl): Promise<ResponseBody> {
  if (isHeldWhole(file) && itemTypeOf(file) === '1') return menuOf(site, file, url);
  const { mediaType, body } = await readContent(file, site.shared);
  if (mediaType !== 'text/plain' || !isHeldWhole(file)) return body;
  if (body instanceof Readable) return framedStream(body);
  if (!isLarge(file)) return framedText(body);
  return (await site.shared.get(file, 'framed', async () => ({ body: framedText(body) }))).body;
}

async function folderMenu(site: HostedSite, folder: ServedFile, url: GopherUrl): Promise<ResponseBody> {
  const index = indexFileOf(site.folder, folder, url);
  if (index) return menuOf(site, index, url);
  return new MenuWriter(site, url).fromGemtext(await site.listings.page(folder, url), folder.path) + MENU_END;
}

async function menuOf(site: HostedSite, file: ServedFile, url: GopherUrl): Promise<Buffer> {
  const menus = new MenuWriter(site, url);
  const make = async (): Promise<Buffer> =>
    mapSyntaxOf(file.path)
      ? Buffer.concat([await menus.fromMap(file), Buffer.from(MENU_END)])
      : Buffer.from(menus.fromGemtext(await readSource(file), file.path) + MENU_END);
  if (!isLarge(file)) return make();
  return (await site.shared.get(file, originOf(url), async () => ({ body: await make() }))).body;
}
