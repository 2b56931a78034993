import { entriesOf, type PageEntryLink, type ReadablePage } from './entries.js';

const GUESTBOOK = /guest[ _-]?book|g(ä|ae|%C3%A4)stebuch|livre d.or\b|libro de visitas/i;
const MAY_HAVE_ONE = new RegExp(`mailto:|misfin:|${GUESTBOOK.source}`, 'i');
const MAX_WAYS = 5;
const MAX_URL_CHARS = 300;

const known = new WeakMap<ReadablePage, string[]>();

/** The mail, Misfin and guestbook links anywhere in a page. */
export function waysToSayHello(page: ReadablePage): string[] {
  const ways = known.get(page) ?? search(page);
  known.set(page, ways);
  return [...ways];
}

function search(page: ReadablePage): string[] {
  if (page.kind !== 'menu' && !MAY_HAVE_ONE.test(page.text)) return [];
  const ways = new Set<string>();
  for (const entry of entriesOf(page, 0)) {
    if (page.kind !== 'menu' && !MAY_HAVE_ONE.test(entry.text)) continue;
    for (const { url } of entry.links().filter(isWayToWrite)) {
      if (ways.add(url).size === MAX_WAYS) return [...ways];
    }
  }
  return [...ways];
}

function isWayToWrite({ url, text }: PageEntryLink): boolean {
  if (url.length > MAX_URL_CHARS) return false;
  // The host is left out: every relative link on guestbook.example would count.
  return /^(mailto|misfin):./i.test(url) || GUESTBOOK.test(`${url.replace(/^\w+:\/\/[^/]*/, '')} ${text ?? ''}`);
}
