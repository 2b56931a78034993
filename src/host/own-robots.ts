import { readFileSync } from 'node:fs';
import type { PublishedFolder } from '../crawl/folder.js';
import { decodePath, unlessAbsent, versionOf } from '../crawl/real-path.js';
import { decodeText } from '../formats/charset.js';
import { parseRobots, type RobotsGroup } from '../formats/robots.js';
import type { SiteUrl } from '../formats/url.js';
import { type Role, refusalOf, ruleFoldersOf } from '../gate/consent.js';

/** The robots.txt of a folder, and those of its users, as they are now. Each is read again only when it has changed. */
export class OwnRobots {
  readonly #site: PublishedFolder;
  readonly #known = new Map<string, { readonly version: string; readonly groups: readonly RobotsGroup[] }>();

  constructor(site: PublishedFolder) {
    this.#site = site;
  }

  /** `folder` is `/`, or a user's. */
  groupsIn(folder: string): readonly RobotsGroup[] {
    const entry = this.#site.find(`${decodePath(folder)}robots.txt`);
    if (!entry) return [];
    const [known, version] = [this.#known.get(folder), versionOf(entry.stats)];
    if (known?.version === version) return known.groups;
    const bytes = unlessAbsent(() => readFileSync(entry.file));
    const groups = bytes ? parseRobots(decodeText(bytes).text) : [];
    this.#known.set(folder, { version, groups });
    return groups;
  }

  /** Those of the roles that may not have the URL. */
  barredFrom(url: SiteUrl, roles: readonly Role[]): Role[] {
    const files = ruleFoldersOf(url).map((folder) => ({ folder, groups: this.groupsIn(folder) }));
    return roles.filter((role) => refusalOf(files, url, [role]) !== null);
  }

  /** Those of the roles that may have the URL. Nothing that is barred to one of them may be quoted there. */
  admittedTo(url: SiteUrl, roles: readonly Role[]): Role[] {
    const barred = this.barredFrom(url, roles);
    return roles.filter((role) => !barred.includes(role));
  }
}
