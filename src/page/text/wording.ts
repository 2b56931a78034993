// Tells a line's words from what is drawn round them, and a name from a word that could be on any page.

/** What rules, boxes and drawings are made of. Brackets, quotes and the marks that end a sentence are not here. */
const STROKE = String.raw`-=_~*#+|/\\<>^:;.,'\x60¦•·°–—\u2190-\u21ff\u2500-\u25ff\u2800-\u28ff`;
const STROKES = new RegExp(`^[${STROKE}]$|^[${STROKE}()[\\]{}"!@%&$]{2,}$`);
const RULE = /([^\p{L}\p{N}\s.])\1{2,}|\.{4,}/gu;
const MAY_HAVE_RULE = /([^a-zA-Z\d ])\1\1/;
const PLAIN_WORD = /([a-z])(?!\1)([a-z])(?!\1|\2)[a-z]/;
const MAX_DRAWING_ALPHABET = 7;
const MAX_DRAWING_WIDTH = 200;

const GENERIC =
  /^(?:(?:the|my|our) )?(?:index|home(?: ?page)?|start ?(?:page|seite)|(?:main|front|first|this|next|previous|parent)(?: (?:page|menu|post|entry|folder|directory))?|root|default|untitled|menu|(?:table of )?contents|intro(?:duction)?|overview|welcome|hello|hi|read ?me|page(?: \d+)?|post|link|file|text|source|top|up|back|prev|older|newer|more|(?:read|see) (?:more|on|it)|continue(?: reading)?|(?:click )?here|this|permalink|download|view|no description(?: available)?)$/i;
const WAY_BACK =
  /^(?:(?:go |head )?back|return|go|zurück|retour|volver)(?: (?:up|home|(?:to|zu[rm]?|à|au|al?) .{1,40}))?$/i;

/** The words of a line, single-spaced, without rules or a drawing beside them. Empty if it has none. */
export function wordsOn(line: string): string {
  // Most lines hold a plain word and no rule, and Unicode classes are slow.
  if (!PLAIN_WORD.test(line) && (!/[\p{L}\p{N}]/u.test(line) || isDrawnInLetters(line))) return '';
  const text = (MAY_HAVE_RULE.test(line) ? line.replace(RULE, ' ') : line).replace(/\s{2,}|\t/g, ' ').trim();
  const isWord = (part: string): boolean => !STROKES.test(part);
  if (isWord(text.split(' ', 1)[0] ?? '') && isWord(text.slice(text.lastIndexOf(' ') + 1))) return text;
  const parts = text.split(' ');
  return parts.slice(parts.findIndex(isWord), parts.findLastIndex(isWord) + 1).join(' ');
}

/** "Home", "Read more" or "Back to the gemlog": it says nothing of the page that it is on or leads to. */
export function isGeneric(text: string): boolean {
  const words = text
    .slice(0, 80)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
  return GENERIC.test(words) || WAY_BACK.test(words);
}

/** A banner fills its strokes with the same few characters, and spells no word. */
function isDrawnInLetters(line: string): boolean {
  if (line.length > MAX_DRAWING_WIDTH || !/([A-Za-z8])\1/.test(line)) return false;
  const characters = line.match(/[\p{L}\p{N}]/gu) ?? [];
  const alphabet = new Set(characters).size;
  return characters.length >= 5 && alphabet <= MAX_DRAWING_ALPHABET && characters.length >= 2.5 * alphabet;
}
