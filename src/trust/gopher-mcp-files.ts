import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { PorchlightError } from '../errors/error.js';
import { normaliseFingerprint } from '../formats/certificate.js';
import { geminiUrl } from '../formats/gemini-url.js';
import { type Endpoint, normaliseHost, parsePort } from '../formats/host.js';
import type { Places } from '../settings/places.js';
import type { Pin } from '../store/state/pin-store.js';
import type { ImportedTrust, State } from '../store/state/state.js';
import { identityFromPem } from './identity-pem.js';

type JsonRecord = Readonly<Record<string, unknown>>;

/** Takes over the pins and identities that gopher-mcp left, once. Its files are only read. */
export async function inheritFromGopherMcp(state: State, places: Places): Promise<void> {
  const pinFile = places.gopherMcpPinFiles.find(existsSync);
  if (pinFile) await state.importOnce(pinFile, () => ({ pins: readEntries(pinFile, pinOf), identities: [] }));

  const folder = places.gopherMcpIdentityFolders.find(existsSync);
  const registry = folder && join(folder, 'registry.json');
  if (!registry || !existsSync(registry)) return;
  const read = (): ImportedTrust => ({
    pins: [],
    identities: readEntries(registry, (entry) => identityOf(entry, folder)).flat(),
  });
  await state.importOnce(registry, read);
}

/** A file that cannot be read stops Gemini: going on without its pins would trust whoever answers next. */
function readEntries<Item>(file: string, read: (entry: JsonRecord) => Item): Item[] {
  try {
    const text = readFileSync(file, 'utf8').trim();
    return Object.values<JsonRecord>(text === '' ? {} : JSON.parse(text)).map(read);
  } catch (cause) {
    throw new PorchlightError('CERTIFICATE_STORE_UNAVAILABLE', `gopher-mcp's ${basename(file)} cannot be imported.`, {
      nextStep: 'Repair the file, or move it aside to start without what it holds.',
      location: file,
      cause,
    });
  }
}

function pinOf(entry: JsonRecord): Pin {
  const fingerprint = normaliseFingerprint(String(entry.fingerprint));
  if (!fingerprint) throw new Error('an entry has no fingerprint');
  const time = (seconds: unknown): number | null => (typeof seconds === 'number' ? seconds * 1000 : null);
  const firstSeen = time(entry.first_seen) ?? 0;
  const dates = { firstSeen, lastSeen: time(entry.last_seen) ?? firstSeen, expires: time(entry.expires) };
  return { ...endpointOf(entry), fingerprint, keyFingerprint: null, ...dates };
}

function identityOf(entry: JsonRecord, folder: string): ImportedTrust['identities'] {
  const commonName = /(?:^|,)CN=((?:\\.|[^,])+)/.exec(String(entry.subject))?.[1]?.replace(/\\(.)/g, '$1');
  const stem = join(folder, basename(String(entry.key_id ?? commonName)));
  // gopher-mcp itself passes over an entry that lacks a file.
  if (!existsSync(`${stem}.crt`) || !existsSync(`${stem}.key`)) return [];
  const identity = identityFromPem(`${readFileSync(`${stem}.crt`)}\n${readFileSync(`${stem}.key`)}`, null);
  const { host, port, path } = geminiUrl(endpointOf(entry), String(entry.path ?? '/'));
  return [[{ host, port, path }, identity]];
}

function endpointOf(entry: JsonRecord): Endpoint {
  const [host, port] = [typeof entry.host === 'string' && normaliseHost(entry.host), parsePort(String(entry.port))];
  if (!host || !port) throw new Error('an entry has no host or port');
  return { host, port };
}
