import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { linksOf } from '../../page/links.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import { HIDDEN_FROM, type Judge } from '../policy.js';
import { addressOf, type FetchFacts, imageEntry, labelOf, nameOf, typeByName } from './entries.js';
import type { EntryLink, IndexEntryRow } from './entry-row.js';
import { textOf } from './page-text.js';
import { digestOf, siteOf, tagsOf } from './tags.js';
import { termsOf } from './terms.js';
import { weightsOf } from './weights.js';

const MAX_LINKS = 5000;
/** Later words are found, but not shown in a snippet. */
const MAX_SNIPPET_SOURCE = 100_000;

type Readable = TextPage | MenuPage;

/** Changes whenever the page's entry would. */
export function checksumOf(page: Readable): number {
  return digestOf(page.kind === 'menu' ? JSON.stringify(page.items) : JSON.stringify(page.mediaType) + page.text);
}

/** With all its links and images, and hidden from nobody until it is `judged`. */
export function crawledEntry(page: Readable, fetchedAt: number): IndexEntryRow {
  const standing = { fetchedAt, bars: 0 };
  const { url, kind: type } = page;
  const { title: named, headings, lines, feed } = textOf(page);
  const address = addressOf(url);
  const lang = page.kind === 'menu' ? null : page.mediaType.lang;
  const text = lines.join('\n');
  const label = labelOf(named ?? lines.find((line) => /\p{L}{2}/u.test(line)) ?? '');
  const [title, body] = [termsOf(named ?? label), termsOf(text)];
  const tags = tagsOf(url, feed ? [type, 'feed'] : [type], lang);
  const fields = { body: body.join(' '), title: title.join(' '), tags: tags.join(' ') };
  const allWords = named ? `${fields.title} ${fields.body}`.trim() : fields.body;
  return {
    ...address,
    type,
    title: label || nameOf(url),
    lang,
    feed,
    ...standing,
    text: text.slice(0, MAX_SNIPPET_SOURCE),
    fingerprint: digestOf(allWords || url.href),
    fields,
    // A first line is only a guess at a title, and counts as a heading.
    grades: weightsOf(
      named ? { title, headings: termsOf(headings.join('\n')), body } : { title: [], headings: title, body },
    ),
    ...linksAndImages(page, { ...standing, site: address.site, lang }),
  };
}

/** Leaves out the links and images that may not be in search. An image is also hidden from whoever its page is. */
export function judged(entry: IndexEntryRow, judge: Judge): IndexEntryRow {
  const hiddenFrom = (url: string): number => judge.verdictOn(url).hiddenFrom;
  const isAllowed = ({ bars }: { bars: number }): boolean => !(bars & HIDDEN_FROM.search);
  const bars = hiddenFrom(entry.url);
  const links = entry.links?.map((link) => ({ ...link, bars: hiddenFrom(link.target) })).filter(isAllowed);
  const images = entry.images?.map((image) => ({ ...image, bars: hiddenFrom(image.url) | bars })).filter(isAllowed);
  return { ...entry, bars, links, images };
}

function linksAndImages(
  page: Readable,
  from: FetchFacts & Pick<IndexEntryRow, 'site' | 'lang'>,
): Pick<IndexEntryRow, 'links' | 'images'> {
  const [links, images]: [EntryLink[], IndexEntryRow[]] = [[], []];
  for (const { url, text } of targetsOf(page)) {
    const isToOtherSite = siteOf(url) !== from.site;
    links.push({ target: url.href, text, isToOtherSite, bars: 0 });
    // Another site's images are not this one's to offer.
    if (!isToOtherSite && typeByName(url) === 'image') {
      images.push(imageEntry(url, text, from.lang, { fetchedAt: from.fetchedAt, bars: 0 }));
    }
  }
  return { links, images };
}

/** Each Gemini or Gopher URL that the page links to, with the first text that it gives it. */
function targetsOf(page: Readable): Iterable<{ url: SiteUrl; text: string | null }> {
  const targets = new Map<string, { url: SiteUrl; text: string | null }>();
  for (const link of linksOf(page)) {
    const url = tryParseUrl(link.url);
    if (!url || url.href === page.url.href || targets.get(url.href)?.text) continue;
    targets.set(url.href, { url, text: labelOf(link.text ?? '') || null });
    if (targets.size === MAX_LINKS) break;
  }
  return targets.values();
}
