import { PorchlightError } from '../errors/error.js';
import { normaliseFingerprint } from '../formats/certificate.js';
import { GEMINI_PORT } from '../formats/gemini-url.js';
import { formatAuthority, normaliseHost } from '../formats/host.js';
import { shellWord } from '../formats/shell-word.js';
import { formatTime } from '../formats/time.js';
import { tryParseUrl, withDefaultScheme } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { TrustListResult, TrustUpdateResult } from '../page/results/trust.js';
import type { Pin } from '../store/state/pin-store.js';

/**
 * Puts a change to the person before it is made, and rejects if they do not agree. `command` does the same at the
 * terminal, for when they never see the question. It goes into `next_step`, so it holds no server's words.
 */
export type Confirm = (question: string, command: string) => Promise<void>;

export interface PinUpdate {
  readonly action: 'remove' | 'pin';
  readonly host: string;
  readonly port?: number;
  readonly fingerprint: string;
}

export async function listPins({ pins, clock }: Core, givenHost?: string | null): Promise<TrustListResult> {
  const host = givenHost ? checkedSite(givenHost).host : null;
  const now = clock.now();
  const entries = (await pins.list(host)).map((pin) => ({
    host: pin.host,
    port: pin.port,
    fingerprint: pin.fingerprint,
    first_seen: formatTime(pin.firstSeen),
    last_seen: formatTime(pin.lastSeen),
    expires: pin.expires === null ? null : formatTime(pin.expires),
    expired: pin.expires !== null && pin.expires < now,
  }));
  const extent = { total: entries.length, next_offset: null };
  return { kind: 'trust_list', entries, ...extent, request_info: { host, timestamp: formatTime(now) } };
}

export async function updatePin(
  { pins, clock }: Core,
  update: PinUpdate,
  confirm?: Confirm,
): Promise<TrustUpdateResult> {
  const { action } = update;
  const [{ host, port: written }, fingerprint] = [checkedSite(update.host), checkedFingerprint(update.fingerprint)];
  const named = written ?? update.port;
  const port = named ?? GEMINI_PORT;
  const site = formatAuthority({ host, port }, GEMINI_PORT);
  const pinned = await pins.list(host);
  const current = pinned.find((pin) => pin.port === port)?.fingerprint;
  if (named === undefined && !current && pinned.length > 0) throw portNeeded(pinned);

  // Without its port, the command would refuse a host that is pinned only on other ports.
  const command = `porchlight trust ${action} ${shellWord(named ? formatAuthority({ host, port }) : site)} ${fingerprint}`;
  // The person is asked only about what would change something.
  if (action === 'pin' && current !== fingerprint) {
    const question = `Trust the certificate ${fingerprint} for ${site}${current ? `, in place of ${current}` : ''}?`;
    await confirm?.(question, command);
  } else if (action === 'remove' && current === fingerprint) {
    await confirm?.(`Forget the pinned certificate of ${site}? Whichever it shows next will be trusted.`, command);
  }
  const changed = await pins[action]({ host, port }, fingerprint);
  const message = {
    pin: changed ? `The certificate is now pinned for ${site}.` : `That certificate was already pinned for ${site}.`,
    remove: changed
      ? `The pin is removed. The next certificate that ${site} shows will be pinned.`
      : `${site} had no pin.`,
  }[action];
  return {
    kind: 'trust_update',
    action,
    host,
    port,
    changed,
    message: current || pinned.length === 0 ? message : `${message} Its pin on port ${portsOf(pinned)} is unchanged.`,
    request_info: { host, port, timestamp: formatTime(clock.now()) },
  };
}

/** A change to the default port would look like success, and leave the pin that is in the way as it was. */
function portNeeded(pinned: readonly Pin[]): PorchlightError {
  const message = `That host is pinned only on port ${portsOf(pinned)}, so nothing was changed.`;
  return new PorchlightError('INVALID_REQUEST', message, { nextStep: 'Ask again, and name the port.' });
}

function portsOf(pinned: readonly Pin[]): string {
  return pinned
    .slice(0, 10)
    .map(({ port }) => port)
    .join(' and ');
}

/** A host, which may come with a port or as the capsule's URL. */
export function checkedSite(given: string): { host: string; port?: number } {
  const text = given.trim();
  const host = normaliseHost(text);
  if (host) return { host };
  const url = /^gemini:\/\/|:\d+$/i.test(text) ? tryParseUrl(withDefaultScheme(text)) : null;
  if (url?.scheme === 'gemini') return { host: url.host, port: text.includes(`:${url.port}`) ? url.port : undefined };
  const nextStep = 'Give the name alone, such as example.org.';
  throw new PorchlightError('INVALID_REQUEST', 'That is not a host name.', { nextStep });
}

export function checkedFingerprint(text: string): string {
  const fingerprint = normaliseFingerprint(text);
  if (fingerprint) return fingerprint;
  const nextStep = 'Give all 64 hex digits of the SHA-256 fingerprint. Colons and "sha256:" may be included.';
  throw new PorchlightError('INVALID_REQUEST', 'That is not a fingerprint.', { nextStep });
}
