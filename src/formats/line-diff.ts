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

/** Lines of the old text, and the lines of the new text that stand in their place. */
interface Edit {
  readonly oldFrom: number;
  readonly oldTo: number;
  readonly newFrom: number;
  readonly newTo: number;
}

const CONTEXT = 3;
/** Aligning costs the square of the number of edits. */
const MAX_EDITS = 1000;
/** Where lines repeat, each edit can also cost a pass over the text. */
const SPARE_COMPARISONS = 2_000_000;

/** A line can be a single byte, so only a line that is shown gets an object, and a run of equal lines shares one. */
export function diffLines(before: readonly string[], after: readonly string[]): LineDiff {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const middle = { oldFrom: head, oldTo: before.length - tail, newFrom: head, newTo: after.length - tail };
  const edits = align(before.slice(head, middle.oldTo), after.slice(head, middle.newTo), head);
  return { hunks: hunksOf(before, after, edits ?? [middle]), coarse: edits === null };
}

export function hunkHeader({ oldStart, oldLines, newStart, newLines }: Hunk): string {
  return `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`;
}

export function markedLine({ change, text }: DiffLine): string {
  return { same: ' ', removed: '-', added: '+' }[change] + text;
}

/** The fewest edits between two stretches that begin at line `start`, or null if finding them would take too long. */
function align(before: readonly string[], after: readonly string[], start: number): Edit[] | null {
  // A line that only one side has can match nothing. Without those, even a whole rewrite takes few edits.
  const olds = positionsOf(new Set(after), before);
  const news = positionsOf(new Set(before), after);
  let comparisonsLeft = SPARE_COMPARISONS + olds.length;
  // The library only indexes and slices what it is given, which a typed array can do in half the room.
  const changes = diffArrays(olds as unknown as number[], news as unknown as number[], {
    maxEditLength: MAX_EDITS,
    comparator: (oldLine, newLine) => comparisonsLeft-- > 0 && before[oldLine] === after[newLine],
  });
  if (!changes || comparisonsLeft < 0) return null;

  const edits: Edit[] = [];
  let [oldNext, newNext] = [start, start];
  const keep = (oldLine: number, newLine: number): void => {
    if (oldLine > oldNext || newLine > newNext)
      edits.push({ oldFrom: oldNext, oldTo: oldLine, newFrom: newNext, newTo: newLine });
    oldNext = oldLine + 1;
    newNext = newLine + 1;
  };
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of changes) {
    for (let step = 0; !added && !removed && step < count; step++)
      keep(start + (olds[oldAt + step] ?? 0), start + (news[newAt + step] ?? 0));
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  keep(start + before.length, start + after.length);
  return edits;
}

function positionsOf(wanted: ReadonlySet<string>, lines: readonly string[]): Uint32Array {
  const positions = new Uint32Array(lines.length);
  let count = 0;
  for (const [index, line] of lines.entries()) if (wanted.has(line)) positions[count++] = index;
  return positions.subarray(0, count);
}

/** Edits whose context would touch share a hunk. */
function hunksOf(before: readonly string[], after: readonly string[], edits: readonly Edit[]): Hunk[] {
  const hunks: Hunk[] = [];
  let first = 0;
  for (const [index, { oldTo }] of edits.entries()) {
    if ((edits[index + 1]?.oldFrom ?? Infinity) - oldTo <= 2 * CONTEXT) continue;
    hunks.push(hunkOf(before, after, edits.slice(first, index + 1)));
    first = index + 1;
  }
  return hunks;
}

function hunkOf(before: readonly string[], after: readonly string[], edits: readonly Edit[]): Hunk {
  const { oldFrom = 0, newFrom = 0 } = edits[0] ?? {};
  const { oldTo = 0, newTo = 0 } = edits.at(-1) ?? {};
  const [lead, trail] = [Math.min(CONTEXT, oldFrom), Math.min(CONTEXT, before.length - oldTo)];
  const [oldLines, newLines] = [lead + oldTo - oldFrom + trail, lead + newTo - newFrom + trail];

  const lines = new Array<DiffLine>(edits.reduce((sum, edit) => sum + edit.newTo - edit.newFrom, oldLines));
  let count = 0;
  const add = (change: DiffLine['change'], texts: readonly string[], from: number, to: number): void => {
    let line: DiffLine | undefined;
    for (let index = from; index < to; index++) {
      const text = texts[index] ?? '';
      if (line?.text !== text) line = { change, text };
      lines[count++] = line;
    }
  };
  let shown = oldFrom - lead;
  for (const edit of edits) {
    add('same', before, shown, edit.oldFrom);
    add('removed', before, edit.oldFrom, edit.oldTo);
    add('added', after, edit.newFrom, edit.newTo);
    shown = edit.oldTo;
  }
  add('same', before, oldTo, oldTo + trail);
  const [oldStart, newStart] = [oldFrom - lead + Math.sign(oldLines), newFrom - lead + Math.sign(newLines)];
  return { oldStart, oldLines, newStart, newLines, lines };
}
