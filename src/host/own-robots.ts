import { readFileSync } from 'node:fs';
import { decodeText } from '../formats/charset.js';
import { parseRobots, type RobotsGroup } from '../formats/robots.js';
import { isAbsence, type PublicFolder } from './folder.js';

/** Gives the rules of the folder's robots.txt as they are now, reading it again only when it has changed. */
export function ownRobots(site: PublicFolder): () => readonly RobotsGroup[] {
  let known = { version: '', groups: [] as readonly RobotsGroup[] };
  return () => {
    const entry = site.find('/robots.txt');
    if (!entry) return [];
    const version = `${entry.stats.ctimeMs} ${entry.stats.size}`;
    try {
      if (version !== known.version)
        known = { version, groups: parseRobots(decodeText(readFileSync(entry.file)).text) };
      return known.groups;
    } catch (error) {
      if (isAbsence(error)) return [];
      throw error;
    }
  };
}
