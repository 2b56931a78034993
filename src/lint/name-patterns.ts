import { posix } from 'node:path';
import { groupBy } from './findings.js';
import type { Guess } from './likely-path.js';

/** A path with a few parts cut from the start of its name, or from before its extension. */
interface CutPath {
  readonly path: string;
  /** What is left, with a mark where the cut was made. */
  readonly rest: string;
  readonly removed: string;
  /** The part of `removed` that lay next to the rest. */
  readonly edge: string | undefined;
  /** The names that differ from it only in the rest, as a glob: `*.0.gmi`. */
  readonly glob: string;
}

interface Match {
  readonly written: CutPath;
  readonly meant: CutPath;
}

const MAX_PARTS_CUT = 4;
/** A rest that more files than this share, such as a year, says nothing about which is meant. */
const MAX_NAMESAKES = 5;
/** How many missing pages a pattern must explain to be named, and to be mended. */
const FEWEST = { named: 3, mended: 5 };

/**
 * Finds the slips of a template or a script, such as `276.0.gmi` for `276.gmi`: one change to the start or the end of a
 * name that turns many missing paths into real ones. Each path gets the pattern that explains the most.
 */
export function guessByPattern(
  missing: readonly string[],
  known: readonly string[],
  isLinked: (path: string) => boolean,
): Map<string, Guess> {
  const guesses = new Map<string, Guess>();
  if (missing.length < FEWEST.named) return guesses;
  const realCuts = known.flatMap(cutsOf);
  const byRest = groupBy(realCuts, ({ rest }) => rest);
  const realGlobs = new Set(realCuts.map(({ glob }) => glob));
  const matches = [...new Set(missing)].flatMap(cutsOf).flatMap((written) => matchesOf(written, byRest));
  const patterns = [...groupBy(matches, ({ written, meant }) => `${written.glob} in place of ${meant.glob}`)]
    .filter(([, explained]) => explained.length >= FEWEST.named)
    .sort(([, a], [, b]) => b.length - a.length);

  for (const [mistake, explained] of patterns) {
    // Where a file is named as the link has it, or the page meant has links already, the extra part may mean something.
    const isSlip =
      explained.length >= FEWEST.mended &&
      explained.every(({ written, meant }) => !meant.removed && !realGlobs.has(written.glob) && !isLinked(meant.path));
    for (const match of explained) {
      const { written, meant } = match;
      const better = guesses.get(written.path);
      const certainty = isSameNumber(match) ? 'certain' : isSlip ? 'unless-another-version' : 'likely';
      if (!better) guesses.set(written.path, { path: meant.path, labelPart: '', certainty, mistake });
      else if (better.certainty !== 'certain') guesses.set(written.path, { ...better, certainty: 'likely' });
    }
  }
  return guesses;
}

function matchesOf(written: CutPath, byRest: ReadonlyMap<string, readonly CutPath[]>): Match[] {
  const namesakes = byRest.get(written.rest) ?? [];
  const exact = namesakes.filter(({ removed }) => removed === '');
  // Another number is another post.
  const isRenumbered = ({ removed }: CutPath): boolean => /\d/.test(removed) && /\d/.test(written.removed);
  return (namesakes.length > MAX_NAMESAKES ? exact : namesakes)
    .filter((meant) => meant.edge !== written.edge && !isRenumbered(meant))
    .map((meant) => ({ written, meant }));
}

/** A script that counts in floating point writes 276 as 276.0. */
function isSameNumber({ written, meant }: Match): boolean {
  return meant.removed === '' && /^\.0+$/.test(written.removed) && /(^|[^\d.])\d+\0/.test(written.rest);
}

function cutsOf(path: string): CutPath[] {
  if (path.endsWith('/')) return [];
  const { dir, name, ext } = posix.parse(path);
  const parts = name.match(/\p{L}+|\d+|./gu) ?? [];
  const cuts: CutPath[] = [];
  for (let count = 0; count <= Math.min(MAX_PARTS_CUT, parts.length - 1); count++) {
    const end = parts.length - count;
    const [head, afterHead] = [parts.slice(0, count).join(''), parts.slice(count).join('')];
    const [beforeTail, tail] = [parts.slice(0, end).join(''), parts.slice(end).join('')];
    cuts.push(
      { path, rest: `${dir}/\0${afterHead}${ext}`, removed: head, edge: parts[count - 1], glob: `${head}*${ext}` },
      { path, rest: `${dir}/${beforeTail}\0${ext}`, removed: tail, edge: parts[end], glob: `*${tail}${ext}` },
    );
  }
  return cuts;
}
