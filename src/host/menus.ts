import type { PublishedFolder, ServedFile } from '../crawl/folder.js';
import { decodePath, nullIfAbsent } from '../crawl/real-path.js';
import { itemTypeOfMedia, mapSyntaxOf, mediaTypeOfFile } from '../formats/file-types.js';
import { type GeminiUrl, geminiUrl } from '../formats/gemini-url.js';
import { type GemtextLine, parseGemtext } from '../formats/gemtext.js';
import { formatMenuLine } from '../formats/gopher-menu.js';
import { itemKind } from '../formats/gopher-types.js';
import { GOPHER_PORT } from '../formats/gopher-url.js';
import {
  absoluteSelector,
  type GophermapLine,
  includedPath,
  includeOn,
  MAX_INCLUDE_DEPTH,
  parseMap,
} from '../formats/gophermap.js';
import { type Endpoint, parsePort } from '../formats/host.js';
import { encodePath, utf8Bytes } from '../formats/percent.js';
import { followLink, resolveLink, schemeOf } from '../formats/resolve-link.js';
import { headingLines, infoLine, infoParagraph, linkLine } from '../serve/menu.js';
import { encodeMapText, isHeldWhole, itemTypeOf, mediaTypeOf, readMapSource } from './content.js';
import type { HostedSite } from './hosted-site.js';
import { listingLinks } from './listing.js';
import type { SearchBox } from './search-box.js';

type MapLine = GophermapLine & { readonly hasStandIns: boolean };

/** Files that include each other many times over would multiply. */
const MAX_INCLUDES = 256;

/** Turns a folder's gemtext and gophermaps into the lines of one menu. `here` is the server as visitors reach it. */
export class MenuWriter {
  readonly #site: PublishedFolder;
  readonly #search: SearchBox | null;
  readonly #here: Endpoint;
  #includesLeft = MAX_INCLUDES;

  constructor({ folder, search }: HostedSite, { host, port }: Endpoint) {
    this.#site = folder;
    this.#search = search;
    this.#here = { host, port };
  }

  /** `path` is where the page is, which its relative links start from. */
  fromGemtext(text: string, path: string): string {
    const base = this.#urlOf(path);
    return parseGemtext(text)
      .map((line) => this.#gemtextLine(line, base))
      .join('');
  }

  async fromMap(map: ServedFile): Promise<Buffer> {
    const path = map.path.slice(0, map.path.lastIndexOf('/') + 1);
    const lines = await this.#readMap(map, path, []);
    const menu = Buffer.concat(lines.map((line) => encodeMapText(this.#gophermapLine(line, path), line.hasStandIns)));
    const folder = lines.some(({ kind }) => kind === 'listing') && this.#site.find(path);
    if (!folder) return menu;
    const unlisted = lines.flatMap(({ kind, content, hasStandIns }) =>
      kind === 'directive' && content.startsWith('-') ? pathIn(content.slice(1).trim(), hasStandIns) : [],
    );
    const listing = this.fromGemtext(await listingLinks(this.#site, folder, unlisted), path);
    return Buffer.concat([menu, Buffer.from(listing)]);
  }

  /** One link, as gemtext at `path` would have it. */
  linkTo(title: string, reference: string, path: string): string {
    return this.#link(title, reference, this.#urlOf(path));
  }

  #urlOf(path: string): GeminiUrl {
    return geminiUrl(this.#here, encodePath(utf8Bytes(path)));
  }

  /** The lines of a map, with those of the files that it includes. `outer` are the maps that include this one. */
  async #readMap(map: ServedFile, folder: string, outer: readonly ServedFile[]): Promise<MapLine[]> {
    const { text: source, hasStandIns } = await readMapSource(map);
    // A space that an editor left at the end of a line would hide a directive.
    const text = source.replace(/(?<! ) +$/gm, '');
    const parts: MapLine[][] = [];
    for (const line of parseMap(text, mapSyntaxOf(map.path) ?? 'gophermap')) {
      const written = includeOn(line);
      if (written !== null) parts.push(await this.#include(pathIn(written, hasStandIns), folder, [...outer, map]));
      else if (line.kind !== 'listing' || outer.length === 0) parts.push([{ ...line, hasStandIns }]);
    }
    return parts.flat();
  }

  async #include(written: string, folder: string, outer: readonly ServedFile[]): Promise<MapLine[]> {
    if (outer.length > MAX_INCLUDE_DEPTH || this.#includesLeft-- <= 0) return [];
    const entry = findInclude(this.#site, written, folder);
    if (!entry || outer.some(({ file }) => file.equals(entry.file))) return [];
    return (await this.#readMap(entry, folder, outer).catch(nullIfAbsent)) ?? [];
  }

  #gemtextLine(line: GemtextLine, base: GeminiUrl): string {
    switch (line.type) {
      case 'fence':
        return '';
      case 'preformatted':
        return infoLine(line.content);
      case 'heading':
        return headingLines(line.text, line.level);
      case 'list':
        return infoParagraph(line.text, '* ', '  ');
      case 'quote':
        return infoParagraph(line.text, '> ');
      case 'link':
        return this.#link(line.label ?? line.target, line.target, base);
      default:
        return infoParagraph(line.content);
    }
  }

  #link(title: string, reference: string, base: GeminiUrl): string {
    const isRelative = schemeOf(reference) === null && !reference.startsWith('//');
    const target = isRelative ? followLink(base, reference) : null;
    if (!target) return linkLine(title, resolveLink(base, reference), this.#here);
    const selector = decodePath(target.path);
    if (this.#search?.answers(selector)) {
      const item = target.query ? { type: '1', selector: `${selector}?${target.query}` } : { type: '7', selector };
      return formatMenuLine({ ...item, title, ...this.#here });
    }
    return formatMenuLine({ type: this.#itemType(selector), title, selector, ...this.#here });
  }

  #gophermapLine(line: GophermapLine, folder: string): string {
    if (line.kind === 'info' || line.kind === 'title') return infoLine(line.text);
    if (line.kind !== 'item') return '';
    const port = parsePort(line.port ?? '') ?? (line.host ? GOPHER_PORT : this.#here.port);
    if (line.host) return formatMenuLine({ ...line, host: line.host, port });
    // A session's selector is a name to log in with, and no path.
    const isSession = itemKind(line.type) === 'interactive';
    const selector = isSession ? line.selector : absoluteSelector(line.selector.trimEnd(), folder);
    // Gemtext and maps are sent as menus, whatever the line promises.
    const isMenu = mediaTypeOfFile(selector) === 'text/gemini' || mapSyntaxOf(selector);
    const type = line.type === '0' && isMenu ? this.#itemType(selector) : line.type;
    return formatMenuLine({ type, title: line.title, selector, host: this.#here.host, port });
  }

  #itemType(selector: string): string {
    const entry = this.#site.find(selector);
    if (entry) return itemTypeOf(entry);
    const mediaType = mediaTypeOfFile(selector) ?? 'text/gemini';
    return mediaType === 'text/gemini' || mapSyntaxOf(selector) ? '1' : itemTypeOfMedia(mediaType);
  }
}

function pathIn(written: string, hasStandIns: boolean): string {
  return decodePath(encodePath(encodeMapText(written, hasStandIns).toString('latin1')));
}

/** A map may include only text that a visitor could ask for anyway. */
export function findInclude(site: PublishedFolder, written: string, folder: string): ServedFile | null {
  const path = includedPath(written, folder);
  const entry = path === null ? null : site.find(path);
  return entry?.stats.isFile() && isHeldWhole(entry) && mediaTypeOf(entry).startsWith('text/') ? entry : null;
}
