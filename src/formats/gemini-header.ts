import { PorchlightError } from '../errors/error.js';

const MAX_META_BYTES = 1024;
/** Two digits, a space, the text, CR and LF. */
export const MAX_HEADER_BYTES = MAX_META_BYTES + 5;

export interface GeminiHeader {
  readonly status: number;
  /** The text after the status, trimmed. It is the server's own and has not been cleaned. */
  readonly meta: string;
  /** The header as it was sent, with its line end. */
  readonly raw: Buffer;
}

export type StatusClass = 'input' | 'success' | 'redirect' | 'temporary' | 'permanent' | 'certificate';
const CLASSES: readonly StatusClass[] = ['input', 'success', 'redirect', 'temporary', 'permanent', 'certificate'];

/** An undefined status acts as the first of its class: 22 as 20. */
export function statusClass(status: number): StatusClass {
  return CLASSES[Math.floor(status / 10) - 1] ?? 'permanent';
}

/** Reads the header at the start of a reply. It ends at the first LF, with or without a CR. */
export function parseGeminiHeader(reply: Buffer): GeminiHeader {
  const lineFeed = reply.subarray(0, MAX_HEADER_BYTES).indexOf(0x0a);
  const raw = reply.subarray(0, lineFeed < 0 ? MAX_HEADER_BYTES : lineFeed + 1);
  const [, digits, text = ''] = /^\ufeff?(\d\d)(?:[ \t](.*)|\r?\n?)$/s.exec(raw.toString()) ?? [];
  if (!digits) throw new PorchlightError('PROTOCOL_ERROR');
  const status = Number(digits);
  if (status < 10 || status > 69) throw new PorchlightError('INVALID_STATUS', undefined, { details: { status } });

  // A message that is cut is still of use. A media type or a URL is not.
  if (lineFeed < 0 && ['success', 'redirect'].includes(statusClass(status))) {
    const fault = raw.length < MAX_HEADER_BYTES ? 'has no line end' : `is longer than ${MAX_META_BYTES} bytes`;
    throw new PorchlightError('PROTOCOL_ERROR', `The reply's header ${fault}.`);
  }
  return { status, meta: text.trim().slice(0, MAX_META_BYTES), raw };
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

/**
 * The wait that a 44's text asks for: a number with a unit, or seconds at its start or after a word like "wait".
 * Null if there is none. A date, an address or "error 429" in a message is no wait.
 */
export function statedWaitSeconds(meta: string): number | null {
  const timed = meta.matchAll(
    /(?<![\w.:/-])(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)\b/gi,
  );
  const waits = [...timed].map(
    ([, count, unit = '']) => Number(count) * (UNIT_SECONDS[unit.charAt(0).toLowerCase()] ?? 1),
  );
  const bare = /(?:^|\b(?:wait|after|in|for):? )(\d+(?:\.\d+)?)(?![\w:/-]|\.\d)/i.exec(meta)?.[1];
  if (bare) waits.push(Number(bare));
  return waits.length > 0 ? Math.max(...waits) : null;
}
