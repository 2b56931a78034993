import { shorten, splitLines } from '../../formats/clean-text.js';
import { type Feed, newestFirst, xmlFormatOf } from '../../formats/feed.js';
import { type GemtextLine, parseGemtext } from '../../formats/gemtext.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { dayOf } from '../../formats/time.js';
import { feedOf } from '../../page/feed.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import { type Block, heading } from '../document.js';
import type { Route } from '../routes.js';

/** Gives the archive's copy of what a link leads to, or else its absolute URL again. */
export type Relink = (url: string) => Route | string;

type MakeLink = (target: string, label: string) => Block;

const MAX_LINES = 10_000;
const MAX_CHARACTERS = 1_000_000;

/** A stored page as blocks. `isCut` says that it was too long to show whole. */
export function copiedBlocks(page: TextPage | MenuPage, relink: Relink): { blocks: Block[]; isCut: boolean } {
  const link: MakeLink = (url, label) => {
    const to = relink(url);
    return { kind: 'link', to, label, leavesArchive: typeof to === 'string' };
  };
  if (page.kind === 'menu') {
    const blocks = page.menu
      .first(MAX_LINES)
      .map(({ title, url }): Block => (url ? link(url, title || url) : { kind: 'plain-text', lines: [title] }));
    return { blocks: joinRuns(blocks), isCut: page.menu.length > MAX_LINES };
  }
  const feed = page.text.length <= MAX_CHARACTERS && xmlFormatOf(page.text) ? feedOf(page) : null;
  if (feed) return { blocks: feedBlocks(feed, link), isCut: feed.entries.length > MAX_LINES };
  const lines = splitLines(shorten(page.text, MAX_CHARACTERS));
  const isCut = lines.length > MAX_LINES || page.text.length > MAX_CHARACTERS;
  const shown = lines.slice(0, MAX_LINES);
  if (page.kind === 'text') return { blocks: [{ kind: 'plain-text', lines: shown }], isCut };
  const toLink: MakeLink = (target, label) => link(resolveLink(page.url, target), label);
  return { blocks: joinRuns(parseGemtext(shown.join('\n')).flatMap((line) => blockOf(line, toLink))), isCut };
}

function feedBlocks({ title, entries }: Feed, link: MakeLink): Block[] {
  const posts = entries
    .toSorted(newestFirst)
    .slice(0, MAX_LINES)
    .map(({ url, title: name, updated }): Block => {
      const label = `${updated === null ? '' : `${dayOf(updated)} `}${name ?? url ?? 'Untitled'}`;
      return url ? link(url, label) : { kind: 'text', text: label };
    });
  return [heading(title ?? 'Feed', 1), ...posts];
}

function blockOf(line: GemtextLine, toLink: MakeLink): Block | [] {
  switch (line.type) {
    case 'fence':
      return line.opens ? { kind: 'preformatted', lines: [], alt: line.alt } : [];
    case 'preformatted':
      return { kind: 'preformatted', lines: [line.content], alt: '' };
    case 'heading':
      return { kind: 'heading', level: line.level, text: line.text };
    case 'list':
      return { kind: 'list', items: [line.text] };
    case 'quote':
      return { kind: 'quote', text: line.text };
    case 'link':
      return toLink(line.target, line.label ?? line.target);
    default:
      return { kind: 'text', text: line.content };
  }
}

/** Neighbouring list items become one list, and lines of one kind one block. */
function joinRuns(blocks: readonly Block[]): Block[] {
  const joined: Block[] = [];
  let run: string[] = [];
  for (const block of blocks) {
    const parts = block.kind === 'list' ? block.items : 'lines' in block ? block.lines : null;
    if (parts?.length && joined.at(-1)?.kind === block.kind) {
      run.push(...parts);
      continue;
    }
    run = [...(parts ?? [])];
    if (block.kind === 'list') joined.push({ ...block, items: run });
    else joined.push('lines' in block ? { ...block, lines: run } : block);
  }
  return joined;
}
