import { escapeUTF8 } from 'entities/escape';
import { cleanBody } from './clean-text.js';
import { formatTime } from './time.js';

export const ATOM_MEDIA_TYPE = 'application/atom+xml';

/** Every URL is absolute, since feed readers are poor at relative links. */
export interface AtomFeed {
  readonly title: string;
  /** The feed's own URL, which is also its id. */
  readonly self: string;
  /** The page that lists the same posts. */
  readonly page: string;
  /** The newest first. */
  readonly entries: readonly AtomEntry[];
}

export interface AtomEntry {
  readonly title: string;
  /** The post's own URL, which is also its id. */
  readonly url: string;
  /** Where a reader is sent instead, if they cannot open `url`. */
  readonly proxiedAt?: string;
  /** As RFC 3339 writes it. */
  readonly published: string;
  readonly author: string;
  readonly summary?: string;
}

export function formatAtom({ title, self, page, entries }: AtomFeed): string {
  return `<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>${escapeXml(title)}</title>
<id>${escapeXml(self)}</id>
<link rel="self" href="${escapeXml(self)}"/>
<link href="${escapeXml(page)}"/>
<updated>${entries[0]?.published ?? formatTime(0)}</updated>
${entries.map(formatEntry).join('')}</feed>
`;
}

function formatEntry({ title, url, proxiedAt, published, author, summary }: AtomEntry): string {
  const via = proxiedAt ? `<link rel="via" href="${escapeXml(url)}"/>` : '';
  return `<entry>
<title>${escapeXml(title)}</title>
<id>${escapeXml(url)}</id>
<link href="${escapeXml(proxiedAt ?? url)}"/>${via}
<published>${published}</published>
<updated>${published}</updated>
<author><name>${escapeXml(author)}</name></author>
${summary ? `<summary>${escapeXml(summary)}</summary>\n` : ''}</entry>
`;
}

/** XML has no way to write U+FFFE and U+FFFF, which are harmless elsewhere. */
function escapeXml(text: string): string {
  return escapeUTF8(cleanBody(text).replace(/[\ufffe\uffff]/g, ''));
}
