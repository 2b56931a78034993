import { itemTypeOfMedia, mediaTypeOfFile } from '../formats/file-types.js';
import { type GeminiUrl, geminiUrl } from '../formats/gemini-url.js';
import { type GemtextLine, parseGemtext } from '../formats/gemtext.js';
import { formatMenuLine } from '../formats/gopher-menu.js';
import { GOPHER_PORT } from '../formats/gopher-url.js';
import { absoluteSelector, type GophermapLine, parseGophermap } from '../formats/gophermap.js';
import { type Endpoint, parsePort } from '../formats/host.js';
import { decodeToText, encodePath, utf8Bytes } from '../formats/percent.js';
import { followLink, resolveLink, schemeOf } from '../formats/resolve-link.js';
import { headingLines, infoLine, infoParagraph, linkLine } from '../serve/menu.js';
import { isHeldWhole, mediaTypeOf } from './content.js';
import type { PublicFolder, ServedFile } from './folder.js';
import { listingLinks } from './listing.js';

/** Turns a folder's gemtext and gophermaps into the lines of menus. `here` is the server as visitors reach it. */
export class MenuWriter {
  readonly #site: PublicFolder;
  readonly #here: Endpoint;

  constructor(site: PublicFolder, { host, port }: Endpoint) {
    this.#site = site;
    this.#here = { host, port };
  }

  /** `path` is where the page is, which its relative links start from. */
  fromGemtext(text: string, path: string): string {
    const base = geminiUrl(this.#here, encodePath(utf8Bytes(path)));
    return parseGemtext(text)
      .map((line) => this.#gemtextLine(line, base))
      .join('');
  }

  async fromGophermap(text: string, folder: ServedFile): Promise<string> {
    // A space that an editor left at the end of a line would become part of its selector.
    const lines = parseGophermap(text.replace(/(?<! ) +$/gm, ''));
    const menu = lines.map((line) => this.#gophermapLine(line, folder.path)).join('');
    if (lines.at(-1)?.kind !== 'listing') return menu;
    const unlisted = lines.flatMap(({ kind, content }) =>
      kind === 'directive' && content.startsWith('-') ? content.slice(1).trim() : [],
    );
    return menu + this.fromGemtext(await listingLinks(this.#site, folder, unlisted), folder.path);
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
    const selector = decodeToText(target.path);
    return formatMenuLine({ type: this.#itemType(selector), title, selector, ...this.#here });
  }

  #gophermapLine(line: GophermapLine, folder: string): string {
    if (line.kind === 'info' || line.kind === 'title') return infoLine(line.text);
    if (line.kind !== 'item') return '';
    const port = parsePort(line.port ?? '') ?? (line.host ? GOPHER_PORT : this.#here.port);
    if (line.host) return formatMenuLine({ ...line, host: line.host, port });
    const selector = absoluteSelector(line.selector, folder);
    // Gemtext is sent as a menu, whatever the line promises.
    const type =
      line.type === '0' && mediaTypeOfFile(selector) === 'text/gemini' ? this.#itemType(selector) : line.type;
    return formatMenuLine({ type, title: line.title, selector, host: this.#here.host, port });
  }

  #itemType(selector: string): string {
    const entry = this.#site.find(selector);
    if (entry?.stats.isDirectory()) return '1';
    const mediaType = entry ? mediaTypeOf(entry) : (mediaTypeOfFile(selector) ?? 'text/gemini');
    return mediaType === 'text/gemini' && (!entry || isHeldWhole(entry)) ? '1' : itemTypeOfMedia(mediaType);
  }
}
