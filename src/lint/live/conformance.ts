import { setTimeout } from 'node:timers/promises';
import { type AskOptions, ask } from '../../crawl/ask.js';
import { hasKind, PorchlightError } from '../../errors/error.js';
import { MAX_GEMINI_URL_BYTES } from '../../formats/gemini-url.js';
import { formatAuthority } from '../../formats/host.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { SendOptions } from '../../gate/send.js';
import type { Fetched } from '../../gate/visit.js';
import type { LintRun } from '../lint-run.js';
import type { ConformanceCase } from '../rules/server-conformance.js';

const TIMEOUT_SECONDS = 3;
const ESCAPE = `${'/..'.repeat(8)}/etc/passwd`;
/** Long enough for the idle connection to be accepted first. */
const HEAD_START_MS = 200;

/** Sends the requests that a server must refuse, and the odd ones that it must accept. For the owner's own server only. */
export async function testConformance(core: Core, { site, omissions }: LintRun, options: AskOptions): Promise<void> {
  const home = parseUrl(originOf(site.root));
  const asking = { roles: options.roles, signal: options.signal, timeoutSeconds: TIMEOUT_SECONDS };
  const send = (sending: SendOptions): Promise<Fetched | null> =>
    ask(core, home, asking, { maxBytes: 4096, ...sending }).then(
      ({ reply }) => (reply.heldForMs > 0 ? Promise.reject(new PorchlightError('SLOW_DOWN')) : reply),
      (error: unknown) => (hasKind(error, 'connection', 'malformed') ? null : Promise.reject(error)),
    );
  try {
    for (const [name, line] of requestLines(home))
      site.conformance.set(name, await send({ rawRequest: Buffer.from(line, 'latin1') }));
    if (home.scheme === 'gemini') site.conformance.set('plaintext', await send({ withoutTls: true }));
    site.conformance.set('concurrent', await besideAnIdleClient(core, home, options, () => send({})));
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    omissions.add('conformanceCut');
  }
}

function requestLines(home: SiteUrl): [ConformanceCase, string][] {
  if (home.scheme === 'gopher') return [['escape', `${ESCAPE}\r\n`]];
  const origin = originOf(home);
  const padded = (length: number): string => `${origin}/`.padEnd(length, 'a/');
  const lines: [ConformanceCase, string][] = [
    ['no-slash', origin],
    ['explicit-port', `gemini://${formatAuthority(home)}/`],
    ['longest-url', padded(MAX_GEMINI_URL_BYTES)],
    ['too-long-url', padded(MAX_GEMINI_URL_BYTES + 1)],
    ['foreign-host', `gemini://porchlight.invalid:${home.port}/`],
    ['foreign-port', `gemini://${formatAuthority({ host: home.host, port: home.port === 1 ? 2 : 1 })}/`],
    ['foreign-scheme', `https://${formatAuthority(home)}/`],
    ['empty', ''],
    ['relative', '/'],
    ['not-a-url', 'Hello, Gemini'],
    ['bad-utf8', `${origin}/\xdc`],
    ['escape', origin + ESCAPE],
  ];
  return [...lines.map(([name, line]): [ConformanceCase, string] => [name, `${line}\r\n`]), ['no-cr', `${origin}/\n`]];
}

async function besideAnIdleClient<Result>(
  core: Core,
  home: SiteUrl,
  { roles, signal }: AskOptions,
  work: () => Promise<Result>,
): Promise<Result> {
  const hangUp = new AbortController();
  const idle = ask(core, home, { roles, signal: hangUp.signal }, { rawRequest: Buffer.alloc(0) }).catch(() => {});
  try {
    await setTimeout(HEAD_START_MS);
    signal?.throwIfAborted();
    return await work();
  } finally {
    hangUp.abort();
    await idle;
  }
}
