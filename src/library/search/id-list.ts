/** Page ids in rising order. A Set of half a million would take longer to build than to use. */
export type IdList = Int32Array;

export const NO_IDS: IdList = new Int32Array();

/** The index of the first id from `start` on that is not below `wanted`. It is quickest when that is near. */
export function seek(ids: IdList, wanted: number, start = 0): number {
  let low = start;
  let step = 1;
  for (; low + step <= ids.length && (ids[low + step - 1] as number) < wanted; step *= 2) low += step;
  for (let high = Math.min(low + step - 1, ids.length); low < high; ) {
    const middle = (low + high) >>> 1;
    if ((ids[middle] as number) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function includes(ids: IdList, wanted: number): boolean {
  return ids[seek(ids, wanted)] === wanted;
}

/** Finds ids in a list. It is quickest when each is a little above the last. */
export class Finder {
  readonly #ids: IdList;
  #at = 0;

  constructor(ids: IdList) {
    this.#ids = ids;
  }

  /** Or -1. */
  indexOf(id: number): number {
    const ids = this.#ids;
    let at = this.#at;
    if (at < ids.length && ids[at] === id) return this.#at++;
    if (at > 0 && (ids[at - 1] as number) >= id) at = 0;
    if (at < ids.length && (ids[at] as number) < id) at = seek(ids, id, at + 1);
    const isFound = at < ids.length && ids[at] === id;
    this.#at = isFound ? at + 1 : at;
    return isFound ? at : -1;
  }
}

/** The index in `a` of each id that `b` has too. */
export function sharedIndexes(a: IdList, b: IdList): Int32Array {
  const most = Math.min(a.length, b.length);
  const indexes = new Int32Array(most);
  const leaps = a.length + b.length > most * 16;
  let count = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const x = a[i] as number;
    const y = b[j] as number;
    if (leaps && x < y) i = seek(a, y, i + 1);
    else if (leaps && y < x) j = seek(b, x, j + 1);
    else {
      // Which list is ahead is a matter of chance, and a branch on it would take most of the time.
      indexes[count] = i;
      count += +(x === y);
      i += +(x <= y);
      j += +(y <= x);
    }
  }
  return indexes.subarray(0, count);
}

/** There must be at least one list. */
export function intersection(lists: readonly IdList[]): IdList {
  return lists
    .toSorted((a, b) => a.length - b.length)
    .reduce((shared, next) => {
      const ids = sharedIndexes(shared, next);
      for (let index = 0; index < ids.length; index++) ids[index] = shared[ids[index] as number] as number;
      return ids;
    });
}

export function union(lists: readonly IdList[]): IdList {
  return lists.toSorted((a, b) => a.length - b.length).reduce(merged, NO_IDS);
}

export function without(ids: IdList, unwanted: IdList): IdList {
  let next = 0;
  const isWanted = (id: number): boolean => {
    next = seek(unwanted, id, next);
    return unwanted[next] !== id;
  };
  return unwanted.length === 0 ? ids : where(ids, isWanted);
}

/** As `filter`, which is many times slower on a typed array. */
export function where(ids: IdList, isKept: (id: number, index: number) => boolean): IdList {
  const kept = new Int32Array(ids.length);
  let count = 0;
  for (let index = 0; index < ids.length; index++) {
    if (isKept(ids[index] as number, index)) kept[count++] = ids[index] as number;
  }
  return kept.subarray(0, count);
}

/** Reads what SQL's group_concat wrote. One text crosses from SQLite in a tenth of the time that rows take. */
export function numbersIn(text: string | null | undefined): number[] {
  return JSON.parse(`[${text ?? ''}]`) as number[];
}

function merged(a: IdList, b: IdList): IdList {
  if (a.length === 0) return b;
  const all = new Int32Array(a.length + b.length);
  let [from, count] = [0, 0];
  for (let index = 0; index < a.length; index++) {
    const id = a[index] as number;
    while (from < b.length && (b[from] as number) < id) all[count++] = b[from++] as number;
    if (b[from] === id) from++;
    all[count++] = id;
  }
  all.set(b.subarray(from), count);
  return all.subarray(0, count + b.length - from);
}
