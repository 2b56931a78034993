import type { StatusPreset } from '../formats/agate-meta.js';
import { removeDotSegments } from '../formats/dot-segments.js';
import { mapSyntaxOf } from '../formats/file-types.js';
import { statusClass } from '../formats/gemini-header.js';
import type { GopherUrl } from '../formats/gopher-url.js';
import { INDEX_FILES, MAP_FILES } from '../formats/site.js';
import type { ResponseBody } from '../serve/exchange.js';
import { errorMenu, framedText, MENU_END } from '../serve/menu.js';
import { isHeldWhole, mediaTypeOf, readContent, readSource } from './content.js';
import { isAbsence, type PublicFolder, readPath, type ServedFile } from './folder.js';
import { listingPage } from './listing.js';
import { MenuWriter } from './menus.js';

const NOT_FOUND = errorMenu('Not found');

/** The path that a selector names. Its first slash is optional, which is how `robots.txt` is asked for. */
export function pathOfSelector({ path }: GopherUrl): string {
  return removeDotSegments(readPath(path).replace(/^\/?/, '/'));
}

/** Answers a Gopher request from a folder. */
export async function answerGopher(site: PublicFolder, url: GopherUrl): Promise<ResponseBody> {
  const path = pathOfSelector(url);
  const entry = site.find(path);
  const menus = new MenuWriter(site, url);
  const preset = entry?.stats.isFile() ? null : site.presetStatus(entry?.path ?? path);
  if (preset) return presetMenu(preset, path, menus);
  if (!entry) return NOT_FOUND;
  try {
    const menu = await (entry.stats.isDirectory() ? folderMenu(site, entry, menus) : fileMenu(entry, menus));
    if (menu !== null) return menu + MENU_END;
    const { mediaType, body } = await readContent(entry);
    return mediaType === 'text/plain' && Buffer.isBuffer(body) ? framedText(body) : body;
  } catch (error) {
    if (isAbsence(error)) return NOT_FOUND;
    throw error;
  }
}

/** Gopher has no statuses. A redirect becomes a menu with one link, and any other an error line. */
function presetMenu({ status, meta }: StatusPreset, path: string, menus: MenuWriter): string {
  const kind = statusClass(status);
  if (kind === 'redirect') return menus.linkTo(`Moved to ${meta}`, meta, path) + MENU_END;
  if (kind === 'input' || kind === 'certificate') return errorMenu('This is served only over Gemini');
  return meta ? errorMenu(meta) : NOT_FOUND;
}

/** Null for a file that is sent as it is. */
async function fileMenu(file: ServedFile, menus: MenuWriter): Promise<string | null> {
  if (!isHeldWhole(file)) return null;
  if (mapSyntaxOf(file.path)) return menus.fromMap(file);
  return mediaTypeOf(file) === 'text/gemini' ? menus.fromGemtext(await readSource(file), file.path) : null;
}

async function folderMenu(site: PublicFolder, folder: ServedFile, menus: MenuWriter): Promise<string> {
  const map = site.fileIn(folder, MAP_FILES);
  if (map) return menus.fromMap(map);
  const index = site.fileIn(folder, INDEX_FILES);
  return menus.fromGemtext(await (index ? readSource(index) : listingPage(site, folder)), folder.path);
}
