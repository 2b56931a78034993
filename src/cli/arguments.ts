import { InvalidArgumentError } from 'commander';
import { parseUrl, type SiteUrl, withDefaultScheme } from '../formats/url.js';

/** A URL as a person types it: a host name with no scheme is taken as Gemini. */
export function typedUrl(text: string): SiteUrl {
  return parseUrl(withDefaultScheme(text));
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number from ${min}${max < Number.MAX_SAFE_INTEGER ? ` to ${max}` : ' up'}.`,
    );
  };
}

/** 0 lets the system choose. */
export const portNumber: (text: string) => number = wholeNumber(0, 65_535);

export function byteSize(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(?:([kmg])i?)?b?$/i.exec(text.trim()) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase()));
  if (bytes >= 1) return bytes;
  throw new InvalidArgumentError('Give a size such as 500000, 800K, 20M or 1G.');
}

/** For an option that may be given more than once. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
