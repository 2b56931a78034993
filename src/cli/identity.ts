import { readFile, writeFile } from 'node:fs/promises';
import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import { decodeText } from '../formats/charset.js';
import type { GeminiUrl } from '../formats/gemini-url.js';
import { shellWord } from '../formats/shell-word.js';
import { dayOf, formatTime } from '../formats/time.js';
import { withDefaultScheme } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { parseScope, scopeUrl, updateIdentity } from '../reader/identity-requests.js';
import type { Identity, IdentityInfo } from '../store/state/identity-store.js';
import { NAMED_LIFETIME_DAYS } from '../trust/identities.js';
import { wholeNumber } from './arguments.js';
import type { Command, Invocation } from './command.js';
import { STANDARD_STREAM } from './destination.js';
import { ask, canAsk } from './terminal/ask.js';
import { print } from './terminal/output.js';
import { table } from './terminal/table.js';

interface Shown {
  readonly name: string | null;
  readonly fingerprint: string;
  readonly expires: string;
  readonly urls: string[];
}

type Scoping<More = object> = Invocation<{ url?: string } & More>;

export function addIdentityCommands(program: Command): void {
  const identity = program
    .command('identity')
    .description('make, import, export and use identities (client certificates)')
    .examples('identity create ash --url gemini://example.org/club/');
  const command = (name: string, description: string, example: string): Command =>
    identity
      .command(name, { isDefault: name === 'list' })
      .description(description)
      .examples(`identity ${example}`);
  const SCOPE = 'send it to this URL and those below it';

  command('list', 'list the identities, and where each is sent', 'list').reports(listIdentities);

  command('create', 'make an identity; servers see its name', 'create ash --url gemini://example.org/club/')
    .argument('<name>')
    .option('--url <url>', SCOPE)
    .option('--days <number>', 'how long it is valid', wholeNumber(1, 36_500), NAMED_LIFETIME_DAYS)
    .reports(createIdentity);

  command('import', 'take in an identity made elsewhere, such as in Lagrange', 'import ash ash.crt ash.key')
    .argument('<name>')
    .argument('<files...>', 'the certificate and its key in PEM form, in one file or two')
    .option('--url <url>', SCOPE)
    .reports(importIdentity);

  command('export', 'write an identity and its private key as PEM', 'export ash ash.pem')
    .argument('<name>', 'or its fingerprint')
    .argument('<file>', 'a new file, or - for standard output')
    .reports(exportIdentity);

  command('use', 'send an identity to a URL and those below it', 'use ash gemini://example.org/club/')
    .argument('<name>', 'or its fingerprint')
    .argument('<url>')
    .reports(useIdentity);

  command('remove', 'destroy an identity, or stop sending it to one URL', 'remove ash --url gemini://example.org/club/')
    .argument('<name>', 'or its fingerprint')
    .option('--url <url>', 'only stop sending it there')
    .option('-y, --yes', 'destroy it without asking')
    .reports(removeIdentity);
}

async function listIdentities({ core, report }: Invocation): Promise<void> {
  const identities = await shown(core, await core.identities.list());
  const rows = identities.map(({ name, fingerprint, expires, urls }) => [
    name ?? '-',
    fingerprint,
    dayOf(expires),
    urls.join(' ') || '-',
  ]);
  report({ identities }, () => table(['Name', 'Fingerprint', 'Expires', 'Sent to'], rows) || 'No identities.');
}

async function createIdentity(call: Scoping<{ days: number }>, name: string): Promise<void> {
  await store(call, call.options.url, () => call.core.identities.createNamed(name, call.options.days));
}

async function importIdentity(invocation: Scoping, name: string, files: string[]): Promise<void> {
  const texts = await Promise.all(
    files.map((file) => readFile(file).catch((error) => Promise.reject(fileError(error, file)))),
  );
  const bundle = files.find((_, index) => isPkcs12(texts[index]));
  if (bundle) throw needsConverting(bundle);
  const pem = texts.map((bytes) => decodeText(bytes).text).join('\n');
  await store(invocation, invocation.options.url, () => invocation.core.identities.importPem(name, pem));
}

async function useIdentity(invocation: Invocation, name: string, url: string): Promise<void> {
  await store(invocation, url, () => invocation.core.identities.find(name));
}

async function exportIdentity({ core, report }: Invocation, name: string, file: string): Promise<void> {
  const { cert, key, fingerprint } = await core.identities.find(name);
  if (file === STANDARD_STREAM) return print(cert + key);
  await writeFile(file, cert + key, { mode: 0o600, flag: 'wx' }).catch((error) =>
    Promise.reject(fileError(error, file)),
  );
  report(
    { fingerprint, file },
    () => `Wrote the certificate and its private key to ${file}. Whoever has that file can pass for you.`,
  );
}

async function removeIdentity(
  { core, options, signal, report }: Scoping<{ yes?: boolean }>,
  name: string,
): Promise<void> {
  const identity = await core.identities.find(name);
  const { fingerprint } = identity;
  if (options.url !== undefined) {
    const result = await updateIdentity(core, { action: 'remove', url: withDefaultScheme(options.url), fingerprint });
    return report(result, ({ message }) => message);
  }
  const question = 'Any account that goes by this identity is lost with it. Destroy it? [y/N]';
  if (!options.yes && !(canAsk() && /^y/i.test(await ask(question, signal)))) {
    throw new PorchlightError('USER_DECLINED', 'The identity was kept.', {
      nextStep: 'To destroy it for good, add --yes.',
    });
  }
  await core.identities.destroy(identity);
  report({ fingerprint, destroyed: true }, () => 'The identity is destroyed.');
}

/** A DER sequence, of any length, that starts with the version number 3. */
function isPkcs12(bytes: Buffer | undefined): boolean {
  return /^30(80|81..|82.{4}|83.{6})020103/.test(bytes?.toString('hex', 0, 8) ?? '');
}

function needsConverting(file: string): PorchlightError {
  const nextStep = `Convert it, and import the new file: openssl pkcs12 -in ${shellWord(file)} -out identity.pem -nodes (add -legacy if it is refused as unsupported).`;
  return new PorchlightError('INVALID_REQUEST', 'That is a PKCS#12 file, and only PEM can be imported.', { nextStep });
}

/** The URL is checked first, so that a mistake in it leaves nothing half done. */
async function store(
  { core, report }: Invocation,
  url: string | undefined,
  obtain: () => Promise<Identity>,
): Promise<void> {
  const scope = url === undefined ? null : await freeScope(core, url);
  const identity = await obtain();
  if (scope) await core.identities.use(identity, scope);
  for (const card of await shown(core, [identity])) {
    const where =
      card.urls.length > 0
        ? `It is sent to ${card.urls.join(' and ')}`
        : 'It is sent nowhere until you run: porchlight identity use NAME URL';
    report(card, () => `${card.name ?? 'The identity'} has the fingerprint ${card.fingerprint}\n${where}`);
  }
}

async function freeScope({ identities }: Core, url: string): Promise<GeminiUrl> {
  const scope = parseScope(withDefaultScheme(url));
  if ((await identities.scopeCovering(scope))?.path !== scope.path) return scope;
  const nextStep = 'Take it off first: porchlight identity remove NAME --url URL';
  throw new PorchlightError('CERTIFICATE_EXISTS', 'An identity is already sent to that URL.', { nextStep });
}

async function shown({ identities }: Core, cards: readonly IdentityInfo[]): Promise<Shown[]> {
  const scopes = await identities.scopes(null);
  return cards.map(({ name, fingerprint, notAfter }) => ({
    name,
    fingerprint,
    expires: formatTime(notAfter),
    urls: scopes.filter((scope) => scope.fingerprint === fingerprint).map(scopeUrl),
  }));
}
