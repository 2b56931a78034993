import { readdir } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { ENTRIES_AT_A_TIME, type PublishedFolder, type ServedFile } from '../crawl/folder.js';
import { readName } from '../crawl/real-path.js';
import { cleanLine } from '../formats/clean-text.js';
import { encodeComponent, utf8Bytes } from '../formats/percent.js';
import { MAP_FILES } from '../formats/site.js';

/** A gemtext page for a folder that has no index file. */
export async function listingPage(site: PublishedFolder, folder: ServedFile): Promise<string> {
  const parent = folder.path === '/' ? '' : '=> ../ Parent folder\n';
  return `# Index of ${cleanLine(folder.path)}\n\n${parent}${await listingLinks(site, folder)}`;
}

/** Folders first, then by name. A link back to a folder on the way here is left out: it would be a crawler trap. */
export async function listingLinks(
  site: PublishedFolder,
  folder: ServedFile,
  omitted: readonly string[] = [],
): Promise<string> {
  const visited = [...folder.path.matchAll(/\//g)].map(({ index }) => site.find(folder.path.slice(0, index + 1))?.file);
  const all = new Set((await readdir(folder.file, 'latin1')).map(readName));
  const names = [...all].filter(
    (name) => !name.startsWith('.') && !MAP_FILES.includes(name) && !omitted.includes(name),
  );
  const links = { folders: '', files: '' };
  for (const [index, name] of names.sort().entries()) {
    if (index % ENTRIES_AT_A_TIME === ENTRIES_AT_A_TIME - 1) await setImmediate();
    const entry = site.find(folder.path + name);
    if (!entry || visited.some((file) => file?.equals(entry.file))) continue;
    const slash = entry.stats.isDirectory() ? '/' : '';
    links[slash ? 'folders' : 'files'] += `=> ${encodeComponent(utf8Bytes(name))}${slash} ${cleanLine(name + slash)}\n`;
  }
  return links.folders + links.files;
}
