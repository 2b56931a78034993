import * as z from 'zod';
import { cacheFields, incompleteField, pagingFields, requestFields, untrusted } from './common.js';

const link = z.object({ url: untrusted('absolute URL'), text: untrusted('label').nullable() });

export const gemtextLine = z.object({
  type: z.enum(['text', 'link', 'heading1', 'heading2', 'heading3', 'list', 'quote', 'preformat']),
  content: untrusted('the line as written'),
  text: untrusted('the line without its mark (view full)').optional(),
  level: z.number().optional(),
  link: link.partial({ text: true }).optional(),
  alt_text: untrusted('what a preformatted block shows').optional(),
  language: z.string().optional(),
});
export type ResultLine = z.infer<typeof gemtextLine>;

const mimeType = z.object({ type: z.string(), subtype: z.string(), charset: z.string(), lang: z.string().nullable() });

/** Each of these stands in place of the body. */
const viewFields = {
  text: untrusted('the page as one string').optional(),
  outline: z.array(z.object({ level: z.number(), text: untrusted('heading'), offset: z.number() })).optional(),
  links: z.array(link).optional(),
  matches: z
    .array(
      z.object({
        offset: z.number(),
        text: untrusted('the match in its context'),
        url: untrusted('where a link or menu item leads').optional(),
      }),
    )
    .optional(),
};
export type ViewFields = z.infer<z.ZodObject<typeof viewFields>>;

const provenance = { ...incompleteField, ...cacheFields, ...requestFields };
const readable = {
  ...viewFields,
  say_hello: z.array(untrusted('a URL')).optional().describe('Ways to write to the author'),
  ...pagingFields,
};

export const gemtextResult = z.object({
  kind: z.literal('gemtext'),
  document: z.object({ lines: z.array(gemtextLine), links: z.array(link).optional() }).optional(),
  ...readable,
  total_chars: z.number(),
  partial_line: z.boolean().describe('The last line goes on in the next window'),
  charset: z.string(),
  lang: z.string().nullable(),
  size: z.number(),
  ...provenance,
});

export const geminiTextResult = z.object({
  kind: z.literal('success'),
  content: untrusted('the body').optional(),
  ...readable,
  total_chars: z.number(),
  mime_type: mimeType,
  size: z.number(),
  ...provenance,
});

export const geminiBinaryResult = z.object({
  kind: z.literal('binary'),
  mime_type: mimeType,
  size: z.number(),
  note: z.string(),
  ...provenance,
});

export const menuResult = z.object({
  kind: z.literal('menu'),
  items: z
    .array(
      z.object({
        type: z.string(),
        title: untrusted('label'),
        selector: untrusted('selector'),
        host: untrusted('host'),
        port: z.number(),
        next_url: untrusted('the URL to fetch; empty on an info line'),
      }),
    )
    .optional(),
  ...readable,
  total_items: z.number(),
  ...provenance,
});

export const gopherTextResult = z.object({
  kind: z.literal('text'),
  ...readable,
  total_chars: z.number(),
  charset: z.string(),
  bytes: z.number(),
  ...provenance,
});

export const gopherBinaryResult = z.object({
  kind: z.literal('binary'),
  mime_type: z.string().nullable().describe('Told from the first bytes'),
  bytes: z.number(),
  note: z.string(),
  ...provenance,
});
