import { quote } from './findings.js';
import type { Omission } from './report.js';

/** Each thing that a run may leave out, why, and what to type to have it checked. */
const REASONS = {
  barred: ['Pages that robots.txt bars', 'The owner asks this kind of visitor to stay out.'],
  uninvited: [
    'Pages that robots.txt bars',
    'robots.txt bars "*" or "researcher", which the linter obeys. To invite it alone, add "User-agent: porchlight-lint" and "Disallow:".',
  ],
  input: ['Searches, prompts and sessions', 'The linter sends no input.'],
  signIn: ['Pages that ask for a certificate', 'The linter sends no identity.'],
  action: ['Links that look like actions', 'Following one could change something.'],
  trapped: ['Links within a trap', 'They have no end.'],
  limit: ['Pages past the limit', 'The run stopped at its page limit.', 'Raise it with --max-pages.'],
  held: ['The rest of the site', 'The server asked for a pause (status 44). Run again later.'],
  stopped: ['The rest of the site', 'The server stopped answering.'],
  interrupted: ['All that was still to come', 'The run was stopped before its end.'],
  unreachable: ['Every page', 'Nothing may be asked for until robots.txt can be read.'],
  outside: ['Pages outside the URL given', 'The linter stays under that URL.', 'Give a wider one, or add --external.'],
  otherName: ['The rest of the hole', 'Its menus seem to call it by another host name. Lint it by that name.'],
  external: ['Links to other sites', 'No request was sent to them.', 'Add --external to check them.'],
  externalHeld: ['Some links to other sites', 'Those sites asked for a pause, or may not be reached from here.'],
  otherScheme: ['Links of other schemes', 'Porchlight speaks only Gemini and Gopher.'],
  onePage: ["The page's links and the rest of the site", 'This check reads one page.', '`porchlight lint` reads all.'],
  movedAway: ['The page itself', 'It redirects to another site. Check that URL instead.'],
  requestLimit: ['Some requests', 'This check makes five requests at most.'],
  hostFiles: ['security.txt', 'It belongs to the whole host, which is outside the URL given.'],
  securityTxt: ['security.txt', 'It is barred, or could not be read.'],
  conformance: [
    'How the server takes malformed requests',
    "Only the server's owner may send them.",
    'Add --own-server, if it is yours.',
  ],
  conformanceCut: ['Some malformed requests', 'The front page is barred, or the server asked for a pause.'],
  otherFamily: ['The other IP version', 'This computer cannot reach that address.'],
  server: ['TLS, headers and media types', 'They come from the server. Lint the live URL too.'],
  script: ['Links that a script may answer', 'They match no file, and only the server knows them.'],
  program: ['Scripts', 'Only a server can run them. `porchlight host` neither runs nor serves them.'],
  settings: ["Other servers' settings", 'Neither the linter nor `porchlight host` obeys them.'],
  unreadable: ['Files that cannot be read', 'See the unreadable-file findings.'],
  linkedOut: ['Symbolic links that leave the folder', 'What they lead to is not part of it.'],
  repeats: [
    'Further places with the same fault',
    'Only the first 5,000 in a page are listed. Mend those, and run again.',
  ],
  tooManyLinks: [
    'The last links of very long pages',
    "Only a page's first 50,000 are followed, or fewer if its URL is long. Split the page to have them all checked.",
  ],
  tooLarge: ['The ends of very large files', 'Only their first part is read.'],
} as const satisfies Record<string, readonly [what: string, why: string, remedy?: string]>;

export type Reason = keyof typeof REASONS;
const MAX_EXAMPLES = 3;
/** Reasons that leave pages unread which the run was meant to read. */
const CUT_SHORT: readonly Reason[] = ['unreachable', 'interrupted', 'held', 'stopped', 'limit', 'otherName'];
/** Reasons that may keep a run from its very first page. */
const REFUSALS: readonly Reason[] = ['barred', 'uninvited', 'signIn', 'movedAway', 'requestLimit', 'input'];

/** What a run did not check. */
export class Omissions {
  readonly #byReason = new Map<Reason, Pick<Omission, 'count' | 'examples'>>();

  add(reason: Reason, example?: string): void {
    const omission = this.#byReason.get(reason) ?? {};
    this.#byReason.set(reason, omission);
    if (example === undefined) return;
    omission.count = (omission.count ?? 0) + 1;
    omission.examples ??= [];
    if (omission.count <= MAX_EXAMPLES) omission.examples.push(quote(example));
  }

  list(withoutFlags: boolean): Omission[] {
    return (Object.keys(REASONS) as Reason[]).flatMap((reason) => {
      const noted = this.#byReason.get(reason);
      return noted ? { what: REASONS[reason][0], why: whyOf(reason, withoutFlags), ...noted } : [];
    });
  }

  /** What a reader must know before they trust the findings. Null if the run read all that it was meant to. */
  whyIncomplete(hasReadNothing: boolean, withoutFlags: boolean): string | null {
    const reason = [...CUT_SHORT, ...(hasReadNothing ? REFUSALS : [])].find((each) => this.#byReason.has(each));
    const why = reason ? whyOf(reason, withoutFlags) : 'The server did not answer the URL with a page.';
    if (hasReadNothing) return `No page was checked. ${why}`;
    return reason ? `Only part of the site was checked. ${why}` : null;
  }
}

function whyOf(reason: Reason, withoutFlags: boolean): string {
  return REASONS[reason].slice(1, withoutFlags ? 2 : 3).join(' ');
}
