import { diffArrays } from 'diff';

export interface DiffLine {
  readonly change: 'same' | 'removed' | 'added';
  readonly text: string;
}

/** Lines count from 1. As in a unified diff, a side with no lines starts at the line before it. */
export interface Hunk {
  readonly oldStart: number;
  readonly oldLines: number;
  readonly newStart: number;
  readonly newLines: number;
  readonly lines: readonly DiffLine[];
}

export interface LineDiff {
  readonly hunks: readonly Hunk[];
  /** The texts were too different to align quickly, so all between their common ends is shown as replaced. */
  readonly coarse: boolean;
}

const CONTEXT = 3;
/** Aligning costs the square of the number of edits, or more where lines repeat. */
const EFFORT = { maxEditLength: 2000, timeout: 1000 };

export function diffLines(before: readonly string[], after: readonly string[]): LineDiff {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [oldMiddle, newMiddle] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const pairs = align(oldMiddle, newMiddle);

  const lines: DiffLine[] = [];
  const add = (change: DiffLine['change'], texts: readonly string[], from: number, to: number): void => {
    for (let index = from; index < to; index++) lines.push({ change, text: texts[index] ?? '' });
  };
  const skipped = Math.max(0, head - CONTEXT);
  add('same', before, skipped, head);
  let [oldAt, newAt] = [0, 0];
  for (const [oldIndex, newIndex] of [...(pairs ?? []), [oldMiddle.length, newMiddle.length] as const]) {
    add('removed', oldMiddle, oldAt, oldIndex);
    add('added', newMiddle, newAt, newIndex);
    add('same', oldMiddle, oldIndex, Math.min(oldIndex + 1, oldMiddle.length));
    [oldAt, newAt] = [oldIndex + 1, newIndex + 1];
  }
  add('same', before, before.length - tail, before.length - Math.max(0, tail - CONTEXT));
  return { hunks: hunksOf(lines, skipped), coarse: pairs === null };
}

export function hunkHeader({ oldStart, oldLines, newStart, newLines }: Hunk): string {
  return `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`;
}

export function markedLine({ change, text }: DiffLine): string {
  return { same: ' ', removed: '-', added: '+' }[change] + text;
}

/** The positions of the lines that both texts keep, or null if finding them would take too long. */
function align(before: readonly string[], after: readonly string[]): (readonly [number, number])[] | null {
  // A line that only one side has can match nothing. Without those, even a whole rewrite takes few edits.
  const shared = (own: readonly string[], other: ReadonlySet<string>): { text: string; index: number }[] =>
    own.flatMap((text, index) => (other.has(text) ? { text, index } : []));
  const [olds, news] = [shared(before, new Set(after)), shared(after, new Set(before))];
  const changes = diffArrays(olds, news, { ...EFFORT, comparator: (one, other) => one.text === other.text });
  if (!changes) return null;

  const pairs: [number, number][] = [];
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of changes) {
    for (let step = 0; !added && !removed && step < count; step++) {
      pairs.push([olds[oldAt + step]?.index ?? 0, news[newAt + step]?.index ?? 0]);
    }
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  return pairs;
}

function hunksOf(lines: readonly DiffLine[], skipped: number): Hunk[] {
  const spans: { from: number; to: number }[] = [];
  lines.forEach(({ change }, index) => {
    if (change === 'same') return;
    const last = spans.at(-1);
    if (last && index - CONTEXT <= last.to) last.to = index + CONTEXT + 1;
    else spans.push({ from: Math.max(0, index - CONTEXT), to: index + CONTEXT + 1 });
  });

  let [oldAt, newAt, done] = [skipped, skipped, 0];
  return spans.map(({ from, to }) => {
    const shown = lines.slice(from, to);
    const without = (left: DiffLine['change']): number => shown.filter(({ change }) => change !== left).length;
    const [oldLines, newLines] = [without('added'), without('removed')];
    const [oldBefore, newBefore] = [oldAt + from - done, newAt + from - done];
    [oldAt, newAt, done] = [oldBefore + oldLines, newBefore + newLines, to];
    const [oldStart, newStart] = [oldBefore + Math.sign(oldLines), newBefore + Math.sign(newLines)];
    return { oldStart, oldLines, newStart, newLines, lines: shown };
  });
}
