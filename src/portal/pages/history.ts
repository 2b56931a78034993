import { PorchlightError } from '../../errors/error.js';
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { counted, formatBytes } from '../../formats/quantities.js';
import type { Capture } from '../../library/archive/capture.js';
import { formatMoment } from '../../library/archive/moment.js';
import {
  address,
  aside,
  type Block,
  heading,
  type PageLinkTarget,
  type PortalPage,
  type TimelineEntry,
} from '../document.js';
import { pageLinks, pageSuffix, windowOf } from './paging.js';
import { type Reading, urlIn } from './reading.js';
import { minuteOf } from './words.js';

const CAPTURES_A_PAGE = 100;

export function historyPage({ view, place }: Reading): PortalPage {
  const url = urlIn(place);
  view.archive.check(url);
  const captures = view.archive.historyOf(url);
  if (captures.length === 0) throw new PorchlightError('NO_COPY');
  const firstVersion = captures.findLast(({ kind }) => kind === 'content');
  const { offset, limit } = windowOf(place, CAPTURES_A_PAGE);
  const moments = captures.slice(offset, offset + limit).map((each) => momentOf(each, each !== firstVersion));
  const blocks: Block[] = [
    heading('History', 1),
    address(url.href),
    aside(`${counted(captures.length, 'capture')}, newest first${pageSuffix(place)}`),
    { kind: 'timeline', moments },
    pageLinks(place, offset + limit < captures.length),
  ];
  return { title: `History of ${url.href}`, blocks };
}

function momentOf(capture: Capture, hasForerunner: boolean): TimelineEntry {
  const { kind, url, capturedAt, lastSeenAt } = capture;
  const linkTo = (route: 'cached' | 'diff', label: string): PageLinkTarget => ({
    to: { route, segments: [formatMoment(capturedAt)], argument: url },
    label,
  });
  const [when, until] = [minuteOf(capturedAt), minuteOf(lastSeenAt)];
  const what = describe(capture) + (until === when ? '' : `, and still on ${until}`);
  const changes = hasForerunner ? [linkTo('diff', 'What changed')] : [];
  return { kind, when, what, actions: kind === 'content' ? [linkTo('cached', 'Read this version'), ...changes] : [] };
}

function describe({ kind, meta, size, imported }: Capture): string {
  const words = {
    content: formatBytes(size),
    redirect: `Redirected to ${shorten(cleanLine(meta), 200)}`,
    missing: 'Not found',
  };
  return words[kind] + (imported ? ' (imported)' : '');
}
