import type { LibraryView } from '../../library/view.js';
import { actions, aside, type Block, form, heading, type Link, type PortalPage, text, titled } from '../document.js';
import { protocolOf, type Route, type RouteName, urlIn } from '../routes.js';
import { copyRouteOf } from './copy.js';
import { TIPS_LINK } from './forms.js';

function cards(...rows: readonly (readonly [RouteName, label: string, about: string])[]): Block {
  return { kind: 'cards', cards: rows.map(([route, label, about]) => ({ to: { route }, label, about })) };
}

const LAGRANGE = {
  to: 'https://gmi.skyjake.fi/lagrange/',
  label: 'Lagrange',
  about: 'For Gemini and Gopher, on a computer or a phone',
};
const TERMINAL_CLIENTS = {
  Gemini: { to: 'https://github.com/makew0rld/amfora', label: 'Amfora', about: 'For Gemini, in a terminal' },
  Gopher: { to: 'https://lynx.invisible-island.net/', label: 'Lynx', about: 'For Gopher, in a terminal' },
};

export const HOME: PortalPage = {
  title: 'Porchlight',
  blocks: [
    heading('Search the small internet', 1),
    text(
      'Gemini and Gopher are two quiet neighbours of the web: sites of plain text and links, mostly written by one person each. Here you can search them, see what is new, and read copies of their pages, wherever the owner allows it.',
    ),
    form({ route: 'search' }, 'Search'),
    actions(TIPS_LINK),
    heading('Look around'),
    cards(
      ['latest', 'Latest posts', 'What is new on all sites'],
      ['sites', 'Sites', 'Every site that is known here'],
      ['feeds', 'Feeds', 'Blogs to subscribe to'],
      ['cached', 'Cached copy', 'Read a page that is down'],
      ['history', 'History', 'Earlier versions of a page'],
      ['backlinks', 'Backlinks', 'Who links to a page'],
    ),
    heading('Visit the real sites'),
    text(
      'A Gemini site is called a capsule, and a Gopher site a hole. A web browser cannot open either. That takes a client, such as one of these free ones:',
    ),
    { kind: 'cards', cards: [LAGRANGE, ...Object.values(TERMINAL_CLIENTS)] },
    heading('For owners'),
    cards(
      ['lint', 'Check a site', 'Find broken links and other faults'],
      ['submit', 'Add a site', 'Let people find it here'],
      ['remove', 'Remove a site', 'No account is needed'],
    ),
    actions({ to: { route: 'about' }, label: 'About this portal' }, { to: { route: 'stats' }, label: 'Statistics' }),
  ],
};

/** Where a web browser is sent in place of an address that it cannot open. */
export function openPage(view: LibraryView, route: Route): PortalPage {
  const { href } = urlIn(route);
  const protocol = protocolOf(href);
  const copy = copyRouteOf(view, href);
  const read: Link[] = copy ? [{ to: copy, label: 'Read the copy here' }] : [];
  return titled(`This page is on ${protocol}`, [
    text(
      `${copy ? '' : 'There is no copy of it to show here. '}A web browser cannot open the real page: it needs a ${protocol} client. Install one of these, and give it this address:`,
    ),
    { kind: 'address', url: href },
    { kind: 'cards', cards: [LAGRANGE, TERMINAL_CLIENTS[protocol]] },
    aside('With a client installed, the link below opens in it.'),
    actions({ to: href, label: `Open in a ${protocol} client` }, ...read),
  ]);
}
