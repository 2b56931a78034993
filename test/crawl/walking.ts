import { MemoryFrontier } from '../../src/crawl/frontier.js';
import { walk } from '../../src/crawl/walk.js';
import { isUnder } from '../../src/formats/scope.js';
import { parseUrl } from '../../src/formats/url.js';
import { testCore } from '../support/core.js';

/** Walks under these URLs as the search crawler would, and gives all that the walker said. */
export async function walked(
  starts: string | string[],
  { pagesPerHost = 300, ...options }: Record<string, unknown> & { pagesPerHost?: number } = {},
  core = testCore(),
) {
  const roots = [starts].flat().map((start) => parseUrl(start));
  const frontier = new MemoryFrontier(roots);
  const [outcomes, traps] = [[], []];
  const setAside = await walk(core, {
    frontier,
    roles: ['search'],
    named: new Set(roots.map(({ href }) => href)),
    pagesAt: () => pagesPerHost,
    follows: (url) => roots.some((root) => isUnder(root, url)),
    commit(outcome, found) {
      outcomes.push(outcome);
      frontier.markDone(outcome.queued, found);
    },
    onTrap: (trap) => traps.push(trap),
    ...options,
  });
  const kinds = Object.fromEntries(outcomes.map(({ queued, kind }) => [queued.url.path, kind]));
  return { outcomes, kinds, traps, setAside, frontier };
}
