import { aside, type Block, form, heading, type PortalPage, text } from '../document.js';
import type { Route, RouteName } from '../routes.js';

const sample = (...lines: string[]): Block => ({ kind: 'preformatted', alt: 'Example', lines });

export const QUERY_SYNTAX: Block = {
  kind: 'table',
  head: ['Type', 'To find'],
  rows: [
    ['quince jelly', 'pages with both words'],
    ['"quince jelly"', 'the phrase'],
    ['quince OR medlar', 'either word'],
    ['quince -jelly', 'one word without the other'],
    ['site:example.org', 'pages of one site'],
    ['intitle:quince', 'a word in the title'],
    ['inurl:recipes', 'a word in the address'],
    ['type:image', 'gemtext, text, menu or image'],
    ['lang:de', 'pages in a language'],
    ['protocol:gopher', 'Gemini or Gopher alone'],
  ],
};

export const HOW_TO_LEAVE: Block = sample('User-agent: indexer', 'User-agent: archiver', 'Disallow: /');
export const HOW_TO_INVITE: Block = sample('User-agent: porchlight-lint', 'Disallow:');

const FORMS: Partial<Record<RouteName, readonly [title: string, button: string, ...help: Block[]]>> = {
  search: ['Search', 'Search', QUERY_SYNTAX],
  cached: ['Cached copy', 'Show', aside('The latest text of a page, where its owner allows archives.')],
  history: ['History', 'Show', aside('The versions of a page, and when it moved or vanished.')],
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
  ],
  remove: [
    'Remove a site',
    'Read it again',
    text(
      'Say no in your robots.txt, or delete your self-index. Then give your URL: both are read again at once, and what they bar is deleted.',
    ),
    HOW_TO_LEAVE,
    aside('Anyone may ask for this, since only the owner can change those files.'),
  ],
};

/** The web's stand-in for a prompt. */
export function formPage(place: Route): PortalPage {
  const [title, button, ...help] = FORMS[place.route] ?? ['Get a copy', 'Get'];
  return { title, blocks: [heading(title, 1), form(place, button), ...help] };
}
