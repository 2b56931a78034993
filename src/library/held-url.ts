import { isFrontPage, siteUrlAt } from '../formats/site.js';
import { parseUrl, type SiteUrl, tryParseUrl, withDefaultScheme } from '../formats/url.js';
import type { LibraryView } from './view.js';

/**
 * The URL that someone means by what they typed. An address with no scheme is taken as Gemini, unless the library holds
 * it only on Gopher. A page counts before its site, since many hosts serve both.
 */
export function heldUrlOf({ archive, index }: LibraryView, typed: string): SiteUrl {
  const whole = tryParseUrl(typed);
  if (whole) return whole;
  const text = withDefaultScheme(typed);
  const usual = parseUrl(text);
  const readings = [usual, ...gopherReadings(text.replace(/^gemini/, 'gopher'), usual.path)];
  const hasSite = (url: SiteUrl): boolean => index.site(url) !== null;
  const hasPage = (url: SiteUrl): boolean => archive.historyOf(url).length > 0 || (isFrontPage(url) && hasSite(url));
  return readings.find(hasPage) ?? readings.find(hasSite) ?? usual;
}

/** People often leave out the item type, and write `example.org/~ash/` for `example.org/1/~ash/`. */
function gopherReadings(text: string, path: string): SiteUrl[] {
  const url = tryParseUrl(text);
  if (!url) return [];
  const hasType = /^\/(\d|[a-z]\/|$)/i.test(path);
  return hasType ? [url] : [siteUrlAt(url, path, '1'), siteUrlAt(url, path, '0'), url];
}
