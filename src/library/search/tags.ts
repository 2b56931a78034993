import { hash } from 'node:crypto';
import { decodeToText } from '../../formats/percent.js';
import { siteFolderOf } from '../../formats/site.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { termsOf } from './terms.js';

/** Facts about a page are terms too, so that a filter is a list of pages like any other. No word has a colon, so none can pass for a tag. */
export type TagName = 'site' | 'type' | 'lang' | 'protocol' | 'is';

/** Marks a page whose words have no order. */
export const UNORDERED: string = tag('is', 'unordered');

export function tag(name: TagName, value: string | number): string {
  const text = String(value).toLowerCase();
  return `${name}:${text.replace(/[^a-z\d]/g, (mark) => (mark === '.' ? '+' : '#'))}`;
}

export function urlTags(text: string): string[] {
  return termsOf(decodeToText(text)).map((term) => `url:${term}`);
}

export function tagsOf(url: SiteUrl, types: readonly string[], lang: string | null): string[] {
  const languages = lang?.split(/, ?/).flatMap((each) => [each, each.split('-', 1)[0] ?? each]) ?? [];
  return [
    ...types.map((type) => tag('type', type)),
    ...[...new Set(languages)].map((language) => tag('lang', language)),
    tag('protocol', url.scheme),
    tag('site', siteIdOf(url)),
  ];
}

export function siteIdOf(url: SiteUrl): number {
  return hash48(originOf(url) + siteFolderOf(url));
}

/** 48 bits, which SQLite and JavaScript both hold exactly. */
export function hash48(text: string): number {
  return Number.parseInt(hash('sha256', text).slice(0, 12), 16);
}
