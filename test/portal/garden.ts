// An invented library, for the browser's tests and the README's screenshot.

const QUINCE = 'gemini://orchard.example/log/quince.gmi';

export const MEMBRILLO = 'gopher://pantry.example/0/recipes/membrillo.txt';

const membrillo = `Membrillo
======================================================================

When the jelly is made, sieve the quince pulp, cook it down with its
weight in sugar, and eat it with cheese. It keeps for a year if it is
wrapped in paper.

   ______________________________________________________
  /_____________________________________________________/|
  |_____________________________________________________|/
`;

const ORCHARD = `# The Orchard
Notes from eleven old trees.
=> log/medlar.gmi 2026-11-02 What to do with medlars
=> log/quince.gmi 2026-03-14 Quince jelly, at last
=> ${MEMBRILLO} A neighbour's membrillo
=> gemini://far.example/ A friend far away
`;

const recipe = (sugar: string, ending: string) => `# Quince jelly, at last

The old tree by the shed gave eleven kilos of quince this year, and the whole house smells of roses.

## Method
* Chop the fruit, cores and all
* Simmer for two hours, and strain overnight
* Boil with ${sugar} of sugar to a litre

> Never squeeze the bag, or the jelly will cloud.
${ending}
\`\`\`Three jars
  ___    ___    ___
 (___)  (___)  (___)     a shelf that is a good deal wider than the screen of any phone
 |   |  |   |  |   |
 |___|  |___|  |___|
\`\`\`
=> medlar.gmi Next: what to do with medlars
`;

export const PATHS = {
  home: '/',
  search: '/search?q=quince',
  copy: `/cached?q=${QUINCE}`,
  history: `/history?q=${QUINCE}`,
  diff: `/diff?q=${QUINCE}`,
  sites: '/sites',
  site: '/site?q=orchard.example',
  latest: '/latest',
  near: '/search?q=quince+jely+straw',
  text: `/cached?q=${MEMBRILLO}`,
  tips: '/tips',
  about: '/about',
  form: '/submit',
  refusal: `/cached?q=gemini://orchard.example/${'long'.repeat(40)}`,
};

export function plantGarden(keep: (url: string, body: string, time?: string, status?: string) => void): void {
  keep('gemini://orchard.example/', ORCHARD, '2026-11-02T10:00:00Z');
  keep(QUINCE, recipe('800 g', ''), '2026-03-14T09:12:00Z');
  keep(QUINCE, '', '2026-06-02T18:40:00Z', '51 Not found');
  keep(QUINCE, recipe('750 g', '\nA squeeze of lemon helps it to set.\n'), '2026-10-18T07:05:00Z');
  keep(
    'gemini://orchard.example/log/medlar.gmi',
    '# What to do with medlars\nLet them blet in straw until they are soft. Unlike a quince, a medlar needs no cooking, only patience.\n',
    '2026-11-02T10:00:00Z',
  );
  keep(MEMBRILLO, membrillo, '2026-10-25T10:00:00Z');
  keep(
    'gemini://grafting.example/rootstocks.gmi',
    '# Notes on rootstocks\nA pear on quince roots stays small and fruits early, but some kinds need an interstem to take.\n',
    '2026-09-08T10:00:00Z',
  );
}
