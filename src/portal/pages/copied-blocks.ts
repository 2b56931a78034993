import { shorten, splitLines } from '../../formats/clean-text.js';
import { type GemtextLine, parseGemtext } from '../../formats/gemtext.js';
import { resolveLink } from '../../formats/resolve-link.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import type { Block, PageLinkTarget } from '../document.js';

/** Says where a link of the copy leads, given its absolute URL. */
export type Relink = (url: string) => PageLinkTarget['to'];

const MAX_LINES = 10_000;
const MAX_CHARACTERS = 1_000_000;

/** A stored page as blocks. `isCut` says that it was too long to show whole. */
export function copiedBlocks(page: TextPage | MenuPage, relink: Relink): { blocks: Block[]; isCut: boolean } {
  if (page.kind === 'menu') {
    const blocks = page.items
      .slice(0, MAX_LINES)
      .map(({ title, url }): Block => (url ? { kind: 'link', to: relink(url), label: title || url } : fixed(title)));
    return { blocks: joinRuns(blocks), isCut: page.items.length > MAX_LINES };
  }
  const lines = splitLines(shorten(page.text, MAX_CHARACTERS));
  const isCut = lines.length > MAX_LINES || page.text.length > MAX_CHARACTERS;
  const shown = lines.slice(0, MAX_LINES);
  if (page.kind === 'text') return { blocks: [{ kind: 'preformatted', lines: shown, alt: '' }], isCut };
  const toLink = (target: string): PageLinkTarget['to'] => relink(resolveLink(page.url, target));
  return { blocks: joinRuns(parseGemtext(shown.join('\n')).flatMap((line) => blockOf(line, toLink))), isCut };
}

function blockOf(line: GemtextLine, toLink: Relink): Block | [] {
  switch (line.type) {
    case 'fence':
      return line.opens ? { kind: 'preformatted', lines: [], alt: line.alt } : [];
    case 'preformatted':
      return fixed(line.content);
    case 'heading':
      return { kind: 'heading', level: line.level, text: line.text };
    case 'list':
      return { kind: 'list', items: [line.text] };
    case 'quote':
      return { kind: 'quote', text: line.text };
    case 'link':
      return { kind: 'link', to: toLink(line.target), label: line.label ?? line.target };
    default:
      return { kind: 'text', text: line.content };
  }
}

function fixed(line: string): Block {
  return { kind: 'preformatted', lines: [line], alt: '' };
}

/** Neighbouring list items become one list, and preformatted lines one block. */
function joinRuns(blocks: readonly Block[]): Block[] {
  const joined: Block[] = [];
  let run: string[] = [];
  for (const block of blocks) {
    const parts = block.kind === 'list' ? block.items : block.kind === 'preformatted' ? block.lines : null;
    if (parts?.length && joined.at(-1)?.kind === block.kind) {
      run.push(...parts);
      continue;
    }
    run = [...(parts ?? [])];
    if (block.kind === 'list') joined.push({ ...block, items: run });
    else joined.push(block.kind === 'preformatted' ? { ...block, lines: run } : block);
  }
  return joined;
}
