/** Gopher has one kind of error line for everything, so only its words tell a busy server from a missing file. */
export function soundsTemporary(errorText: string): boolean {
  // Many servers quote the selector, which may hold any of these words.
  const ownWords = errorText
    .split(/\s+/)
    .filter((word) => !/[/]|\.\w/.test(word))
    .join(' ');
  if (/not found|no such|(does not|doesn't) exist/i.test(ownWords)) return false;
  return /slow down|too many|try again|temporar|\bbusy\b|overload|rate.?limit|timed? ?out/i.test(ownWords);
}
