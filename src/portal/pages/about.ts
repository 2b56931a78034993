import { counted, formatBytes, formatDuration } from '../../formats/quantities.js';
import { schemeOf } from '../../formats/resolve-link.js';
import type { Settings } from '../../settings/settings.js';
import { VERSION } from '../../settings/version.js';
import { actions, aside, type Block, heading, list, type PortalPage, text } from '../document.js';
import { HOW_TO_INVITE, HOW_TO_LEAVE, HOW_TO_WELCOME } from './forms.js';

interface AboutOptions {
  readonly contact?: string;
  readonly assistants?: boolean;
}

const FOR_ASSISTANTS: readonly Block[] = [
  text(
    'AI assistants may search this portal and read its copies, at /assistant/search and /assistant/cached on Gemini and Gopher. They are sent on to the live page, and asked to credit its author.',
  ),
  text('To stay out of that, and stay in search for people, publish this and then use Remove:'),
  { kind: 'preformatted', alt: 'Example', lines: ['User-agent: GPTBot', 'Disallow: /'] },
  text('A rule for any one AI agent, such as GPTBot or ClaudeBot, holds for all of them.'),
];

/** The policy, with the periods that are really in force. */
export function aboutPage({ library }: Settings, { contact, assistants }: AboutOptions): PortalPage {
  const days = (count: number): string => counted(count, 'day');
  const blocks = [
    heading('About this portal', 1),
    text('This is a search engine, an archive and a checker for Gemini and Gopher.'),
    heading('What gets in'),
    list(
      `Sites whose owners submit an index of their own making, of up to ${formatBytes(library.submitSiteQuota)}. These are not crawled for search.`,
      'Sites with no such index, whose owners submit them and welcome the crawler in robots.txt.',
      'Sites that the operator has chosen to crawl or to follow links to, as far as their robots.txt allows.',
      'Earlier versions of a page are kept only for sites that the operator has named.',
    ),
    text('This is the welcome:'),
    HOW_TO_WELCOME,
    heading('How to say no'),
    text('A rule in robots.txt for * or porchlight holds for everything. These names each bar one thing:'),
    list(
      'indexer, and on Gopher also veronica: search',
      'archiver: cached copies and versions',
      'webproxy: anything shown on the web',
      'researcher: the checker',
    ),
    text('To leave altogether, publish this, then ask for removal:'),
    HOW_TO_LEAVE,
    text('To withdraw one page, have it answer 51 or 52, then give its URL for removal.'),
    actions({ to: { route: 'remove' }, label: 'Remove a site' }, { to: { route: 'submit' }, label: 'Add a site' }),
    heading('AI'),
    ...(assistants
      ? FOR_ASSISTANTS
      : [text("This portal's robots.txt bars AI assistants from its results and copies.")]),
    text('A web visitor that calls itself an AI agent is shown nothing that a site bars to AI.'),
    heading('How long things are kept'),
    list(
      'A page that robots.txt now bars, or that answers 52 (gone), is deleted at once.',
      `A page that answers 51 (not found) leaves search at once, and its copies are deleted after ${days(library.missingRetentionDays)}.`,
      `A site that cannot be reached leaves search after ${days(library.unreachableSearchDays)}, and its copies are deleted after ${days(library.unreachableRetentionDays)}.`,
      library.recheckIntervalHours > 0
        ? `Each robots.txt and self-index is read again every ${formatDuration(library.recheckIntervalHours * 3600)}.`
        : 'Each robots.txt and self-index is read again on request.',
    ),
    heading('What is known about you'),
    text(
      'No search and no address is logged or stored. To slow down floods, the portal holds a salted hash of your address in memory: for an hour, or after a ban until its probation ends.',
    ),
    heading('The checker'),
    text('It reads one page, robots.txt and security.txt. It walks a whole site only where robots.txt invites it:'),
    HOW_TO_INVITE,
    heading('For programs'),
    text(
      'On the web, /api/search?q=WORDS answers in JSON. So do sites, feeds, latest, backlinks and history under /api/.',
    ),
    heading('Contact'),
    contactBlock(contact),
    aside(`Porchlight ${VERSION}`),
  ];
  return { title: 'About', blocks };
}

function contactBlock(contact: string | undefined): Block {
  if (!contact) return text('The operator has given no address. Removal needs none.');
  if (/\s/.test(contact)) return text(contact);
  if (schemeOf(contact)) return { kind: 'link', to: contact, label: contact };
  return contact.includes('@') ? { kind: 'link', to: `mailto:${contact}`, label: contact } : text(contact);
}
