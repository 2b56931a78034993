export interface MediaType {
  readonly type: string;
  readonly subtype: string;
  /** As declared, in lower case; null if none was. */
  readonly charset: string | null;
  readonly lang: string | null;
}

const ESSENCE = /^([a-z\d][\w!#$&^.+-]{0,126})\/([a-z\d][\w!#$&^.+-]{0,126})(?![^\s;,])/;
const TEXT_APPLICATIONS = /^(json|xml|x-ndjson|javascript|x-sh|toml|yaml|x-yaml)$|\+(json|xml)$/;

/** Reads the text of a success header. Empty means gemtext; null means that it is no media type. */
export function parseMediaType(meta: string): MediaType | null {
  const text = meta === '' || meta.startsWith(';') ? `text/gemini${meta}` : meta;
  const [, type, subtype] = ESSENCE.exec(text.toLowerCase()) ?? [];
  if (!type || !subtype) return null;
  // Only what can be a charset or a language is taken, so that neither can carry a sentence.
  const charset = /[;\s]charset ?= ?["']?([\w.:-]{1,40})/i.exec(text)?.[1]?.toLowerCase() ?? null;
  const lang = /[;\s]lang ?= ?["']?([\w-]{1,35}(?:, ?[\w-]{1,35}){0,7})/i.exec(text)?.[1] ?? null;
  return { type, subtype, charset, lang };
}

/** Type and subtype, with no parameters. */
export function essenceOf({ type, subtype }: MediaType): string {
  return `${type}/${subtype}`;
}

/** JSON, XML and feeds count as text. Packed text, such as a self-index, does not. */
export function isTextual({ type, subtype }: MediaType): boolean {
  if (type === 'text') return !/\+(gzip|zip|zstd)$/.test(subtype);
  return type === 'application' && TEXT_APPLICATIONS.test(subtype);
}

/** Whether a list of media types, which may hold ranges such as `image/*`, covers this one. */
export function isAmong(ranges: readonly string[] | null, media: MediaType | null): boolean {
  return ranges !== null && media !== null && (ranges.includes(essenceOf(media)) || ranges.includes(`${media.type}/*`));
}
