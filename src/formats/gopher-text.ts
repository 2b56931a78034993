import { replaceEvery, withLineFeeds } from './clean-text.js';

/**
 * Undoes Gopher's framing of a text file. Many servers frame nothing, so doubled dots are undone only where the
 * closing dot shows that this one does.
 */
export function unframeText(text: string): { text: string; terminated: boolean } {
  const unix = withLineFeeds(text);
  const closingDot = /(?:^|\n)(\.\n?)$/.exec(unix.slice(-4))?.[1];
  if (!closingDot) return { text: unix, terminated: false };
  return { text: replaceEvery(unix.slice(0, -closingDot.length), /(?<![^\n])\.\./g, '.'), terminated: true };
}
