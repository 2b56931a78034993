import { cleanBody } from '../formats/clean-text.js';
import { removeDotSegments } from '../formats/dot-segments.js';
import { GOPHERMAP_FILE, INDEX_FILES } from '../formats/file-types.js';
import type { GopherUrl } from '../formats/gopher-url.js';
import { decodeToText } from '../formats/percent.js';
import type { ResponseBody } from '../serve/exchange.js';
import { errorMenu, framedText, MENU_END } from '../serve/menu.js';
import { readContent, readSource } from './content.js';
import { isAbsence, type PublicFolder, type ServedFile } from './folder.js';
import { listingPage } from './listing.js';
import { MenuWriter } from './menus.js';

const NOT_FOUND = errorMenu('Not found');

/** The path that a selector names. Its first slash is optional, which is how `robots.txt` is asked for. */
export function pathOfSelector({ path }: GopherUrl): string {
  return removeDotSegments(decodeToText(path).replace(/^\/?/, '/'));
}

/** Answers a Gopher request from a folder. */
export async function answerGopher(site: PublicFolder, url: GopherUrl): Promise<ResponseBody> {
  const entry = site.find(pathOfSelector(url));
  if (!entry) return NOT_FOUND;
  const menus = new MenuWriter(site, url);
  try {
    if (entry.stats.isDirectory()) return (await folderMenu(site, entry, menus)) + MENU_END;
    const { mediaType, body } = await readContent(entry);
    if (!Buffer.isBuffer(body)) return body;
    if (mediaType === 'text/gemini') return menus.fromGemtext(cleanBody(body.toString()), entry.path) + MENU_END;
    return mediaType === 'text/plain' ? framedText(body) : body;
  } catch (error) {
    if (isAbsence(error)) return NOT_FOUND;
    throw error;
  }
}

async function folderMenu(site: PublicFolder, folder: ServedFile, menus: MenuWriter): Promise<string> {
  const gophermap = site.fileIn(folder, [GOPHERMAP_FILE]);
  if (gophermap) return menus.fromGophermap(await readSource(gophermap), folder);
  const index = site.fileIn(folder, INDEX_FILES);
  return menus.fromGemtext(await (index ? readSource(index) : listingPage(site, folder)), folder.path);
}
