import { type GeminiHeader, parseGeminiHeader, statusClass } from '../../formats/gemini-header.js';
import { readPage } from '../../page/page.js';
import { type Incomplete, isCut, type Reply } from '../../page/reply.js';
import { asBuffer } from '../../store/sqlite.js';

export const CAPTURE_KINDS = ['content', 'redirect', 'missing'] as const;
export type CaptureKind = (typeof CAPTURE_KINDS)[number];

/** What a URL answered, apart from when. */
export interface CapturedReply {
  readonly url: string;
  readonly kind: CaptureKind;
  /** Null on Gopher. */
  readonly header: GeminiHeader | null;
  /** Of the body: `sha256:` and lower-case hex. */
  readonly digest: string;
  readonly incomplete: Incomplete | null;
}

/** A run of time in which a URL gave one answer. */
export interface Capture extends CapturedReply {
  readonly id: number;
  readonly capturedAt: number;
  readonly lastSeenAt: number;
  /** Null on Gopher. */
  readonly status: number | null;
  /** The server's own words, not cleaned. */
  readonly meta: string;
  readonly size: number;
  /** False for a cached copy, which the next crawl may replace. */
  readonly isVersion: boolean;
  readonly imported: boolean;
  /** Whom it was barred to by a robots.txt that has since gone missing. */
  readonly hiddenFrom: number;
}

export interface CaptureRow extends Omit<Capture, 'header' | 'status' | 'meta' | 'isVersion' | 'imported'> {
  readonly header: Uint8Array | null;
  readonly isVersion: number;
  readonly imported: number;
}

export const SELECT_CAPTURES = `
  SELECT captures.id, url, captured_at AS capturedAt, last_seen_at AS lastSeenAt, kind, header, incomplete, size,
    'sha256:' || lower(hex(digest)) AS digest, is_version AS isVersion, imported, hidden_from AS hiddenFrom
  FROM captures CROSS JOIN bodies ON bodies.id = body_id`;

export function captureFrom(row: CaptureRow): Capture {
  const { id, url, capturedAt, lastSeenAt, kind, incomplete, size, digest, hiddenFrom } = row;
  const header = row.header && parseGeminiHeader(asBuffer(row.header));
  const reply = { kind, header, status: header?.status ?? null, meta: header?.meta ?? '', size, digest, incomplete };
  const flags = { isVersion: row.isVersion === 1, imported: row.imported === 1, hiddenFrom };
  return { id, url, capturedAt, lastSeenAt, ...reply, ...flags };
}

/** Null for a reply that has no place in a history: a prompt, a search, or a failure that says nothing of the page. */
export function captureKindOf(reply: Reply): CaptureKind | null {
  const { url, header, body } = reply;
  if (!header) {
    if (url.query !== null) return null;
    return body[0] === 0x33 && readPage(reply).kind === 'failure' ? 'missing' : 'content';
  }
  if (statusClass(header.status) === 'success') return 'content';
  if (statusClass(header.status) === 'redirect') return 'redirect';
  return header.status === 51 ? 'missing' : null;
}

/** Why some of the content is missing, or null. Gopher's closing dot proves a reply whole however it ended. */
export function shortfallOf(reply: Reply): Incomplete | null {
  if (!isCut(reply) || captureKindOf(reply) !== 'content') return null;
  const page = readPage(reply);
  return 'incomplete' in page ? page.incomplete : null;
}

/** The wording of a "not found" may differ each time, and that is no news. */
export function isSameAnswer(one: CapturedReply, other: CapturedReply): boolean {
  if (one.kind !== other.kind) return false;
  if (one.kind === 'missing') return true;
  return (
    one.digest === other.digest &&
    one.header?.status === other.header?.status &&
    one.header?.meta === other.header?.meta
  );
}
