/** Where a hit starts and ends in a snippet, in UTF-16 units. */
export type Hit = [start: number, end: number];

export interface SnippetPart {
  readonly text: string;
  readonly isHit: boolean;
}

/** Cuts a snippet at its hits, for each face to mark them in its own way. */
export function splitAtHits(snippet: string, hits: readonly (readonly number[])[]): SnippetPart[] {
  const cuts = [0, ...hits.flat(), snippet.length];
  const parts = cuts.slice(1).map((end, index) => ({ text: snippet.slice(cuts[index], end), isHit: index % 2 === 1 }));
  return parts.filter(({ text }) => text !== '');
}
