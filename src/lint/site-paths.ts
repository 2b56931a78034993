import { sep } from 'node:path';
import picomatch from 'picomatch';

/** A finding's URL or file as a path from the site's root, which stays the same wherever the site is checked. */
export function pathInSite(target: string, at: string): string {
  const origin = /^(gemini|gopher):\/\/[^/]*/.exec(target)?.[0];
  const root = origin ?? target.replace(/[/\\]$/, '');
  const rest = at.slice(root.length).replaceAll(sep, '/');
  return at.startsWith(root) && /^(\/|$)/.test(rest) ? rest.slice(1) : at;
}

/**
 * Tells whether a URL or file matches one of the globs, or is in a folder that does. As in .gitignore, a glob with no
 * slash but its last matches at any depth. One may also start as the report writes places: with the folder or the origin.
 */
export function pathMatcher(target: string, globs: readonly string[]): (at: string) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.flatMap((glob) => {
    const written = glob.replaceAll(sep, '/').replace(/\/$/, '');
    const spellings = [written, pathInSite(target.replace(/^\.\//, ''), written.replace(/^\.\//, ''))];
    const paths = written.includes('/') ? spellings.map((path) => path.replace(/^\.?\//, '')) : [`**/${written}`];
    return paths.filter(Boolean).flatMap((path) => [path, `${path}/**`]);
  });
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  // A Gopher URL has its item type before the selector.
  const itemType = target.startsWith('gopher://') ? /^.\/?/ : /^/;
  return (at) => {
    const path = pathInSite(target, at);
    return matches(path) || matches(path.replace(itemType, ''));
  };
}
