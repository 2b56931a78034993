/** What tokenizers take several bytes at a time, with the tokens that a byte of it costs where its letters are random. */
const CHEAP: readonly (readonly [pattern: RegExp, rate: number])[] = [
  [/\b[\da-f]{64}\b/g, 0.65], // Digests
  [/[ _]?[A-Z]?[a-z]{0,3}[aeiouy][a-z]{1,8}| [a-z]{1,3}|\d{2,}/g, 0.5], // Words and numbers
  [/"?}?[:,]{?"|":|:\/\/|([=_*#.-])\1{7,}/g, 0.5], // The punctuation of JSON and URLs, and ruled lines
  [/ ?[\u0391-\u045f\u05d0-\u05ea\u0621-\u064a]+/g, 0.56], // Greek, Cyrillic, Hebrew and Arabic
  [/ ?[\u0900-\u0e7f\u3041-\u30fc]+/g, 0.56], // The scripts of India, Thai and kana
  [/[\u4e00-\u9fff\uac00-\ud7a3]+/g, 0.8], // Chinese and Korean
];

/** The tokens in a text, erring high. A byte that is not cheap counts as one, which nothing can exceed. */
export function estimateTokens(text: string): number {
  let tokens = Buffer.byteLength(text);
  let rest = text;
  for (const [pattern, rate] of CHEAP) {
    tokens -= (1 - rate) * Buffer.byteLength(rest.match(pattern)?.join('') ?? '');
    rest = rest.replace(pattern, '\n');
  }
  return Math.ceil(tokens);
}
