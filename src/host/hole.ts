import { Readable } from 'node:stream';
import type { ServedFile } from '../crawl/folder.js';
import { decodePath, nullIfAbsent } from '../crawl/real-path.js';
import type { StatusPreset } from '../formats/agate-meta.js';
import { removeDotSegments } from '../formats/dot-segments.js';
import { mapSyntaxOf } from '../formats/file-types.js';
import { statusClass } from '../formats/gemini-header.js';
import type { GopherUrl } from '../formats/gopher-url.js';
import { decodeToText } from '../formats/percent.js';
import { originOf } from '../formats/url.js';
import type { ResponseBody } from '../serve/exchange.js';
import { errorMenu, framedStream, framedText, MENU_END } from '../serve/menu.js';
import { indexFileOf, isHeldWhole, isLarge, itemTypeOf, readContent, readSource } from './content.js';
import type { HostedSite } from './hosted-site.js';
import { MenuWriter } from './menus.js';
import { SEARCH_PROMPT } from './search-box.js';

const NOT_FOUND = errorMenu('Not found');

/** The path that a selector names. Its first slash is optional, which is how `robots.txt` is asked for. */
export function pathOfSelector({ path }: GopherUrl): string {
  return removeDotSegments(decodePath(path).replace(/^\/?/, '/'));
}

/** Answers a Gopher request from a folder. */
export async function answerGopher(site: HostedSite, url: GopherUrl): Promise<ResponseBody> {
  const { folder, listings } = site;
  const path = pathOfSelector(url);
  const entry = folder.find(path);
  const menus = new MenuWriter(site, url);
  const preset = entry?.stats.isFile() ? null : folder.statusOf(entry?.path ?? path);
  if (preset) return presetMenu(preset, path, menus);
  if (!entry)
    return (await searchMenu(site, url, menus)) ?? (await listings.feed(path, url).catch(nullIfAbsent)) ?? NOT_FOUND;
  const reply = entry.stats.isDirectory() ? folderMenu(site, entry, url, menus) : fileReply(site, entry, url, menus);
  return (await reply.catch(nullIfAbsent)) ?? NOT_FOUND;
}

/** A link to a further page of results has the words in its selector, after a question mark. */
async function searchMenu({ search }: HostedSite, url: GopherUrl, menus: MenuWriter): Promise<string | null> {
  const [path = '', inSelector = ''] = pathOfSelector(url).split('?', 2);
  if (!search?.answers(path)) return null;
  const query = decodeToText(url.query ?? inSelector).trim();
  const page = query ? await search.results(path, query, url) : `=> ${path} ${SEARCH_PROMPT}`;
  return menus.fromGemtext(page, path) + MENU_END;
}

/** Gopher has no statuses. A redirect becomes a menu with one link, and any other an error line. */
function presetMenu({ status, meta }: StatusPreset, path: string, menus: MenuWriter): string {
  const kind = statusClass(status);
  if (kind === 'redirect') return menus.linkTo(`Moved to ${meta}`, meta, path) + MENU_END;
  if (kind === 'input' || kind === 'certificate') return errorMenu('This is served only over Gemini');
  return meta ? errorMenu(meta) : NOT_FOUND;
}

async function fileReply(site: HostedSite, file: ServedFile, url: GopherUrl, menus: MenuWriter): Promise<ResponseBody> {
  if (isHeldWhole(file) && itemTypeOf(file) === '1') return menuOf(site, file, url, menus);
  const { mediaType, body } = await readContent(file, site.shared);
  if (mediaType !== 'text/plain' || !isHeldWhole(file)) return body;
  if (body instanceof Readable) return framedStream(body);
  return isLarge(file) ? sharedBody(site, file, 'framed', async () => framedText(body)) : framedText(body);
}

async function folderMenu(
  site: HostedSite,
  folder: ServedFile,
  url: GopherUrl,
  menus: MenuWriter,
): Promise<ResponseBody> {
  const index = indexFileOf(site.folder, folder, url);
  if (index) return menuOf(site, index, url, menus);
  return menus.fromGemtext(await site.listings.page(folder, url), folder.path) + MENU_END;
}

function menuOf(site: HostedSite, file: ServedFile, url: GopherUrl, menus: MenuWriter): Promise<Buffer> {
  const make = async (): Promise<Buffer> =>
    mapSyntaxOf(file.path)
      ? Buffer.concat([await menus.fromMap(file), Buffer.from(MENU_END)])
      : Buffer.from(menus.fromGemtext(await readSource(file), file.path) + MENU_END);
  return isLarge(file) ? sharedBody(site, file, originOf(url), make) : make();
}

async function sharedBody(
  { shared }: HostedSite,
  file: ServedFile,
  form: string,
  make: () => Promise<Buffer>,
): Promise<Buffer> {
  const { body } = await shared.get(file, form, async () => ({ body: await make() }));
  return body;
}
