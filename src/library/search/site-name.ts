import { type IdList, intersection, NO_IDS, without } from './id-list.js';
import { isEnglishWord } from './languages.js';
import type { Matcher } from './matcher.js';
import { tag } from './tags.js';
import { termsOf } from './terms.js';

const MIN_TITLES = 3;
const TITLES_SAMPLED = 12;
/** What sets a site's name off from the rest of a title. */
const SEPARATOR = /\s[-–—|/·•~»]+\s|:+\s/;

/**
 * The front page of a site whose other pages give the keywords as its name. Several titles and half of its pages must
 * have them. "Pears" may be only what a site is about, so plain English words must also stand apart in those titles.
 */
export function frontPagesNamedBy(matcher: Matcher, words: readonly string[], withWordsInTitle: IdList): IdList {
  const { store } = matcher;
  const titled = intersection([matcher.matches(), withWordsInTitle]);
  if (titled.length < MIN_TITLES) return NO_IDS;
  const step = Math.ceil(titled.length / TITLES_SAMPLED);
  const sample = Array.from(titled).filter((_, index) => index % step === 0);
  const sites = store.identities(sample).map(({ site }) => site);
  const site = sites.find((each) => sites.filter((other) => other === each).length >= MIN_TITLES);
  if (site === undefined) return NO_IDS;

  const pages = without(store.listOf(tag('site', site)).ids, store.listOf(tag('type', 'image')).ids);
  if (intersection([pages, matcher.matches()]).length < (pages.length - 1) / 2) return NO_IDS;
  const name = termsOf(words.join(' ')).join();
  const isSetApart = (title: string): boolean =>
    title.split(SEPARATOR).some((part) => termsOf(part.replace(/^the /i, '')).join() === name);
  const titles = store.titlesOf(sample.filter((_, index) => sites[index] === site));
  const isName = titles.filter(isSetApart).length >= MIN_TITLES || !words.every(isEnglishWord);
  return isName ? store.frontPagesOf(site) : NO_IDS;
}
