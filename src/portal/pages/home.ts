import { actions, type Block, form, heading, type PortalPage, text } from '../document.js';
import type { RouteName } from '../routes.js';

function doors(...rows: readonly (readonly [RouteName, label: string, about: string])[]): Block {
  return { kind: 'doors', doors: rows.map(([route, label, about]) => ({ to: { route }, label, about })) };
}

export const HOME: PortalPage = {
  title: 'Porchlight',
  blocks: [
    heading('Search the small internet', 1),
    text('Porchlight finds and remembers Gemini and Gopher pages, only where the owner has left the light on.'),
    form({ route: 'search' }, 'Search'),
    heading('Look around'),
    doors(
      ['sites', 'Sites', 'Every capsule and hole'],
      ['feeds', 'Feeds', 'Gemlogs and phlogs'],
      ['backlinks', 'Backlinks', 'Who links to a page'],
      ['cached', 'Cached copy', 'When a page is down'],
      ['history', 'History', 'The versions of a page'],
      ['diff', 'Last change', 'What came and went'],
    ),
    heading('For owners'),
    doors(
      ['lint', 'Check a site', 'Rules, links, traps and TLS'],
      ['submit', 'Add a site', 'With your own index'],
      ['remove', 'Remove a site', 'No account is needed'],
    ),
    actions({ to: { route: 'about' }, label: 'About this portal' }, { to: { route: 'stats' }, label: 'Statistics' }),
  ],
};
