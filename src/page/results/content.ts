import * as z from 'zod';
import { cacheFields, incompleteField, pagingFields, requestFields, untrusted } from './common.js';

const link = z.object({ url: untrusted('absolute URL'), text: untrusted('label').nullable() });

const listedLink = link.extend({ text: untrusted('label').optional() });
export type ResultLink = z.infer<typeof listedLink>;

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

const mimeType = z.object({
  type: z.string(),
  subtype: z.string(),
  charset: z.string().optional(),
  lang: z.string().nullish(),
});

const match = z.object({
  offset: z.number(),
  text: untrusted('the match in its context'),
  url: untrusted('where a link or menu item leads').optional(),
});
export type Match = z.infer<typeof match>;

/** Each of these stands in place of the body. */
const viewFields = {
  text: untrusted('the page as one string').optional(),
  outline: z
    .array(
      z.object({
        level: z.number(),
        text: untrusted('heading'),
        offset: z.number(),
        length: z.number().describe('Of its section, counted as offsets are'),
      }),
    )
    .optional(),
  links: z.array(listedLink).optional(),
  matches: z.array(match).optional(),
  words_apart: z
    .literal(true)
    .optional()
    .describe('The phrase is nowhere, and the matches are places with all its words'),
};
export type ViewFields = z.infer<z.ZodObject<typeof viewFields>>;

// The lean views leave out what says nothing, so most fields that describe a page are optional.
const provenance = { ...incompleteField, ...z.object(cacheFields).partial().shape, ...requestFields };
const readable = {
  ...viewFields,
  say_hello: z.array(untrusted('a URL')).optional().describe('Ways to write to the author'),
  ...pagingFields,
  truncated: pagingFields.truncated.optional(),
};

const readOn = z.string().optional().describe('With `sent`: how to read on without sending again');

export const gemtextResult = z.object({
  kind: z.literal('gemtext'),
  next_step: readOn,
  document: z.object({ lines: z.array(gemtextLine), links: z.array(link).optional() }).optional(),
  ...readable,
  total_chars: z.number().optional(),
  partial_line: z.boolean().optional().describe('The last line goes on in the next window'),
  charset: z.string().optional(),
  lang: z.string().nullish(),
  size: z.number().optional(),
  ...provenance,
});

export const geminiTextResult = z.object({
  kind: z.literal('success'),
  next_step: readOn,
  content: untrusted('the body').optional(),
  ...readable,
  total_chars: z.number().optional(),
  mime_type: mimeType.optional(),
  size: z.number().optional(),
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
  total_items: z.number().optional(),
  ...provenance,
});

export const gopherTextResult = z.object({
  kind: z.literal('text'),
  ...readable,
  total_chars: z.number().optional(),
  charset: z.string().optional(),
  bytes: z.number().optional(),
  ...provenance,
});

export const gopherBinaryResult = z.object({
  kind: z.literal('binary'),
  mime_type: z.string().nullish().describe('Told from the first bytes'),
  bytes: z.number(),
  note: z.string(),
  ...provenance,
});
