import { pageNameOf } from './site.js';

export const FEED_FORMATS = ['atom', 'rss', 'gemtext', 'menu', 'twtxt'] as const;
export type FeedFormat = (typeof FEED_FORMATS)[number];

/** `writings` may be a log, a `list` leads to other pages, and a `page` seldom does. */
export type NameKind = 'log' | 'writings' | 'list' | 'page';

const anyOf = (words: string, after = '(?![a-z])'): RegExp =>
  new RegExp(`(?<![a-z])(?:${words.replaceAll(' ', '|')})${after}`, 'i');
const LOG_WORDS =
  '[a-z]{0,12}(?<!cata|dia|ana|pro|epi)logs? posts journal diary di[aá]rio tagebuch dagboek блог дневник 日記 日记 ブログ 博客';
const ENDS_AS_LOG = anyOf(`${LOG_WORDS} news`, '$');
const NAMES: readonly (readonly [NameKind, RegExp])[] = [
  ['log', anyOf(`${LOG_WORDS} post twtxt atom rss feed gemfeed`)],
  [
    'writings',
    anyOf(
      'news articles writings? notes updates entries essays thoughts musings archives? billets actualités artikel ' +
        'beiträge archiv notizen artículos artigos not[ií]cias entradas ar(?:ch|qu)iv[oi]o? articoli notizie ' +
        'статьи новости архив заметки 記事 文章',
    ),
  ],
  [
    'list',
    anyOf(
      String.raw`index contents site\s?map all older (?:page|seite|p[aá]gina)\s\d+ inhalt übersicht alle ältere ` +
        'sommaire tous [ií]ndice todos tutti содержание оглавление 目次 一覧 目录',
    ),
  ],
  ['page', anyOf('about contacts? faq licen[cs]e kontakt impressum propos acerca contacto contatti контакты')],
];

/** A field that is missing or cannot be read is null: a bad entry loses a field, never the feed. */
export interface FeedEntry {
  readonly title: string | null;
  readonly url: string | null;
  /** Milliseconds since 1970. */
  readonly updated: number | null;
  /** Atom's `id` or RSS's `guid`. */
  readonly id?: string;
}

export interface Feed {
  readonly format: FeedFormat;
  readonly title: string | null;
  /** In the order of the source. */
  readonly entries: readonly FeedEntry[];
  /** It is a server's listing of a folder, and most of its dates are only when the files last changed. */
  readonly isListing?: true;
  /** It may be an article or any folder, so it is a feed only to someone who asks for its posts. */
  readonly isUnsure?: true;
}

/** Keeps the newest of the entries that share a URL and are alike in `detail`. */
export function withoutRepeats(entries: readonly FeedEntry[], detail: (entry: FeedEntry) => unknown): FeedEntry[] {
  const kept = new Map<FeedEntry | string, FeedEntry>();
  for (const entry of entries) {
    const name = entry.url === null ? entry : `${detail(entry)} ${entry.url}`;
    const other = kept.get(name);
    if (!other || newestFirst(entry, other) < 0) kept.set(name, entry);
  }
  return [...kept.values()];
}

/** Sorts undated entries last. */
export function newestFirst(a: Pick<FeedEntry, 'updated'>, b: Pick<FeedEntry, 'updated'>): number {
  return (b.updated ?? -Number.MAX_VALUE) - (a.updated ?? -Number.MAX_VALUE);
}

/** What a link's label or a file's name promises, by its words. Only the page itself can say that it is a log. */
export function kindByName(words: string): NameKind | null {
  return NAMES.find(([, pattern]) => pattern.test(words))?.[0] ?? null;
}

/** Whether the name leaves little doubt, as `/gemlog/`, `/flightlog.gmi` and `/2026/` do. */
export function isNamedAsLog(path: string): boolean {
  const name = pageNameOf(path).replace(/\.[a-z]+$/, '');
  return ENDS_AS_LOG.test(name) || /^20\d\d$/.test(name);
}

/** The feed that a file's name promises: Atom or RSS, or twtxt. */
export function feedByName(path: string): 'xml' | 'twtxt' | null {
  if (/(^|\/)twtxt\.txt$/i.test(path)) return 'twtxt';
  return /(^|\/)(atom|rss|feed)\.xml$|\.(atom|rss)$/i.test(path) ? 'xml' : null;
}

/** False for the files that lie among a log's posts and are none: pictures, archives, feeds and robots.txt. */
export function mayBePost(path: string): boolean {
  return !/\.(png|jpe?g|gif|webp|svg|avif|ico|zip|gz|xz|xml)$|(^|\/)robots\.txt$/i.test(path) && !feedByName(path);
}

/** By the name of a text's first element, so that other markup need not be parsed. */
export function xmlFormatOf(text: string): 'atom' | 'rss' | null {
  if (!/^\s*</.test(text)) return null;
  for (const [, name] of text.matchAll(/<!--.*?(?:-->|$)|<(?:\w{1,20}:)?(\w+)/gs)) {
    if (name) return name === 'feed' ? 'atom' : name === 'rss' || name === 'RDF' ? 'rss' : null;
  }
  return null;
}
