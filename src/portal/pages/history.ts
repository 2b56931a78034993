import { PorchlightError } from '../../errors/error.js';
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { counted, formatBytes } from '../../formats/quantities.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Capture } from '../../library/archive/capture.js';
import { fullHistory } from '../../library/archive/history.js';
import { formatMoment, parseMoment } from '../../library/archive/moment.js';
import type { LibraryView } from '../../library/view.js';
import { actions, type Block, type Link, type PortalPage, pageAbout, type TimelineEntry, text } from '../document.js';
import { type Route, urlIn } from '../routes.js';
import { listPage, partOf } from './paging.js';
import { timeWriter } from './words.js';

const CAPTURES_A_PAGE = 100;

export function historyPage(view: LibraryView, route: Route): PortalPage {
  const url = urlIn(route);
  const captures = capturesOf(view, url);
  const versions = view.archive.historyOf(url, { followRedirects: true }).filter(isVersion);
  const timeOf = timeWriter(captures);

  function momentOf(capture: Capture): TimelineEntry {
    const segments = [formatMoment(capture.capturedAt)];
    const links: (Link | false)[] = [
      { to: { route: 'cached', segments, argument: capture.url }, label: 'Read this version' },
      capture.id !== versions.at(-1)?.id && {
        to: { route: 'diff', segments, argument: url.href },
        label: 'What changed',
      },
      versions.length > 2 && { to: { route: 'compare', segments, argument: url.href }, label: 'Compare with another' },
    ];
    const [when, until] = [timeOf(capture.capturedAt), timeOf(capture.lastSeenAt)];
    const what = describe(capture, url) + (until === when ? '' : `, and still on ${until}`);
    const offered = isVersion(capture) ? links.filter((link) => link !== false) : [];
    return { kind: capture.kind, when, what, actions: offered };
  }

  const { found, tally, links } = listPage(route, { size: CAPTURES_A_PAGE }, (window) => partOf(captures, window));
  return pageAbout(url.href, `History of ${url.href}`, 'History', [
    ...tally(`${counted(captures.length, 'capture')}, newest first`),
    { kind: 'timeline', moments: found.items.map(momentOf) },
    links,
  ]);
}

/** `/compare/TIME/PAGE` is the second step in picking any two versions. It needs no form, so it works on every protocol. */
export function comparePage(view: LibraryView, route: Route): PortalPage {
  const url = urlIn(route);
  const versions = capturesOf(view, url).filter(isVersion);
  const [time] = route.segments ?? [];
  const at = time ? parseMoment(time) : Number.MAX_SAFE_INTEGER;
  const chosen = versions.find(({ capturedAt }) => capturedAt <= at) ?? versions.at(-1);
  if (!chosen) throw new PorchlightError('NO_COPY');
  const others = versions.filter((version) => version !== chosen);
  if (others.length === 0) throw new PorchlightError('NOTHING_TO_COMPARE');
  const timeOf = timeWriter(versions);

  const choiceOf = (other: Capture): Block => {
    const segments = [chosen.capturedAt, other.capturedAt].sort((a, b) => a - b).map(formatMoment);
    const label = `${timeOf(other.capturedAt)} (${describe(other, url)})`;
    return { kind: 'link', to: { route: 'diff', segments, argument: url.href }, label };
  };
  const paged = { ...route, segments: time ? route.segments : [formatMoment(chosen.capturedAt)] };
  const { found, tally, links } = listPage(paged, { size: CAPTURES_A_PAGE, segment: 1 }, (window) =>
    partOf(others, window),
  );
  return pageAbout(url.href, `Versions of ${url.href}`, 'Compare two versions', [
    text(`Choose the version to compare with that of ${timeOf(chosen.capturedAt)}.`),
    ...tally(counted(others.length, 'other version')),
    ...found.items.map(choiceOf),
    links,
    actions({ to: { route: 'history', argument: url.href }, label: 'History' }),
  ]);
}

function capturesOf({ archive }: LibraryView, url: SiteUrl): Capture[] {
  archive.check(url);
  const captures = fullHistory(archive, url);
  if (captures.length === 0) throw new PorchlightError('NO_COPY');
  return captures;
}

function isVersion({ kind }: Capture): boolean {
  return kind === 'content';
}

function describe({ url, kind, meta, size, imported }: Capture, asked: SiteUrl): string {
  const words = {
    content: () => formatBytes(size),
    redirect: () => `Redirected to ${shorten(resolveLink(parseUrl(url), cleanLine(meta)), 200)}`,
    missing: () => 'Not found',
  };
  return `${words[kind]()}${url === asked.href ? '' : `, at ${shorten(url, 200)}`}${imported ? ' (imported)' : ''}`;
}
