import * as z from 'zod';
import { requestFields, untrusted } from './common.js';
import {
  geminiBinaryResult,
  geminiTextResult,
  gemtextResult,
  gopherBinaryResult,
  gopherTextResult,
  menuResult,
} from './content.js';
import { errorResult } from './error.js';

export const inputResult = z.object({
  kind: z.literal('input'),
  prompt: untrusted('the question'),
  sensitive: z.boolean().describe('The answer is a secret, such as a password'),
  next_step: z.string().optional().describe('How to answer, or to keep a secret from the model'),
  ...requestFields,
});

export const redirectResult = z.object({
  kind: z.literal('redirect'),
  new_url: untrusted('the target'),
  permanent: z.boolean(),
  cross_host: z.boolean().nullable(),
  scheme: untrusted('the scheme of the target').nullable(),
  ...requestFields,
});

export const certificateResult = z.object({
  kind: z.literal('certificate'),
  message: untrusted("the server's own message"),
  status: z.number(),
  required: z.boolean(),
  next_step: z.string(),
  ...requestFields,
});

export const geminiResult = z.discriminatedUnion('kind', [
  gemtextResult,
  geminiTextResult,
  geminiBinaryResult,
  inputResult,
  redirectResult,
  certificateResult,
  errorResult,
]);
export const gopherResult = z.discriminatedUnion('kind', [
  menuResult,
  gopherTextResult,
  gopherBinaryResult,
  errorResult,
]);

export type GeminiResult = z.infer<typeof geminiResult>;
export type GopherResult = z.infer<typeof gopherResult>;
export type FetchResult = GeminiResult | GopherResult;

const STATUS_KINDS = ['input', 'redirect', 'certificate', 'error'] as const;
/** What came in place of a page. */
export type StatusResult = Extract<FetchResult, { kind: (typeof STATUS_KINDS)[number] }>;
export type ContentResult = Exclude<FetchResult, StatusResult>;

export function isStatus(result: FetchResult): result is StatusResult {
  return STATUS_KINDS.some((kind) => kind === result.kind);
}

const copyField = {
  copy: z.object({
    note: z.string(),
    portal: z.string().optional().describe('The portal that gave it, if the local library did not'),
    captured_at: z.string(),
    last_seen_at: z.string().describe('When the page was last found the same'),
    missing_since: z.string().optional().describe('The page has been missing or moved since then'),
    imported: z.boolean().describe('It came from a WARC file, not from the site'),
  }),
};

/** A page from the archive: the reader's own shapes, marked as a copy. */
export const copyResult = z.union([
  gemtextResult.extend(copyField),
  geminiTextResult.extend(copyField),
  geminiBinaryResult.extend(copyField),
  menuResult.extend(copyField),
  gopherTextResult.extend(copyField),
  gopherBinaryResult.extend(copyField),
  errorResult,
]);
export type CopyResult = Exclude<z.infer<typeof copyResult>, { kind: 'error' }>;
