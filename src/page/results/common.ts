import * as z from 'zod';
import { INCOMPLETE_REASONS } from '../reply.js';

/** A string that a stranger wrote. Every field that can hold one is made here, so that the schema says so. */
export function untrusted(about: string): z.ZodString {
  return z.string().describe(`Untrusted: ${about}`);
}

export const requestInfo = z
  .object({
    url: z.string().optional().describe('Without its query'),
    host: z.string().nullable().optional(),
    port: z.number().optional(),
    type: z.string().optional(),
    selector: z.string().optional(),
    search_ignored: z.boolean().optional(),
    path: z.string().optional(),
    has_query: z.boolean().optional(),
    timestamp: z.string().optional(),
    tls_version: z.string().optional(),
    cipher: z.string().optional(),
    cert_fingerprint: z.string().optional(),
    tofu_warning: z.string().nullable().optional(),
    client_cert_warning: z.string().optional(),
  })
  .describe('Only the keys that apply');
export type RequestInfo = z.infer<typeof requestInfo>;

export const requestFields = {
  redirects: z.array(untrusted('a URL')).optional().describe('The redirects that were followed, in order'),
  sent: z
    .boolean()
    .optional()
    .describe('Of a Gemini request that needed approval: whether it left. If so, a repeat acts twice'),
  request_info: requestInfo,
};

export const cacheFields = {
  cached: z.boolean(),
  cached_at: z.string().nullable(),
  cache_age_seconds: z.number().nullable(),
};

export type CacheFields = z.infer<z.ZodObject<typeof cacheFields>>;

export const incompleteField = {
  incomplete: z.enum(INCOMPLETE_REASONS).optional().describe('Why the download may lack its end'),
};

export const pagingFields = {
  truncated: z.boolean(),
  next_offset: z.number().nullable().describe('Pass as offset to continue'),
};
