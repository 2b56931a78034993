import { encodeLoosely, normaliseEscapes } from '../../formats/percent.js';
import { disallowsOf, type PlacedRule, rewritten } from '../robots/access.js';
import { advice, error, type Rule } from '../rule.js';
import { ownTargets, type Target } from '../site.js';

const FIX = 'Drop the last slash. The rule then bars the path, its queries and all below it.';
const LEFT_OPEN = error(
  'This rule ends in a slash, so it leaves the same path open without the slash, and with a query.',
  FIX,
);
const MAY_BE_OPEN = advice('This rule ends in a slash, so it does not bar the same path with a query.', FIX);
const TAKES_QUERIES = /\/(search|query|find|ask|login|guestbook|comments?|submit|[^/]+\.cgi)$/i;

export const robotsTrailingSlash: Rule = {
  name: 'robots-trailing-slash',
  site(site, report) {
    // Gopher's crawlers let "/path/" bar "/path" too.
    if (site.scheme === 'gopher') return;
    const targets = ownTargets(site);
    for (const rule of disallowsOf(site)) {
      const bare = rule.path.slice(0, -1);
      if (!/^\/.+\/$/.test(rule.path) || isCovered(rule, bare)) continue;
      const paths = [bare, rule.file.folder + bare.slice(1)].map((path) => normaliseEscapes(encodeLoosely(path)));
      const same = targets.filter(({ url }) => paths.includes(url.path));
      const open = same.find(isEndpoint);
      const evidence = open && open.url.path + (open.url.query === null ? '' : `?${open.url.query}`);
      const isFolder = same.length > 0 || site.folder?.entries.some(({ path }) => `/${path}` === bare);
      if (open) report(LEFT_OPEN, rule, { ...rewritten(rule, bare), evidence, cause: bare });
      else if (!isFolder && TAKES_QUERIES.test(bare))
        report(MAY_BE_OPEN, rule, { ...rewritten(rule, bare), cause: bare });
    }
  },
};

/** A folder that is asked for without its slash only redirects to where the rule holds. */
function isEndpoint({ url, destination }: Target): boolean {
  if (url.query !== null) return true;
  if (destination.kind === 'unchecked' || destination.kind === 'no-file') return TAKES_QUERIES.test(url.path);
  return ['page', 'prompt', 'sign-in'].includes(destination.kind);
}

/** Whether another rule does the job, for the same agents. */
function isCovered({ file, line }: PlacedRule, bare: string): boolean {
  const own = file.groups.find(({ disallows }) => disallows.some((rule) => rule.line === line));
  const binding = file.groups.filter((group) => group === own || group.agents.includes('*'));
  return binding.some(({ disallows }) => disallows.some(({ path }) => path !== '' && bare.startsWith(path)));
}
