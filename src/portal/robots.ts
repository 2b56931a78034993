import type { Scheme } from '../formats/url.js';
import { AI_AGENTS, agentsOf } from '../gate/consent.js';
import { ROUTES } from './routes.js';

const KNOWN_ROBOTS = ['indexer', 'veronica', 'archiver', 'webproxy', ...AI_AGENTS];

/**
 * The portal's own robots.txt. `assistantsOn` is the protocol that it is sent over, if assistants are admitted there.
 * Their readers know no Allow and obey several groups at once, so the routes for them must be left out of each of those.
 */
export function robotsTxt(assistantsOn: Scheme | null): string {
  const admitted = assistantsOn ? agentsOf('reader', assistantsOn) : [];
  const barred = KNOWN_ROBOTS.filter((name) => !admitted.includes(name));
  const groups = [
    "# Results and copies are other people's words. Ask their own servers for them.",
    group(['*'], ['all', 'feed-readers', ...(assistantsOn ? ['assistants'] : [])]),
    '# /latest is for feed readers. It lists sites that may have said no to these.',
    group(barred, ['all']),
  ];
  if (!assistantsOn) return groups.join('\n');
  return [
    ...groups,
    '# Assistants answer to these names. /assistant/search and /assistant/cached show them what each owner allows.',
    group(
      KNOWN_ROBOTS.filter((name) => admitted.includes(name)),
      ['all', 'assistants'],
    ),
  ].join('\n');
}

function group(agents: readonly string[], open: readonly string[]): string {
  const closed = Object.entries(ROUTES).filter(([, { openTo = 'none' }]) => !open.includes(openTo));
  return [...agents.map((agent) => `User-agent: ${agent}\n`), ...closed.map(([name]) => `Disallow: /${name}\n`)].join(
    '',
  );
}
