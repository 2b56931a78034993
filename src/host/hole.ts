import type { PublishedFolder, ServedFile } from '../crawl/folder.js';
import { nullIfAbsent, readPath } from '../crawl/real-path.js';
import type { StatusPreset } from '../formats/agate-meta.js';
import { removeDotSegments } from '../formats/dot-segments.js';
import { mapSyntaxOf } from '../formats/file-types.js';
import { statusClass } from '../formats/gemini-header.js';
import type { GopherUrl } from '../formats/gopher-url.js';
import { INDEX_FILES, MAP_FILES } from '../formats/site.js';
import type { ResponseBody } from '../serve/exchange.js';
import { errorMenu, framedText, MENU_END } from '../serve/menu.js';
import { isHeldWhole, mediaTypeOf, readContent, readSource } from './content.js';
import { listingPage } from './listing.js';
import { MenuWriter } from './menus.js';

const NOT_FOUND = errorMenu('Not found');

/** The path that a selector names. Its first slash is optional, which is how `robots.txt` is asked for. */
export function pathOfSelector({ path }: GopherUrl): string {
  return removeDotSegments(readPath(path).replace(/^\/?/, '/'));
}

/** Answers a Gopher request from a folder. */
export async function answerGopher(site: PublishedFolder, url: GopherUrl): Promise<ResponseBody> {
  const path = pathOfSelector(url);
  const entry = site.find(path);
  const menus = new MenuWriter(site, url);
  const preset = entry?.stats.isFile() ? null : site.statusOf(entry?.path ?? path);
  if (preset) return presetMenu(preset, path, menus);
  if (!entry) return NOT_FOUND;
  const reply = entry.stats.isDirectory() ? folderMenu(site, entry, menus) : fileReply(entry, menus);
  return (await reply.catch(nullIfAbsent)) ?? NOT_FOUND;
}

/** Gopher has no statuses. A redirect becomes a menu with one link, and any other an error line. */
function presetMenu({ status, meta }: StatusPreset, path: string, menus: MenuWriter): string {
  const kind = statusClass(status);
  if (kind === 'redirect') return menus.linkTo(`Moved to ${meta}`, meta, path) + MENU_END;
  if (kind === 'input' || kind === 'certificate') return errorMenu('This is served only over Gemini');
  return meta ? errorMenu(meta) : NOT_FOUND;
}

async function fileReply(file: ServedFile, menus: MenuWriter): Promise<ResponseBody> {
  if (isHeldWhole(file) && mapSyntaxOf(file.path)) return (await menus.fromMap(file)) + MENU_END;
  if (isHeldWhole(file) && mediaTypeOf(file) === 'text/gemini')
    return menus.fromGemtext(await readSource(file), file.path) + MENU_END;
  const { mediaType, body } = await readContent(file);
  return mediaType === 'text/plain' && Buffer.isBuffer(body) ? framedText(body) : body;
}

async function folderMenu(site: PublishedFolder, folder: ServedFile, menus: MenuWriter): Promise<string> {
  const map = site.fileIn(folder, MAP_FILES);
  if (map) return (await menus.fromMap(map)) + MENU_END;
  const index = site.fileIn(folder, INDEX_FILES);
  return menus.fromGemtext(await (index ? readSource(index) : listingPage(site, folder)), folder.path) + MENU_END;
}
