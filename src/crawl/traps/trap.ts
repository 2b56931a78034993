import { LRUCache } from 'lru-cache';
import type { Page } from '../../page/page.js';

export interface Trap {
  readonly shape: 'repeating' | 'growing' | 'counter' | 'calendar' | 'tokens' | 'same-body' | 'redirects';
  /** A page that is part of it. */
  readonly url: string;
  /** Where that page leads on to. */
  readonly example: string;
}

/** A page that was read, with its links within the site. */
export interface VisitedPage {
  readonly href: string;
  readonly from: string | null;
  readonly page: Page;
  readonly links: readonly string[];
  /** Those that lead elsewhere, and that no earlier page had. */
  readonly newLinks: readonly string[];
}

/** Asks for a URL that nothing links to. Null unless content or a redirect comes back. Its links are evidence, and are never queued. */
export type Probe = (href: string) => Promise<VisitedPage | null>;

/** Knows one family of traps, on one site. A shape only raises suspicion: a probe settles it. */
export interface Detector {
  /** `wasLinked` is false where the walk began, and where a redirect led. */
  watch(visited: VisitedPage, wasLinked: boolean): Promise<Trap | null>;
  /** Whether a link lies in a trap that it has found. */
  covers(href: string, from: string): boolean;
}

/** Some servers count by themselves, whatever the URL says. Asked again, they hand out yet another member. */
export async function makesUpMembers(
  probe: Probe,
  { href, newLinks }: VisitedPage,
  isMember: (link: string) => boolean,
): Promise<boolean> {
  const again = newLinks.some(isMember) ? await probe(href) : null;
  return again?.newLinks.some((link) => isMember(link) && !newLinks.includes(link)) ?? false;
}

/** Keeps the latest entries. With `max` it would allocate room for all of them at once, for every site. */
export function recent<Value extends {}>(count: number): LRUCache<string, Value> {
  return new LRUCache<string, Value>({ maxSize: count, sizeCalculation: () => 1 });
}

/** The origin of a URL, and all that follows it. On Gopher the item type counts as origin. */
export function splitHref(href: string): [origin: string, rest: string] {
  const end = href.indexOf('/', 'gemini://'.length) + (href.startsWith('gopher') ? 2 : 0);
  return [href.slice(0, end), href.slice(end)];
}

/** What a page of links says, without their targets. */
export function wordsOf(page: Page): string {
  if (page.kind === 'menu') return page.menu.titles;
  return page.kind === 'gemtext' ? page.text.replace(/^=>[ \t]*\S*/gm, '') : '';
}
