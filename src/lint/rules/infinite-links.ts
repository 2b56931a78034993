import type { Trap } from '../../crawl/traps/trap.js';
import { parseUrl } from '../../formats/url.js';
import { asRule } from '../robots/access.js';
import { type Fault, type Rule, warning } from '../rule.js';
import { endOfRedirects, isLinkedOrRoot, ownTargets } from '../site.js';

const END_IT = 'Leave the link out where there is nothing more to show, or bar these pages in robots.txt.';
const FAULTS: Readonly<Record<Exclude<Trap['shape'], 'redirects'>, Fault>> = {
  repeating: warning(
    'A relative link here leads to a deeper copy of itself, without end.',
    'Start the link with a slash, and answer "not found" for paths that do not exist.',
  ),
  growing: warning('Each link here makes the URL longer, without end.', END_IT),
  counter: warning('These pages count on without end.', END_IT),
  calendar: warning('This calendar has no end.', END_IT),
  tokens: warning(
    'These links carry ever new tokens, so a crawler never sees the same URL twice.',
    'Drop the tokens, or bar these pages in robots.txt.',
  ),
  'same-body': warning(
    'The same page appears at ever new URLs.',
    'Link to it by one URL, or bar these pages in robots.txt.',
  ),
};
const REDIRECTS = warning(
  'The redirects from here loop, or are more than the five that a client follows.',
  'Redirect straight to the final URL.',
);
const SYMLINK = warning(
  'This symbolic link leads back to a folder above it, so the paths below it have no end.',
  'Remove or repoint it.',
);

export const infiniteLinks: Rule = {
  name: 'infinite-links',
  site(site, report) {
    // One trap can show several shapes. Those that one rule would bar are one cause.
    const faultByBar = new Map<string, Fault>();
    for (const { shape, url, example } of site.traps) {
      if (shape === 'redirects') continue;
      const bar = shape === 'repeating' ? null : sharedPrefix(url, example);
      const line = site.targets.get(example)?.links.find(({ at }) => at === url)?.line;
      const barring = bar && { replacement: `Disallow: ${bar}`, edit: { bar }, cause: bar };
      const fault = (bar && faultByBar.get(bar)) || FAULTS[shape];
      if (bar) faultByBar.set(bar, fault);
      report(fault, { at: url, line }, { evidence: example, ...barring });
    }
    for (const target of ownTargets(site)) {
      if (!isLinkedOrRoot(site, target) || endOfRedirects(site, target)) continue;
      const places = [{ at: target.url.href }, ...target.links];
      const explains = places.map((place) => ({ ...place, rule: 'broken-link' }));
      report(REDIRECTS, (site.folder && target.links[0]) || { at: target.url.href }, { explains });
    }
    for (const { kind, location } of site.folder?.entries ?? []) if (kind === 'loop') report(SYMLINK, { at: location });
  },
};

/** What both URLs start with, up to the first number. Null if that would bar the whole site. */
function sharedPrefix(first: string, second: string): string | null {
  const [a, b] = [parseUrl(first), parseUrl(second)];
  const [pathA = '', pathB = ''] = [a, b].map(({ path, query }) => (query === null ? path : `${path}?`));
  let length = 0;
  while (length < pathA.length && pathA[length] === pathB[length] && !/\d/.test(pathA.charAt(length))) length++;
  const prefix = /^.*[/?=]/.exec(pathA.slice(0, length))?.[0] ?? '';
  return prefix.length > 1 ? asRule(a, prefix) : null;
}
