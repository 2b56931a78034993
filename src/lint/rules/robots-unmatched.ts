import { decodeToText, encodeLoosely } from '../../formats/percent.js';
import { disallowsOf, rewritten } from '../robots/access.js';
import { advice, error, type Fault, type Rule } from '../rule.js';
import { ownTargets, type Site } from '../site.js';

const CASE = error(
  'This rule differs from the path in upper and lower case, so it bars nothing.',
  'Write the path as the site does.',
);
const TYPE = error(
  'Gopher rules match the selector as it is sent, and this one differs by the item type in front.',
  'Write the selector as the menu has it.',
);
const NOTHING = advice(
  'This rule matches no file and no link in the folder.',
  'Check its spelling, unless a script answers there.',
);

/** Each gives a path that starts with the prefix, if there is one. */
type PathIndex = Record<'asWritten' | 'inLowerCase' | 'afterType', (prefix: string) => string | undefined>;

export const robotsUnmatched: Rule = {
  name: 'robots-unmatched',
  site(site, report) {
    const rules = disallowsOf(site).filter(({ path, file }) => /^[^*$\s"':]{2,}$/.test(path) && file.folder === '/');
    if (rules.length === 0) return;
    const paths = indexOf(knownPaths(site));
    for (const rule of rules) {
      const prefix = decodeToText(rule.path);
      if (site.scheme === 'gemini' && !prefix.startsWith('/')) continue;
      if (paths.asWritten(prefix) ?? (prefix.startsWith('/') && paths.asWritten(prefix.slice(1)))) continue;
      const [fault, meant] = typoOf(site, prefix, paths) ?? [];
      // Careful owners list a path in each of its spellings.
      if (meant && rules.some(({ path }) => meant.startsWith(path))) continue;
      if (fault && meant) report(fault, rule, { evidence: rule.path, cause: rule.path, ...rewritten(rule, meant) });
      else if (site.folder) report(NOTHING, rule, { evidence: rule.path });
    }
  },
};

/** Each ends in a slash or has its query, so that a rule for a folder matches the folder itself. */
function knownPaths(site: Site): string[] {
  const files = site.folder?.entries.map(({ path }) => `${site.root.path}${path}/`) ?? [];
  const linked = ownTargets(site).filter(({ destination }) => !['refused', 'no-file'].includes(destination.kind));
  return [
    ...files,
    // A link to a prompt or a script may be followed with any query.
    ...linked.flatMap(({ url, destination }) => (destination.kind === 'unchecked' ? `${decodeToText(url.path)}?` : [])),
    ...linked.map(({ url }) => decodeToText(url.query === null ? `${url.path}/` : `${url.path}?${url.query}`)),
  ];
}

function indexOf(paths: readonly string[]): PathIndex {
  const typed = paths.filter((path) => /^[0-9gIh]/.test(path));
  return {
    asWritten: byPrefix(paths, (path) => path),
    inLowerCase: byPrefix(paths, (path) => path.toLowerCase()),
    afterType: byPrefix(typed, (path) => path.slice(1)),
  };
}

/** A binary search, since thousands of rules may meet thousands of paths. */
function byPrefix(paths: readonly string[], keyOf: (path: string) => string): (prefix: string) => string | undefined {
  const byKey = new Map(paths.map((path) => [keyOf(path), path]));
  const keys = [...byKey.keys()].sort();
  return (prefix) => {
    let [low, high] = [0, keys.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((keys[middle] ?? '') < prefix) low = middle + 1;
      else high = middle;
    }
    const key = keys[low];
    return key?.startsWith(prefix) ? byKey.get(key) : undefined;
  };
}

function typoOf({ scheme }: Site, prefix: string, paths: PathIndex): [Fault, meant: string] | null {
  const inOtherCase = paths.inLowerCase(prefix.toLowerCase())?.slice(0, prefix.length);
  if (inOtherCase) return [CASE, scheme === 'gopher' ? inOtherCase : encodeLoosely(inOtherCase)];
  const retyped = scheme === 'gopher' ? withOtherType(prefix, paths) : null;
  return retyped ? [TYPE, retyped] : null;
}

function withOtherType(prefix: string, paths: PathIndex): string | null {
  const untyped = /^\/?[0-9gIh](\/.+)/.exec(prefix)?.[1];
  if (untyped && paths.asWritten(untyped)) return untyped;
  const typed = paths.afterType(prefix);
  return typed ? typed.charAt(0) + prefix : null;
}
