// Large inputs with the structure of real ones. Damage alone seldom finds a cost that is the product of two sizes,
// such as the length of one field times the number of records that depend on it.
import { type Random, TOKENS } from './engine.js';

/** Fixed text, a field that may be made long, or records that repeat. In a record, `№` is its number. */
export type Part = string | { readonly ordinary: string } | { readonly records: readonly Structure[] };
export type Structure = readonly Part[];

export const field = (ordinary: string): Part => ({ ordinary });
/** The first kind of record is the ordinary one. */
export const many = (...records: (string | Structure)[]): Part => ({ records: records.map((each) => [each].flat()) });

export interface Recipe {
  /** Says how to write the input again by hand. */
  readonly description: string;
  ofSize(bytes: number): Buffer;
}

/** Text and how often it repeats. Records have no count: they share the room that is left. */
type Run =
  { readonly text: string; readonly count: number | 'a third' } | { readonly text: string; readonly count?: undefined };

/** Limits on a field's length are often near 1,024 or 8,192, and the worst cost lies just within them. */
const FIELD_BYTES = [250, 900, 900, 4000, 4000, 7000];
const UNITS = ['a', 'a/', 'é/', '../', '%41', '1/', 'a ', '*a'];

export function ordinaryRecipe(structure: Structure): Recipe {
  return recipeOf(
    structure.map((part) => (isRecords(part) ? { text: plainly(part.records[0]) } : once(plainly([part])))),
  );
}

export function oddRecipe(structure: Structure, random: Random): Recipe {
  const pick = <Item>(items: readonly Item[]): Item => items[random(items.length)];
  const unit = (): string => pick(random(3) === 0 ? TOKENS : UNITS);
  const fields = structure.filter((part) => typeof part !== 'string' && !isRecords(part));
  const longest = pick(fields);

  const runOf = (part: Part): Run => {
    if (isRecords(part)) {
      const fill = (each: Part): string =>
        typeof each !== 'string' && random(3) === 0 ? unit().repeat(pick([0, 1, 30, 300])) : plainly([each]);
      return { text: pick(part.records).map(fill).join('') };
    }
    if (typeof part === 'string' || (part !== longest && random(4) > 0)) return once(plainly([part]));
    const text = unit();
    return { text, count: random(6) === 0 ? 'a third' : Math.floor(pick(FIELD_BYTES) / encodeURI(text).length) };
  };
  return recipeOf(structure.map(runOf));
}

function recipeOf(runs: readonly Run[]): Recipe {
  const describe = ({ text, count }: Run): string =>
    JSON.stringify(text.replace(/(.{1,20}?)\1{9,}/gsu, (all, unit) => `(${unit}×${all.length / unit.length})`)) +
    (count === 1 ? '' : `×${count ?? 'the rest'}`);
  return {
    description: runs.map(describe).join(' '),
    ofSize(bytes) {
      const fixed = runs.map(({ text, count }) =>
        count === 'a third' ? filled(text, bytes / 3) : text.repeat(count ?? 0),
      );
      const share =
        (bytes - Buffer.byteLength(fixed.join(''))) / runs.filter(({ count }) => count === undefined).length;
      const texts = runs.map(({ text, count }, index) => (count === undefined ? filled(text, share) : fixed[index]));
      return Buffer.from(texts.join('')).subarray(0, bytes);
    },
  };
}

function filled(record: string, bytes: number): string {
  const records: string[] = [];
  for (let room = bytes; record !== ''; ) {
    const next = record.replaceAll('№', String(records.length));
    room -= Buffer.byteLength(next);
    if (room < 0) break;
    records.push(next);
  }
  return records.join('');
}

function once(text: string): Run {
  return { text, count: 1 };
}

function plainly(parts: Structure): string {
  return parts.map((part) => (typeof part === 'string' ? part : isRecords(part) ? '' : part.ordinary)).join('');
}

function isRecords(part: Part): part is { readonly records: readonly Structure[] } {
  return typeof part !== 'string' && 'records' in part;
}
