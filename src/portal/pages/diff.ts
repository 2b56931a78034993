import { shorten } from '../../formats/clean-text.js';
import type { Hunk } from '../../formats/line-diff.js';
import { counted, formatCount } from '../../formats/quantities.js';
import type { Capture } from '../../library/archive/capture.js';
import type { Diff } from '../../library/archive/diff.js';
import { formatMoment, parseMoment } from '../../library/archive/moment.js';
import type { LibraryView } from '../../library/view.js';
import { actions, aside, type Block, type Link, type PortalPage, pageAbout, text } from '../document.js';
import { type Route, urlIn } from '../routes.js';
import { timeWriter } from './words.js';

const MAX_LINES = 3000;
const MAX_LINE_LENGTH = 10_000;

/** `/diff` is the last change, `/diff/TO` the one that made that version, and `/diff/FROM/TO` any two. */
export function diffPage(view: LibraryView, route: Route): PortalPage {
  const [to, from] = (route.segments ?? []).map(parseMoment).reverse();
  const diff = view.diff(urlIn(route), { from, to });
  const version = ({ url, capturedAt }: Capture, label: string): Link => ({
    to: { route: 'cached', segments: [formatMoment(capturedAt)], argument: url },
    label,
  });
  const history: Link = { to: { route: 'history', argument: diff.url }, label: 'History' };
  const timeOf = timeWriter([diff.to, diff.from]);
  return pageAbout(diff.to.url, `Changes to ${diff.url}`, 'What changed', [
    text(`From ${timeOf(diff.from.capturedAt)} to ${timeOf(diff.to.capturedAt)}.`),
    actions(version(diff.from, 'Before'), version(diff.to, 'After'), history),
    ...changesOf(diff),
  ]);
}

function changesOf({ binary, hunks, coarse, from, to }: Diff): Block[] {
  if (binary)
    return [text(`These versions are not text. They ${from.digest === to.digest ? 'are the same' : 'differ'}.`)];
  if (hunks.length === 0) return [text('These versions have the same lines.')];
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (change: string): number => lines.filter((line) => line.change === change).length;
  const remarks = [
    `${counted(count('added'), 'line')} added, ${formatCount(count('removed'))} removed.`,
    coarse && 'The versions are too different to be matched line by line.',
    lines.length > MAX_LINES && `The first ${counted(MAX_LINES, 'line')} are shown.`,
  ];
  return [aside(remarks.filter(Boolean).join(' ')), { kind: 'diff', hunks: firstLinesOf(hunks) }];
}

function firstLinesOf(hunks: readonly Hunk[]): Hunk[] {
  let room = MAX_LINES;
  return hunks.flatMap((hunk) => {
    const lines = hunk.lines.slice(0, room).map((line) => ({ ...line, text: shorten(line.text, MAX_LINE_LENGTH) }));
    room -= lines.length;
    return lines.length > 0 ? { ...hunk, lines } : [];
  });
}
