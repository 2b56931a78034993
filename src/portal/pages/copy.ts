import { itemTypeOfMedia } from '../../formats/file-types.js';
import { itemKind } from '../../formats/gopher-types.js';
import { essenceOf } from '../../formats/media-type.js';
import { formatBytes } from '../../formats/quantities.js';
import { sniffMediaType } from '../../formats/sniff.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Copy } from '../../library/archive/copies.js';
import { formatMoment, parseMoment } from '../../library/archive/moment.js';
import { isCut } from '../../page/reply.js';
import { actions, address, type Block, heading, notice, type PortalPage, type RawFile, text } from '../document.js';
import { copiedBlocks, type Relink } from './copied-blocks.js';
import { type Reading, urlIn } from './reading.js';
import { minuteOf } from './words.js';

/** `/cached/TIME`, or without a time the latest. */
export function copyPage(reading: Reading): PortalPage {
  const copy = copyFor(reading);
  const { page, capture } = copy;
  const argument = page.url.href;
  const original = { route: 'raw', segments: [formatMoment(capture.capturedAt)], argument } as const;
  const top = [
    heading('Cached copy', 1),
    address(argument),
    notice(remarksOn(copy, reading).join(' ')),
    actions(
      { to: { route: 'history', argument }, label: 'History' },
      { to: { route: 'backlinks', argument }, label: 'Backlinks' },
    ),
  ];
  const title = `Copy of ${argument}`;
  if (page.kind === 'binary') {
    const mediaType = page.mediaType ? essenceOf(page.mediaType) : 'application/octet-stream';
    const label = `Get the file (${mediaType}, ${formatBytes(capture.size)})`;
    return { title, blocks: [...top, actions({ to: original, label, itemType: itemTypeOfMedia(mediaType) })] };
  }
  const shown = copiedBlocks(page, relinker(reading, page.url));
  const body: Block = { kind: 'copy', blocks: shown.blocks, lang: languageOf(copy) };
  const rest = [text('The page goes on.'), actions({ to: original, label: 'All of it, as text', itemType: '0' })];
  return { title, blocks: [...top, body, ...(shown.isCut ? rest : [])] };
}

/** `/raw/TIME`. Text of every type is sent as plain text, so that none of it acts as a page of the portal's. */
export function rawCopy(reading: Reading): RawFile {
  const { page, reply } = copyFor(reading);
  if (page.kind === 'binary')
    return { mediaType: sniffMediaType(reply.body) ?? 'application/octet-stream', body: reply.body };
  const body =
    page.kind === 'menu' ? page.items.map(({ title, url }) => `${title}\t${url}`.trimEnd()).join('\n') : page.text;
  return { mediaType: 'text/plain', body };
}

function copyFor({ view, place }: Reading): Copy {
  const [time] = place.segments ?? [];
  return view.archive.copyOf(urlIn(place), { at: time ? parseMoment(time) : undefined, nearest: true });
}

function remarksOn({ capture, reply, missingSince, redirectedFrom }: Copy, { place }: Reading): string[] {
  const [captured, lastSeen] = [minuteOf(capture.capturedAt), minuteOf(capture.lastSeenAt)];
  const [time] = place.segments ?? [];
  return [
    `This is a copy from ${captured}${lastSeen === captured ? '' : `, unchanged on ${lastSeen}`}.`,
    time && capture.capturedAt > parseMoment(time) && 'There is none as old as the time that was asked for.',
    redirectedFrom && `${redirectedFrom.href} led here.`,
    missingSince === null
      ? 'The live page may differ.'
      : `The page had left this address by ${minuteOf(missingSince)}.`,
    isCut(reply) && 'Only its start was kept.',
    capture.imported && 'It was imported from another archive.',
  ].filter((remark) => typeof remark === 'string');
}

/** Links lead to the same moment in the archive. Those to another site lead to the live page if it has no copy. */
function relinker({ view, place }: Reading, from: SiteUrl): Relink {
  return (link) => {
    const url = tryParseUrl(link);
    if (!url || (url.scheme === 'gopher' && (url.type === '7' || itemKind(url.type) === 'interactive'))) return link;
    if (originOf(url) !== originOf(from) && view.archive.historyOf(url).length === 0) return link;
    return { route: 'cached', segments: place.segments, argument: url.href };
  };
}

function languageOf({ page }: Copy): string | null {
  return (page.kind !== 'menu' && page.mediaType?.lang?.split(',')[0]) || null;
}
