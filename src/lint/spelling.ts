/** The word that `written` is one typing mistake away from, if it is none of them. */
export function misspelt(written: string, words: readonly string[]): string | null {
  if (words.includes(written) || written.length > 30) return null;
  const letters = written.replace(/[-_ ]/g, '');
  return words.find((word) => isOneEditApart(letters, word.replace('-', ''))) ?? null;
}

/** One letter added, dropped or changed, or two swapped. */
export function isOneEditApart(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const [restA, restB] = [a.slice(at), b.slice(at)];
  const isSwap = restA[0] === restB[1] && restA[1] === restB[0] && restA.slice(2) === restB.slice(2);
  return isSwap || restA.slice(1) === restB.slice(1) || restA.slice(1) === restB || restA === restB.slice(1);
}
