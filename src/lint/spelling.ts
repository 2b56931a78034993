import editDistance from 'damerau-levenshtein';

/** The word that `written` is one typing mistake away from, if it is none of them. */
export function misspelt(written: string, words: readonly string[]): string | null {
  if (words.includes(written) || written.length > 30) return null;
  const letters = written.replace(/[-_ ]/g, '');
  return words.find((word) => isOneEditApart(letters, word.replace('-', ''))) ?? null;
}

/** One letter added, dropped or changed, or two swapped. */
export function isOneEditApart(a: string, b: string): boolean {
  // Paths can be long, and the distance takes time for every pair of letters.
  return Math.abs(a.length - b.length) <= 1 && editDistance(a, b).steps <= 1;
}
