import { hash } from 'node:crypto';
import { decodeToText } from '../../formats/percent.js';
import { userFolderOf } from '../../formats/robots-match.js';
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
    tag('site', siteOf(url)),
  ];
}

/** Each user's folder on a shared host is a site of its own. */
export function siteOf(url: SiteUrl): number {
  return digestOf(originOf(url) + (userFolderOf(url) ?? '/'));
}

/** Whether it is the first page of a host, or of a user's folder. */
export function isFrontPage(url: SiteUrl): boolean {
  const folder = url.path.replace(/\/index\.(gmi|gemini|gph)$/, '').replace(/\/?$/, '/');
  return url.query === null && (url.scheme === 'gemini' || url.type === '1') && folder === (userFolderOf(url) ?? '/');
}

/** 48 bits, which SQLite and JavaScript both hold exactly. */
export function digestOf(text: string): number {
  return Number.parseInt(hash('sha256', text).slice(0, 12), 16);
}
