import { hunkHeader, markedLine } from '../../formats/line-diff.js';
import { dayOf } from '../../formats/time.js';
import type { Block, Link, ListEntry, ListedPost, Span } from '../document.js';
import { asksForInput, promptFor } from '../routes.js';

/** What gemtext and menus can show. */
export type SimpleLine =
  | Extract<Block, { kind: 'heading' | 'preformatted' | 'link' }>
  | { readonly kind: 'text' | 'quote' | 'item'; readonly text: string };

const GAP: SimpleLine = { kind: 'text', text: '' };
const link = (each: Link): SimpleLine => ({ ...each, kind: 'link' });
const text = (words: string): SimpleLine => ({ kind: 'text', text: words });

/** Lays blocks out as lines, with a blank one between them. */
export function simplify(blocks: readonly Block[]): SimpleLine[] {
  return spaced(blocks.map(linesOf));
}

function linesOf(block: Block): SimpleLine[] {
  switch (block.kind) {
    case 'aside':
    case 'notice':
      return [text(block.text)];
    case 'text':
    case 'quote':
      return [{ kind: block.kind, text: block.text }];
    case 'list':
      return block.items.map((item) => ({ kind: 'item', text: item }));
    case 'plain-text':
      return [{ kind: 'preformatted', alt: '', lines: block.lines }];
    case 'link':
      return [link({ ...block, label: block.leavesArchive ? `${block.label} [live]` : block.label })];
    case 'address':
    case 'live-address':
      return [link({ to: block.url, label: block.url })];
    case 'actions':
      return block.links.map(link);
    case 'tally':
      return [text(block.text), ...block.links.map(link)];
    case 'cards':
      return block.cards.map(({ to, label, about }) => link({ to, label: `${label}: ${about}` }));
    case 'form': {
      const name = block.route.route === 'search-in' ? 'Search this site' : block.button;
      const label = asksForInput(block.route) ? name : `${name} again`;
      return [link({ to: promptFor(block.route), label })];
    }
    case 'entries':
      return spaced(block.entries.map(entryLines));
    case 'posts':
      return block.posts.map(postLine);
    case 'table':
      return [{ kind: 'preformatted', alt: 'table', lines: aligned([block.head, ...block.rows]) }];
    case 'timeline':
      return spaced(block.moments.map(({ when, what, actions }) => [text(`${when}: ${what}`), ...actions.map(link)]));
    case 'diff': {
      const lines = block.hunks.flatMap((hunk) => [hunkHeader(hunk), ...hunk.lines.map(markedLine)]);
      return [{ kind: 'preformatted', alt: 'diff', lines }];
    }
    case 'copy':
      return [text('─'.repeat(40)), GAP, ...block.blocks.flatMap(linesOf)];
    default:
      return [block];
  }
}

function entryLines(entry: ListEntry): SimpleLine[] {
  const { url, title, copy, badge, excerpt, missing, remark, details, facts = [], actions = [] } = entry;
  return [
    link({ to: url, label: badge ? `[${badge}] ${title}` : title }),
    ...(excerpt?.length ? [{ kind: 'quote', text: excerpt.map(marked).join('') } as const] : []),
    ...(missing?.length ? [text(`Missing: ${missing.join(', ')}`)] : []),
    ...(remark ? [text(remark)] : []),
    text([url, ...facts].join(' · ')),
    ...(details ? [text(`${details.summary}:`), ...linesOf({ kind: 'list', items: details.items })] : []),
    ...(copy ? [link({ to: copy, label: 'Cached copy' })] : []),
    ...actions.map(link),
  ];
}

/** A link whose label begins with a date is what Gemini clients subscribe to. */
function postLine({ url, title, published, site }: ListedPost): SimpleLine {
  return link({ to: url, label: `${dayOf(published)} ${site ? `${site.label}: ` : ''}${title}` });
}

/** Neither format has emphasis. */
function marked({ text: words, isHit }: Span): string {
  return isHit ? `*${words}*` : words;
}

function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const padded = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return padded.map((cells) => cells.join('  ').trimEnd());
}

function spaced(groups: readonly SimpleLine[][]): SimpleLine[] {
  return groups.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? [GAP, ...lines] : lines));
}
