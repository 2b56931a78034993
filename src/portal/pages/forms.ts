import { actions, aside, type Block, form, type Link, type PortalPage, text, titled } from '../document.js';
import type { Route, RouteName } from '../routes.js';

const sample = (...lines: string[]): Block => ({ kind: 'preformatted', alt: 'Example', lines });

const QUERY_SYNTAX: Block = {
  kind: 'table',
  head: ['Type', 'To find'],
  rows: [
    ['quince jelly', 'pages with both words, then with one'],
    ['"quince jelly"', 'the phrase'],
    ['quince OR medlar', 'either word'],
    ['quince -jelly', 'one word without the other'],
    ['quince NOT jelly', 'the same'],
    ['site:example.org', 'pages of one site'],
    ['site:example.org/log', 'pages in one folder'],
    ['intitle:quince', 'a word in the title'],
    ['inurl:recipes', 'a word in the address'],
    ['type:image', 'gemtext, text, menu, image or feed'],
    ['lang:de', 'pages in a language'],
    ['protocol:gopher', 'Gemini or Gopher alone'],
    ['after:2026-03', 'posts from a day, month or year on'],
    ['after:7d', 'posts of the last week'],
    ['before:2020', 'older posts'],
    ['sort:newest', 'the newest posts first'],
  ],
};

export const TIPS: PortalPage = titled('Search tips', [
  text('Type a few words, or a whole question. The best pages come first, and each says which words it lacks.'),
  QUERY_SYNTAX,
  form({ route: 'search' }, 'Search'),
]);
export const TIPS_LINK: Link = { to: { route: 'tips' }, label: 'Search tips' };

export const HOW_TO_WELCOME: Block = sample('User-agent: porchlight', 'Disallow:');
export const HOW_TO_LEAVE: Block = sample('User-agent: indexer', 'User-agent: archiver', 'Disallow: /');
export const HOW_TO_INVITE: Block = sample('User-agent: porchlight-lint', 'Disallow:');

const FORMS: Partial<Record<RouteName, readonly [title: string, button: string, ...help: Block[]]>> = {
  search: ['Search', 'Search', QUERY_SYNTAX],
  'search-in': ['Search one site', 'Search', actions(TIPS_LINK)],
  site: ['Look up a site', 'Show', aside('Its newest posts, and a search within it.')],
  pages: ['Pages of a site', 'Show'],
  'assistant/search': ['Search', 'Search'],
  'assistant/cached': ['Cached copy', 'Show'],
  open: ['Open a page', 'Show'],
  compare: ['Compare versions', 'Show'],
  cached: ['Cached copy', 'Show', aside('The latest text of a page, where its owner allows archives.')],
  history: ['Archive', 'Show', aside('The versions of a page that are kept here, and when it moved or vanished.')],
  diff: ['Last change', 'Compare', aside('The difference between the last two versions of a page.')],
  backlinks: ['Backlinks', 'Find', aside('The crawled pages that link to a page.')],
  lint: [
    'Check a site',
    'Check',
    text('This checks the page, robots.txt and security.txt. To have the whole site walked, add to its robots.txt:'),
    HOW_TO_INVITE,
  ],
  submit: [
    'Add a site',
    'Submit',
    text(
      'Build an index of your pages, publish it beside them, and give its URL. Nothing else is fetched but robots.txt.',
    ),
    sample('porchlight index ./capsule --base gemini://example.org/ \\', '  --out ./capsule/search-index.gmi.gz'),
    aside('The index is read again on a schedule. Delete it to leave.'),
    text('With no index, welcome the crawler in your robots.txt, and give the URL of your site:'),
    HOW_TO_WELCOME,
  ],
  remove: [
    'Remove a site',
    'Read it again',
    text(
      'Say no in your robots.txt, or delete your self-index. Then give your URL: both are read again at once, and what they bar is deleted. If you have both a capsule and a hole, each is checked.',
    ),
    HOW_TO_LEAVE,
    text('To remove one page, have it answer 51 (not found) or 52 (gone), and give the URL of that page.'),
    aside('Anyone may ask for this, since only the owner can change what a site says.'),
  ],
};

const DOWNLOAD = ['Get a copy', 'Get'] as const;

/** The web's stand-in for a prompt. */
export function formPage(route: Route): PortalPage {
  const [title, , ...help] = FORMS[route.route] ?? DOWNLOAD;
  return titled(title, [formFor(route), ...help]);
}

/** The route's form, with what was typed in it. */
export function formFor(route: Route): Block {
  const [, button] = FORMS[route.route] ?? DOWNLOAD;
  return form(route, button);
}
