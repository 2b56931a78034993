/** Page ids in rising order, as FTS5 gives them. A Set of half a million would take longer to build than to use. */
export type IdList = readonly number[];

export function includes(ids: IdList, wanted: number): boolean {
  let low = 0;
  for (let high = ids.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((ids[middle] as number) < wanted) low = middle + 1;
    else high = middle;
  }
  return ids[low] === wanted;
}
