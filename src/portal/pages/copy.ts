import { PorchlightError } from '../../errors/error.js';
import { cleanLine } from '../../formats/clean-text.js';
import { itemTypeOfMedia } from '../../formats/file-types.js';
import { essenceOf } from '../../formats/media-type.js';
import { decodeToText } from '../../formats/percent.js';
import { formatBytes } from '../../formats/quantities.js';
import { sniffMediaType } from '../../formats/sniff.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Copy } from '../../library/archive/copies.js';
import { formatMoment, parseMoment } from '../../library/archive/moment.js';
import type { LibraryView } from '../../library/view.js';
import { isCut } from '../../page/reply.js';
import { titleOfPage } from '../../page/text/page-text.js';
import {
  actions,
  aside,
  type Block,
  type Link,
  liveAddress,
  notice,
  type PortalPage,
  pageAbout,
  type RawFile,
  text,
} from '../document.js';
import { type Route, urlIn } from '../routes.js';
import { copiedBlocks } from './copied-blocks.js';
import { timeWriter } from './words.js';

const MAX_NAME_LENGTH = 100;

/** `/cached/TIME`, or without a time the latest. */
export function copyPage(view: LibraryView, route: Route): PortalPage {
  const copy = copyFor(view, route);
  const { page, capture } = copy;
  const argument = page.url.href;
  const original: Route = { route: 'raw', segments: [formatMoment(capture.capturedAt), fileNameOf(copy)], argument };
  const { remarks, hasNewer } = standingOf(view, route, copy);
  const newest: Link[] = hasNewer ? [{ to: { route: 'cached', argument }, label: 'Newest copy' }] : [];
  const site: Link[] = view.index.site(page.url) ? [{ to: { route: 'site', argument }, label: 'This site' }] : [];
  const top = [
    notice(remarks.join(' ')),
    actions(
      ...newest,
      ...site,
      { to: { route: 'history', argument: urlIn(route).href }, label: 'History' },
      { to: { route: 'backlinks', argument }, label: 'Backlinks' },
    ),
  ];
  if (page.kind === 'binary') {
    const mediaType = page.mediaType ? essenceOf(page.mediaType) : 'application/octet-stream';
    const label = `Get ${fileNameOf(copy)} (${mediaType}, ${formatBytes(capture.size)})`;
    const download = actions({ to: original, label, itemType: itemTypeOfMedia(mediaType) });
    return pageAbout(argument, `Copy of ${argument}`, 'Cached copy', [...top, download]);
  }
  // A copy's links lead to the same moment in the archive.
  const shown = copiedBlocks(page, (link) => copyRouteOf(view, link, route.segments?.[0]) ?? link);
  const blocks: Block[] = [
    ...top,
    { kind: 'copy', blocks: shown.blocks, lang: languageOf(copy) },
    ...(shown.isCut ? [text('The page goes on.')] : []),
    actions({ to: original, label: shown.isCut ? 'All of it, as text' : 'As a text file', itemType: '0' }),
    aside("These are the author's words, not the portal's. If you liked them, visit the real site:"),
    liveAddress(argument),
  ];
  return pageAbout(argument, `Copy of ${titleOfPage(page) ?? argument}`, 'Cached copy', blocks);
}

/** `/raw/TIME/NAME`. Text of every type is sent as plain text, so that none of it acts as a page of the portal's. */
export function rawCopy(view: LibraryView, route: Route): RawFile {
  const copy = copyFor(view, route);
  const { page, reply } = copy;
  const fileName = fileNameOf(copy);
  if (page.kind === 'binary') {
    return { mediaType: sniffMediaType(reply.body) ?? 'application/octet-stream', body: reply.body, fileName };
  }
  const body =
    page.kind === 'menu' ? page.items.map(({ title, url }) => `${title}\t${url}`.trimEnd()).join('\n') : page.text;
  return { mediaType: 'text/plain', body, fileName };
}

/** Where this visitor can read a copy of a URL, if anywhere. */
export function copyRouteOf({ archive }: LibraryView, link: string, time?: string): Route | undefined {
  const url = tryParseUrl(link);
  try {
    if (!url) return undefined;
    archive.locate(url, { at: time ? parseMoment(time) : undefined, nearest: true });
    return { route: 'cached', segments: time ? [time] : [], argument: url.href };
  } catch (error) {
    if (error instanceof PorchlightError && ['absent', 'robots', 'operator'].includes(error.kind)) return undefined;
    throw error;
  }
}

function copyFor({ archive }: LibraryView, route: Route): Copy {
  const [time] = route.segments ?? [];
  return archive.copyOf(urlIn(route), { at: time ? parseMoment(time) : undefined, nearest: true });
}

/** When the copy was made, and what has become of the page since. */
function standingOf({ archive }: LibraryView, route: Route, copy: Copy): { remarks: string[]; hasNewer: boolean } {
  const { capture, page, reply, redirectedFrom } = copy;
  const history = archive.historyOf(page.url, { followRedirects: true });
  const [latest = capture] = history;
  const timeOf = timeWriter(history);
  const [captured, lastSeen] = [timeOf(capture.capturedAt), timeOf(capture.lastSeenAt)];
  const newest = history.find(({ kind }) => kind === 'content') ?? capture;
  const [time] = route.segments ?? [];
  const hasNewer = newest.id !== capture.id;
  const remarks = [
    `This is a copy from ${captured}${lastSeen === captured ? '' : `, unchanged on ${lastSeen}`}.`,
    time && capture.capturedAt > parseMoment(time) && 'There is none as old as the time that was asked for.',
    redirectedFrom && `${redirectedFrom.href} led here.`,
    hasNewer && `There is a newer copy, from ${timeOf(newest.capturedAt)}.`,
    latest.kind === 'missing' && `The page has gone: it had left this address by ${timeOf(latest.capturedAt)}.`,
    latest.kind === 'redirect' && `The page has moved: it had left this address by ${timeOf(latest.capturedAt)}.`,
    latest.id === capture.id && 'The live page may differ.',
    isCut(reply) && 'Only its start was kept.',
    capture.imported && 'It was imported from another archive.',
  ];
  return { remarks: remarks.filter((remark) => typeof remark === 'string'), hasNewer };
}

/** It also ends the download's path, which is where Gemini and Gopher clients take a name from. */
function fileNameOf({ page }: Copy): string {
  const name = lastSegmentOf(page.url);
  if (name) return name.length > MAX_NAME_LENGTH ? Array.from(name).slice(-MAX_NAME_LENGTH).join('') : name;
  return { gemtext: 'index.gmi', text: 'index.txt', menu: 'menu.txt', binary: 'index' }[page.kind];
}

function lastSegmentOf({ path }: SiteUrl): string {
  const segment = decodeToText(path).split(/[/\\]/).at(-1) ?? '';
  return cleanLine(segment)
    .replaceAll('?', '_')
    .replace(/^[.\s]+/, '')
    .trimEnd();
}

function languageOf({ page }: Copy): string | null {
  return (page.kind !== 'menu' && page.mediaType?.lang?.split(',')[0]) || null;
}
