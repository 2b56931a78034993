import { statusClass } from '../../formats/gemini-header.js';
import type { Fetched } from '../../gate/visit.js';
import { advice, error, type Fault, type Rule, warning } from '../rule.js';

type TrialCheck = (reply: Fetched | null) => Fault | false;

const UPDATE = 'Update the server, or tell its author.';

const isServed = (reply: Fetched | null): boolean =>
  reply?.header != null && !['temporary', 'permanent'].includes(statusClass(reply.header.status));

/** A refusal with another status, or by hanging up, does no harm, and is only advice. */
const mustRefuse =
  (request: string, ...statuses: number[]): TrialCheck =>
  (reply) => {
    const fix = `Answer it with status ${statuses[0]}.`;
    if (isServed(reply)) return warning(`The server accepts ${request}.`, fix);
    return (
      !statuses.includes(reply?.header?.status ?? 0) &&
      advice(`The server refuses ${request}, but not with the usual status.`, fix)
    );
  };

const mustAccept =
  (request: string): TrialCheck =>
  (reply) =>
    (!reply || [53, 59].includes(reply.header?.status ?? 0)) && warning(`The server refuses ${request}.`, UPDATE);

const VERDICTS = {
  'no-slash': (reply) =>
    mustAccept('a URL with an empty path')(reply) ||
    (/^(gemini:\/\/[^/]+)?\/$/.test(reply?.header?.meta ?? '') &&
      advice('The server redirects an empty path to "/".', 'Serve the front page at both.')),
  'explicit-port': mustAccept('a URL that names its port'),
  'longest-url': mustAccept('a URL of exactly 1,024 bytes'),
  'too-long-url': mustRefuse('a URL of 1,025 bytes', 59),
  'foreign-host': mustRefuse("another host's URL", 53),
  'foreign-port': mustRefuse("another port's URL", 53),
  'foreign-scheme': mustRefuse('an https URL', 53),
  empty: mustRefuse('an empty request', 59),
  relative: mustRefuse('a relative URL', 59),
  'not-a-url': mustRefuse('a request that is no URL', 59),
  'bad-utf8': mustRefuse('a request that is not UTF-8', 59, 51),
  'no-cr': (reply) =>
    isServed(reply) && advice('The server accepts a request that ends in a bare LF.', 'Answer it with status 59.'),
  escape: (reply) =>
    /^root:[^:\n]*:0:/m.test(reply?.body.toString() ?? '') &&
    error('The server hands out files from outside its folder, to a path with ".." in it.', `Stop it now. ${UPDATE}`),
  plaintext: (reply) => isServed(reply) && warning('The server answers a request that comes without TLS.', UPDATE),
  concurrent: (reply) =>
    !reply &&
    warning(
      'One idle connection keeps the server from answering another.',
      'Have it serve several connections at once.',
    ),
} satisfies Record<string, TrialCheck>;

export type ConformanceCase = keyof typeof VERDICTS;

export const serverConformance: Rule = {
  name: 'server-conformance',
  site(site, report) {
    for (const [name, verdictOn] of Object.entries(VERDICTS)) {
      const reply = site.conformance.get(name);
      const fault = reply !== undefined && verdictOn(reply);
      if (fault) report(fault, site, { evidence: reply?.header?.raw.toString().trim() });
    }
  },
};
