import { applyPatch, diffArrays } from 'diff';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { diffLines, hunkHeader, markedLine } from '../../../src/formats/line-diff.js';

const asText = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
const changed = ({ hunks }) => hunks.flatMap(({ lines }) => lines).filter(({ change }) => change !== 'same').length;

it('gives the shortest patch that turns one text into the other, with the right line numbers', () => {
  const lines = fc.array(fc.constantFrom(...'aaaaaabcdefgh'), { maxLength: 60, size: 'max' });
  const edited = lines.chain((before) =>
    fc.tuple(fc.constant(before), fc.oneof(lines, fc.subarray(before, { minLength: Math.max(0, before.length - 3) }))),
  );
  const property = fc.property(edited, fc.boolean(), (pair, isReversed) => {
    const [before, after] = isReversed ? [pair[1], pair[0]] : pair;
    const diff = diffLines(before, after);
    const patch = diff.hunks.flatMap((hunk) => [hunkHeader(hunk), ...hunk.lines.map(markedLine)]);
    if (patch.length > 0) expect(applyPatch(asText(before), asText(['--- a', '+++ b', ...patch]))).toBe(asText(after));
    for (const { oldStart, oldLines, newStart, newLines, lines: shown } of diff.hunks) {
      const side = (left: string) => shown.filter(({ change }) => change !== left).map(({ text }) => text);
      expect(side('added')).toEqual(before.slice(oldStart - 1, oldStart - 1 + oldLines));
      expect(side('removed')).toEqual(after.slice(newStart - 1, newStart - 1 + newLines));
    }
    const edits = diffArrays(before, after).filter(({ added, removed }) => added || removed);
    expect(changed(diff)).toBe(edits.reduce((sum, { count }) => sum + count, 0));
  });
  fc.assert(property, { seed: 6, numRuns: 400 });
});

it('aligns two huge texts that share no line', () => {
  const text = (word: string) => Array.from({ length: 100_000 }, (_, line) => `${word} ${line}`);
  const diff = diffLines(text('old'), text('new'));
  expect([diff.coarse, diff.hunks.map(hunkHeader)]).toEqual([false, ['@@ -1,100000 +1,100000 @@']]);
});

it('gives up aligning a huge text with its reverse, and says so', () => {
  const lines = Array.from({ length: 50_000 }, (_, line) => String(line));
  const diff = diffLines(['top', ...lines], ['top', ...lines.toReversed()]);
  expect([diff.coarse, changed(diff)]).toEqual([true, 100_000]);
});

it('aligns a thousand edits among repeated lines, and no more', () => {
  const text = (blanks: number) => Array.from({ length: 2000 }, (_, n) => (n < blanks ? [`${n}`, ''] : `${n}`)).flat();
  const diffs = [1001, 1002].map((blanks) => diffLines([...text(1), '', 'old'], [...text(blanks), '', 'new']));
  expect(diffs.map(({ coarse }) => coarse)).toEqual([false, true]);
});
