import { cleanLine } from '../formats/clean-text.js';
import { encodeComponent, utf8Bytes } from '../formats/percent.js';
import { MAP_FILES } from '../formats/site.js';
import type { PublicFolder, ServedFile } from './folder.js';

/** A gemtext page for a folder that has no index file. */
export async function listingPage(site: PublicFolder, folder: ServedFile): Promise<string> {
  const parent = folder.path === '/' ? '' : '=> ../ Parent folder\n';
  return `# Index of ${cleanLine(folder.path)}\n\n${parent}${await listingLinks(site, folder)}`;
}

export async function listingLinks(
  site: PublicFolder,
  folder: ServedFile,
  omitted: readonly string[] = [],
): Promise<string> {
  const lines = (await site.list(folder)).map((entry) => {
    const label = entry.path.slice(folder.path.length);
    const name = label.replace(/\/$/, '');
    if (MAP_FILES.includes(name) || omitted.includes(name)) return '';
    return `=> ${encodeComponent(utf8Bytes(name))}${label.slice(name.length)} ${cleanLine(label)}\n`;
  });
  return lines.join('');
}
